"""memem 2.9's `python -m memem.mine_delta --session-id ID --transcript-path FILE`."""

import sys

from memem import server


def main(arguments: list[str]) -> None:
    session = server.take(arguments, "--session-id")
    if path := server.take(arguments, "--transcript-path"):
        server.main(["mine", *arguments, "--", path])
    else:
        server.main(["--mine-session", session or ""])


if __name__ == "__main__":
    main(sys.argv[1:])

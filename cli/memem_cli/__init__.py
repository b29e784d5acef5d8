"""The `memem` command."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and arguments[1:] not in (["--help"], ["-h"]):
        # Before Typer is imported: hooks must start fast, and never exit with a usage error.
        from memem_cli.hook import run_hook

        run_hook(arguments[1:])
        return
    from memem import server

    if server.old_command(arguments):
        server.main(arguments)
    else:
        # A command makes many objects and few cycles; looking for those took a tenth of its time.
        gc.set_threshold(100_000)
        from memem_cli.app import run

        try:
            run(arguments)
        finally:
            gc.freeze()

"""The `memem` command."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and arguments[1:] != ["--help"]:
        # Before Typer is imported: hooks must start fast, and never exit with a usage error.
        from memem_cli.hook import run_hook

        run_hook(arguments[1:])
    else:
        from memem_cli.app import run

        run(arguments)

from typing import Annotated

import typer

from memem import Memem
from memem_cli.notes_view import print_brief
from memem_cli.options import Group, Json
from memem_cli.output import print_json, say

GROUP = Group.DAILY


def command(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A file or a folder.")],
    as_json: Json = False,
) -> None:
    """Show the notes about a file: what an assistant is told when it opens that file.

    Example: `memem why src/cart.py`
    """
    notes = Memem.open().why(path)
    if as_json:
        print_json(notes)
        return
    for note in notes:
        print_brief(note)
        say()
    if not notes:
        say(f"No note is about {path}. `memem save --path` ties one to it.")

from typing import Annotated

import typer

from memem import Memem
from memem_cli.notes_view import print_brief, print_rows
from memem_cli.options import Group, Json, NoteId
from memem_cli.output import print_json, say

GROUP = Group.ADVANCED


def command(
    id: NoteId,
    before: Annotated[int, typer.Option(min=0, help="How many earlier notes.")] = 5,
    after: Annotated[int, typer.Option(min=0, help="How many later notes.")] = 5,
    as_json: Json = False,
) -> None:
    """Show what was learned just before and after a note.

    Example: `memem timeline a1b2c3d4 --before 10`
    """
    timeline = Memem.open().timeline(id, before, after)
    if as_json:
        print_json(vars(timeline))
        return
    if timeline.before:
        say("Before", "bold")
        print_rows(timeline.before)
        say()
    print_brief(timeline.anchor)
    if timeline.after:
        say("\nAfter", "bold")
        print_rows(timeline.after)

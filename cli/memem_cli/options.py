"""Options and help groups that commands share."""

from enum import Enum
from typing import Annotated

import typer


class Group(Enum):
    """The panels of `memem --help`, in their order."""

    DAILY = "Every day"
    CORRECT = "Correct"
    START = "Set up"
    UPKEEP = "Look after the vault"
    ADVANCED = "Advanced"


Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Apply = Annotated[bool, typer.Option("--apply", help="Make the changes, instead of a preview.")]
Project = Annotated[
    str | None, typer.Option("--project", "-p", help="A project's name; `general` is global.")
]
NoteId = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or the start of it.")]
NoteName = Annotated[
    list[str], typer.Argument(metavar="ID", help="A note's id, or words that find one note.")
]
Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="The most to show.")]
Query = Annotated[list[str], typer.Argument(metavar="QUERY", help="What to look for.")]
Type = Annotated[str | None, typer.Option("--type", "-t", help="Only notes of this type.")]
Tag = Annotated[str | None, typer.Option("--tag", help="Only notes with this tag.")]
AboutPath = Annotated[str | None, typer.Option("--path", help="Only notes about this file.")]
Since = Annotated[str | None, typer.Option("--since", metavar="DATE", help="From this day on.")]
Until = Annotated[str | None, typer.Option("--until", metavar="DATE", help="Up to this day.")]
AsOf = Annotated[
    str | None, typer.Option("--as-of", metavar="DATE", help="What was believed on this day.")
]
Superseded = Annotated[
    bool,
    typer.Option("--superseded", "--all", help="Include superseded, solved and expired notes."),
]

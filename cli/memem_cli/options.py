"""Options and help groups that commands share."""

from enum import Enum
from typing import Annotated

import typer


class Group(Enum):
    START = "Get started"
    REMEMBER = "Remember"
    FIND = "Find"
    UPKEEP = "Keep the vault true"
    SHARE = "Share and move"
    INSPECT = "Inspect"
    ASSISTANTS = "Run for assistants"
    SETTINGS = "Settings"


Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
Apply = Annotated[bool, typer.Option("--apply", help="Make the changes, instead of a preview.")]
Project = Annotated[
    str | None, typer.Option("--project", "-p", help="A project's name; `general` is global.")
]
NoteId = Annotated[str, typer.Argument(metavar="ID", help="A note's id, or the start of it.")]

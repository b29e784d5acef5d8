import sys
from typing import Annotated

import typer

from memem import Memem, files
from memem_cli.options import Group, Json, Project
from memem_cli.output import print_json, say

GROUP = Group.REMEMBER

_OUTCOMES = {
    "added": "Saved",
    "exists": "Already known:",
    "superseded": "Saved, in place of an earlier note:",
    "review": "This conflicts with a protected note, so it waits in `memem review`:",
}


def command(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="The memory; - reads stdin.")],
    title: Annotated[str, typer.Option(help="By default, its first sentence.")] = "",
    type: Annotated[str, typer.Option("--type", "-t", help="decision, convention, …")] = "fact",
    project: Project = None,
    tag: Annotated[list[str] | None, typer.Option(help="A tag; may be repeated.")] = None,
    path: Annotated[list[str] | None, typer.Option(help="A glob it is about; repeatable.")] = None,
    importance: Annotated[int, typer.Option(help="1 to 5.")] = 3,
    as_json: Json = False,
) -> None:
    """Keep a memory, for this repository's project, or for all when outside one.

    Example: `memem save "Prices are integer cents." --type convention`
    """
    saved = Memem.open().save(
        files.decode(sys.stdin.buffer.read()) if text == ["-"] else " ".join(text),
        title=title,
        type=type,
        project=project,
        tags=tag or (),
        paths=path or (),
        importance=importance,
    )
    if as_json:
        print_json(saved)
    else:
        say(f"{_OUTCOMES[saved.outcome]} {saved.short_id} {saved.title} ({saved.project})")

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memem import Memem, MememError
from memem.text.plain import count
from memem_cli.notes_view import print_rows
from memem_cli.options import Group, Json
from memem_cli.output import console, print_json, say, warn

if TYPE_CHECKING:
    from memem.mining.pipeline import MiningReport, Progress

GROUP = Group.REMEMBER

_MOST_LISTED = 10


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]…", help="Transcripts, or folders of them."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every assistant's history.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Read the episode notes anew.")] = False,
    as_json: Json = False,
) -> None:
    """Capture conversations as episodes, and extract memories from them.

    Example: `memem mine --all`
    """
    if not (paths or everything or again):
        raise MememError("Nothing to mine; give a transcript or a folder, or use --all.")
    with _progress_bar() as progress:
        report = Memem.open().mine(
            None if everything else paths or [], again=again, progress=progress
        )
    for problem in report.problems:
        warn(problem)
    if as_json:
        print_json(report)
    else:
        _print_report(report)


@contextmanager
def _progress_bar() -> "Iterator[Progress]":
    if not console(stderr=True).is_terminal:
        yield lambda stage, done, total: None
        return
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for transcripts", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def _print_report(report: "MiningReport") -> None:
    for reason in report.skipped[:_MOST_LISTED]:
        say(f"Left out: {reason}", "dim")
    if not report.operation:
        say("Nothing new.")
        return
    if report.added:
        print_rows(report.added[-_MOST_LISTED:])
    outcomes = {
        "repeated": report.reinforced,
        "updated": report.updated,
        "superseded": report.superseded,
        "waiting in `memem review`": report.review,
    }
    others = "".join(f", {number:,} {name}" for name, number in outcomes.items() if number)
    say(
        f"{count(report.messages, 'message')} from {count(report.sessions, 'session')} gave "
        f"{count(len(report.added), 'new memory', 'new memories')}{others}.",
        "bold",
    )
    say(f"`memem list` shows them; `memem undo {report.operation}` takes them back.", "dim")

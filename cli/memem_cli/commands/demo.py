from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Annotated

import typer

from memem.integrations.demo import QUERY, Demo, run_demo
from memem.text.plain import count
from memem_cli.notes_view import print_brief, print_rows
from memem_cli.options import Group
from memem_cli.output import say

GROUP = Group.START


def command(
    keep: Annotated[bool, typer.Option("--keep", help="Keep the vault, to open it.")] = False,
) -> None:
    """Show the whole loop on sample conversations, in a throwaway vault.

    Example: `memem demo --keep`
    """
    if keep:
        demo = run_demo(Path(mkdtemp(prefix="memem-demo-")))
        _show(demo)
        say(f"\nOpen {demo.vault} in Obsidian to look around.", "dim")
    else:
        with TemporaryDirectory(prefix="memem-demo-") as folder:
            _show(run_demo(Path(folder)))
        say("\nThat vault is gone. For your own: `memem init`, `memem install claude`.", "dim")


def _show(demo: Demo) -> None:
    sessions, notes = count(demo.report.sessions, "sample session"), count(len(demo.notes), "note")
    say(f"1. Mining {sessions}, with no model, gave {notes}", "bold cyan")
    print_rows(demo.notes)
    say(f'\n2. memem recall "{QUERY}"', "bold cyan")
    for hit in demo.hits:
        print_brief(hit)
    say("\n3. What the next session is told", "bold cyan")
    say(demo.context)

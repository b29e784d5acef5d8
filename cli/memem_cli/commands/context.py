from pathlib import Path
from typing import Annotated

import typer

from memem import Memem, MememError
from memem_cli.options import Group, Json
from memem_cli.output import print_json, say, warn

GROUP = Group.DAILY


def command(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="With --write or --remove; CLAUDE.md or AGENTS.md."),
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", "-q", help="What this prompt would be told.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Keep it as a block in FILE, refreshed after mining.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take the block out of FILE.")] = False,
    as_json: Json = False,
) -> None:
    """Show what the next session here is told.

    Example: `memem context --write AGENTS.md`
    """
    if (query is not None) + write + remove > 1:
        raise MememError("Give only one of --query, --write and --remove.")
    if write or remove:
        _change_block(Memem.open(), file, remove, as_json)
        return
    if file:
        raise MememError(
            f"Add --write to keep the context in {file}, or use --query for a subject."
        )
    briefing = Memem.open(source="cli").context(query)
    if as_json:
        print_json({key: getattr(briefing, key) for key in ("text", "ids", "omitted", "tokens")})
    elif briefing.text:
        print(briefing.text)
    else:
        warn(
            "That prompt would be told nothing."
            if query
            else "Nothing to tell yet; try `memem mine --all`."
        )


def _change_block(memory: Memem, file: Path | None, remove: bool, as_json: bool) -> None:
    from memem.context import managed_block

    path = file.absolute() if file else managed_block.default_file(memory.store)
    changed = (managed_block.remove if remove else managed_block.enable)(memory.store, path)
    if as_json:
        print_json({"path": path, "changed": changed})
    elif remove:
        say(f"Removed the block from {path}." if changed else f"{path} has no block of memem's.")
    else:
        say(f"Wrote the block in {path}." if changed else f"The block in {path} is up to date.")
        if managed_block.is_shared(memory.settings, path):
            say("This file can be committed, so it gets no global notes and no sessions.", "dim")
        say("Mining keeps it fresh; `memem context --remove` ends that.", "dim")

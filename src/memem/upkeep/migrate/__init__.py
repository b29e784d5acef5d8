"""`migrate`: bringing in what other tools remember. A new source is a module and a line here."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from memem.errors import MememError
from memem.store import Store
from memem.upkeep.migrate import adr, auto_memory, cortex, exported, legacy, rules
from memem.upkeep.migrate.importer import import_notes
from memem.upkeep.migrate.run import Found, MigrationReport, Run
from memem.upkeep.pages import refresh_as_part_of
from memem.vault.journal import Operation

__all__ = ["KINDS", "MigrationReport", "migrate"]

_READERS: dict[str, Callable[[Run, Path | None], Iterable[Found]]] = {
    "memem": legacy.read,
    "cortex": cortex.read,
    "claude": auto_memory.read,
    "rules": rules.read,
    "adr": adr.read,
    "jsonl": exported.read,
}
KINDS = tuple(_READERS)
_OTHER_NAMES = {
    **dict.fromkeys(("2.9", "memem-2.9", "legacy"), "memem"),
    **dict.fromkeys(("auto-memory", "claude-memory", "claude-code"), "claude"),
    **dict.fromkeys(("claude.md", "claude-md", "agents.md", "agents-md", "agents"), "rules"),
    **dict.fromkeys(("adrs", "madr"), "adr"),
    **dict.fromkeys(("json", "export"), "jsonl"),
}


def migrate(
    store: Store,
    kind: str,
    paths: Sequence[Path],
    *,
    project: str | None,
    exclude: Iterable[str],
    apply: bool,
) -> MigrationReport:
    kind = _OTHER_NAMES.get(kind.strip().lower(), kind.strip().lower())
    if kind not in _READERS:
        kinds = ", ".join(KINDS)
        raise MememError(f"Unknown source {kind!r}; use --from KIND PATH, with one of {kinds}.")
    for path in paths:
        if not path.exists():
            raise MememError(f"{path} does not exist; check the path.")
    if project is not None and kind in ("memem", "jsonl"):
        raise MememError("These notes name their projects; afterwards, use `memem project rename`.")
    starts = tuple(filter(None, (word.strip() for words in exclude for word in words.split(","))))
    operation = Operation("migrate", f"Migrate from {kind}")
    run = Run(store, operation, MigrationReport(kind, apply), project, starts)
    if apply:
        store.finish_interrupted()
    store.read(lambda: None)

    sources: list[Path | None] = [Path(os.path.abspath(path)) for path in paths]
    found = [note for path in sources or [None] for note in _READERS[kind](run, path)]
    import_notes(run, found)
    run.report.operation = operation.id if operation.files else ""
    if apply:
        refresh_as_part_of(store, run.report.operation)
    return run.report

"""`log` and `undo`: every operation can be listed, and reverted as a whole, byte for byte."""

from contextlib import closing
from pathlib import Path

from memem import files
from memem.errors import MememError
from memem.store import Store
from memem.vault.changes import Changes
from memem.vault.episode import parse_episode
from memem.vault.forgotten import forget
from memem.vault.journal import Journal, Operation, content_hash
from memem.vault.layout import EPISODES


def history(store: Store, limit: int | None = None) -> list[Operation]:
    """Newest first."""
    with closing(Journal(store.settings, store.root)) as journal:
        return journal.operations(limit)


def undo(store: Store, operation_id: str | None = None) -> Operation:
    """Revert an operation; by default the last that a person started. Returns the one reverted."""
    undoing = Operation("undo")

    def stage(changes: Changes) -> Operation:
        with closing(Journal(store.settings, store.root)) as journal:
            target = _choose(journal.operations(), operation_id)
            steps = journal.changes(target)
        undoing.undoes, undoing.summary = target.id, f"Undo {target.id}: {target.summary}"
        for step in reversed(steps):
            current = changes.read_bytes(step.path)
            if content_hash(current) != step.after_hash:
                raise MememError(
                    f"Cannot undo {target.id}: {step.path} has changed since. Nothing was "
                    "reverted; undo the later operation first (see `memem log`), or edit by hand."
                )
            changes.put(step.path, step.before(current))
        if target.kind == "mine":
            forget(changes, "undone", _mined_messages(changes))
        return target

    return store.commit(undoing, stage)


def _choose(operations: list[Operation], wanted: str | None) -> Operation:
    if wanted is None:
        for operation in operations:
            if not (operation.background or operation.undone or operation.undoes):
                return operation
        raise MememError("There is nothing of yours to undo; `memem log` lists every operation.")
    found = [operation for operation in operations if wanted and operation.id.startswith(wanted)]
    if len(found) != 1:
        raise MememError(f"No single operation has the id {wanted!r}; `memem log` lists them.")
    if found[0].undone:
        raise MememError(f"{found[0].id} is already undone; undo that undo to bring it back.")
    return found[0]


def _mined_messages(changes: Changes) -> set[str]:
    """The messages that the staged reversal would otherwise have captured or read again."""
    ids: set[str] = set()
    for path, now, restored in changes.staged():
        if path.is_relative_to(changes.root / EPISODES):
            mined, before = (parse_episode(_text(data), Path()) for data in (now, restored))
            ids |= set(mined.message_ids) - set(before.message_ids)
            for start, stop in (
                (before.read_by_rules, mined.read_by_rules),
                (before.read_by_model, mined.read_by_model),
            ):
                ids |= {message.id for message in mined.messages[start:stop]}
    return ids


def _text(data: bytes | None) -> str:
    return files.decode(data or b"")

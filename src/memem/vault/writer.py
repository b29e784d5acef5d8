"""The one way into the vault: lock, journal, write atomically."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from memem import files
from memem.errors import ConflictError, MememError
from memem.settings import Settings
from memem.vault.changes import Changes
from memem.vault.journal import Journal, Operation, content_hash
from memem.vault.layout import mark_present, require_present

_LOCK_SECONDS = 300


@contextmanager
def locked(settings: Settings, root: Path) -> Iterator[Journal]:
    """Be the only writer. A step that a killed process left half done is finished first."""
    require_present(settings, root)
    lock = FileLock(settings.state_path("vault.lock"))
    try:
        lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
    except Timeout:
        raise MememError("Another memem process is writing to the vault; try again.") from None
    try:
        with closing(Journal(settings, root)) as journal:
            _recover(journal)
            yield journal
    finally:
        lock.release()


def write(settings: Settings, journal: Journal, operation: Operation, changes: Changes) -> None:
    """Make all of the staged changes, or none of them."""
    staged = changes.staged()
    if not staged:
        return
    journal.begin(operation, staged)
    done = 0
    try:
        for path, before, after in staged:
            _replace(path, content_hash(before), after)
            done += 1
    except (OSError, ConflictError) as error:
        for path, before, after in reversed(staged[:done]):
            with suppress(ConflictError):
                _replace(path, content_hash(after), before)
        journal.finish(abandoned=[path for path, _, _ in staged])
        if isinstance(error, ConflictError):
            raise
        raise MememError(
            f"Cannot write to the vault {changes.root}: {error.strerror}. Nothing was changed; "
            "check its permissions and free space, or set MEMEM_OBSIDIAN_VAULT."
        ) from error
    journal.finish()
    operation.files += len(staged)
    mark_present(settings, changes.root)


def _recover(journal: Journal) -> None:
    unfinished = journal.unfinished()
    if not unfinished:
        return
    edited_since = []
    for change in unfinished:
        if content_hash(files.read_bytes(change.path)) != change.after_hash:
            after = change.pending if change.after_hash else None
            try:
                _replace(change.path, change.before_hash, after)
            except ConflictError:
                edited_since.append(change.path)
    for folder in {change.path.parent for change in unfinished}:
        for leftover in folder.glob(f".*{files.TEMPORARY_SUFFIX}"):
            leftover.unlink(missing_ok=True)
    journal.finish(abandoned=edited_since)


def _replace(path: Path, expected_hash: str, data: bytes | None) -> None:
    def require_unchanged() -> None:
        if content_hash(files.read_bytes(path)) != expected_hash:
            raise ConflictError(f"{path} was edited meanwhile, and that edit stays; try again.")

    if data is None:
        require_unchanged()
        path.unlink(missing_ok=True)
    else:
        files.write_atomic(path, data, last_check=require_unchanged)

"""Mining, from files to memories: capture each session, then extract from its episode."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from memem.errors import ConflictError, MememError
from memem.index.episodes import unread_by
from memem.mining.capture import capture
from memem.mining.extraction import keep_only_evidence, read_with_rules
from memem.mining.pause import paused_since
from memem.mining.reconcile import Outcome, Reconciled
from memem.store import Store
from memem.text.plain import count
from memem.transcripts.catalog import open_sessions
from memem.transcripts.model import Session
from memem.vault.journal import Operation
from memem.vault.layout import EPISODES
from memem.vault.note import Note

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all."""


@dataclass
class MiningReport:
    sessions: int = 0
    """Sessions that had something new."""
    messages: int = 0
    added: list[Note] = field(default_factory=list)
    reinforced: int = 0
    updated: int = 0
    superseded: int = 0
    review: int = 0
    skipped: list[str] = field(default_factory=list)
    """What was left out on purpose, and why."""
    problems: list[str] = field(default_factory=list)
    """Files and lines that could not be read."""
    operation: str = ""
    """The id to give `undo`, when anything changed."""

    def include(self, results: Iterable[Reconciled]) -> None:
        for result in results:
            if result.outcome in (Outcome.ADDED, Outcome.SUPERSEDED):
                self.added.append(result.note)
            self.reinforced += result.outcome is Outcome.EXISTS
            self.updated += result.outcome is Outcome.UPDATED
            self.superseded += result.outcome is Outcome.SUPERSEDED
            self.review += result.outcome is Outcome.REVIEW


def mine(
    store: Store,
    transcripts: list[Path],
    *,
    background: bool = False,
    final: bool = True,
    again: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> MiningReport:
    """Capture the transcripts, then read whatever is unread, also what an earlier run left.

    `background` is for hooks and `watch`; they pass `final=False` while the session goes on.
    """
    report = MiningReport()
    operation = Operation("mine", f"Mine {count(len(transcripts), 'transcript')}", background)
    store.read(lambda: None)
    if paused_since(store.settings):
        report.skipped.append("Capture is paused; `memem resume` turns it back on.")
        return report

    # Oldest first, so that a fork follows its parent and a correction what it corrects.
    for done, path in enumerate(sorted(transcripts, key=_modified), 1):
        for session in _sessions(path, report):
            _capture(store, operation, session, report)
        progress("Capturing", done, len(transcripts))

    episodes = store.read(
        lambda: store.index.in_area(EPISODES)[::-1] if again else unread_by(store.index, "rules")
    )
    for done, episode in enumerate(episodes, 1):
        with suppress(ConflictError):  # it stays unread, for the next run
            stage = partial(read_with_rules, store, episode.path, again=again)
            report.include(store.commit(operation, stage))
        progress("Extracting", done, len(episodes))

    if final and store.settings.episodes == "evidence":
        for episode in store.read(lambda: store.index.in_area(EPISODES)):
            store.commit(operation, partial(keep_only_evidence, store, episode.path))
    report.operation = operation.id if operation.files else ""
    return report


def _sessions(path: Path, report: MiningReport) -> list[Session]:
    try:
        return open_sessions(path)
    except MememError as error:
        report.problems.append(str(error))
    except OSError as error:
        report.problems.append(f"Cannot read {path}: {error.strerror}.")
    return []


def _capture(store: Store, operation: Operation, session: Session, report: MiningReport) -> None:
    if session.unattended and operation.background and not store.settings.capture_unattended:
        report.skipped.append(f"{session.source}: it ran unattended")
        return
    captured = capture(store, operation, session)
    report.sessions += bool(captured.messages)
    report.messages += captured.messages
    report.problems += captured.problems
    if captured.skipped:
        report.skipped.append(f"{session.source}: {captured.skipped}")


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0

"""Extraction: an episode's unread messages become memories, each with its evidence."""

from collections.abc import Iterable
from pathlib import Path

from memem.index.episodes import given_notes
from memem.index.filters import Filter
from memem.mining import rules
from memem.mining.candidate import Candidate
from memem.mining.capture import refresh_overview
from memem.mining.echoes import Echoes
from memem.mining.notebook import Notebook, Origin
from memem.mining.reconcile import Reconciled, reconcile
from memem.projects.git import commit_at
from memem.store import Store
from memem.vault.changes import Changes
from memem.vault.document import parse_document, set_properties
from memem.vault.episode import Episode, exchanges, leave_out, parse_episode
from memem.vault.forgotten import fingerprint, read_forgotten


def read_with_rules(store: Store, path: Path, changes: Changes, *, again: bool) -> list[Reconciled]:
    episode = parse_episode(changes.require(path), path)
    start = 0 if again else episode.read_by_rules
    if start == len(episode.messages):
        return []
    candidates = admissible(store, episode, rules.extract(episode.messages, start))
    results = []
    if candidates:
        notebook = Notebook(store, changes, origin_of(store, episode, "rules"))
        results = [reconcile(notebook, candidate) for candidate in candidates]
    given = zip(candidates, results, strict=True)
    mark_read(changes, episode, "read_by_rules", episode.messages[-1].id, given)
    return results


def origin_of(store: Store, episode: Episode, mined_by: str) -> Origin:
    project, time = store.projects.named(episode.project), episode.head.stamp("updated")
    checkouts = store.projects.checkouts(project) if project.repositories else []
    commit = commit_at(store.settings, checkouts[0], time) if checkouts else ""
    return Origin("mined", project, episode, mined_by, episode.session, commit, time)


def admissible(store: Store, episode: Episode, candidates: list[Candidate]) -> list[Candidate]:
    """No evidence, no memory. Nor an echo, nor anything that a person has thrown out."""
    messages = {message.id: message for message in episode.messages}
    forgotten, echoes = read_forgotten(store.root), Echoes(store.settings, episode.session)
    kept = []
    for candidate in candidates:
        message, quote = messages.get(candidate.message_id), candidate.quote.strip()
        if not (message and quote and quote in message.text) or message.id in forgotten.hashes:
            continue
        if message.role != "user" and echoes.repeats(quote):
            continue
        wording = fingerprint(candidate.body)
        said_at = message.time if message.role == "user" else ""
        if wording not in forgotten.hashes and not _is_dead(store, episode, wording, said_at):
            kept.append(candidate)
    return kept


def mark_read(
    changes: Changes,
    episode: Episode,
    position: str,
    last_message: str,
    given: Iterable[tuple[Candidate, Reconciled]],
) -> None:
    """Advance a position, and record what was given, so that a deleted note stays deleted."""
    text = changes.require(episode.path)
    new = (f"{fingerprint(c.body)}-{c.message_id}-{result.note.short_id}" for c, result in given)
    gave = tuple(dict.fromkeys((*parse_document(text).items("gave"), *new)))
    changes.write(episode.path, set_properties(text, {position: last_message, "gave": gave}))


def keep_only_evidence(store: Store, path: Path, changes: Changes) -> None:
    """For `episodes = "evidence"`: drop each exchange that no memory quotes."""
    text = changes.require(path)
    episode = parse_episode(text, path)
    quoted = {entry.split("-")[1] for entry in episode.head.items("gave") if "-" in entry}
    quoted |= {
        message.id
        for message in episode.messages
        if store.index.with_facet("evidence", message.id, Filter(superseded=True))
    }
    unquoted = [
        group for group in exchanges(episode.messages) if not quoted & {m.id for m in group}
    ]
    if unquoted:
        text = leave_out(text, {message.id for group in unquoted for message in group})
        changes.write(path, refresh_overview(text, parse_episode(text, path).messages))


def _is_dead(store: Store, episode: Episode, wording: str, restated_at: str) -> bool:
    """Whether these words gave a note that was deleted, or retired and not restated since."""
    notes = [
        store.index.find(short_id) or store.index.load("id GLOB ?", [f"{short_id}*"]).values()
        for short_id, project in given_notes(store.index, wording)
        if project.casefold() == episode.project.casefold()
    ]
    alive = (note.active or restated_at > note.invalid_at for found in notes for note in found)
    return bool(notes) and not any(alive)

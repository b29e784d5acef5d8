"""Extraction: an episode's unread messages become memories, each with its evidence."""

from collections.abc import Iterable
from pathlib import Path

from memem.index.episodes import given_notes
from memem.index.filters import Filter
from memem.mining import rules
from memem.mining.candidate import Candidate
from memem.mining.capture import refresh_overview
from memem.mining.compare import conflicts
from memem.mining.echoes import Echoes
from memem.mining.gifts import ThrownOut, gift, gifts_of, notes_with
from memem.mining.notebook import Notebook, Origin
from memem.mining.reconcile import Outcome, Reconciled, reconcile
from memem.projects.git import commit_at
from memem.store import Store
from memem.vault.changes import Changes
from memem.vault.document import parse_document, set_properties
from memem.vault.episode import Episode, exchanges, leave_out, parse_episode
from memem.vault.forgotten import fingerprint, read_forgotten
from memem.vault.note import Note


def read_with_rules(store: Store, path: Path, changes: Changes, *, again: bool) -> list[Reconciled]:
    episode = parse_episode(changes.require(path), path)
    start = 0 if again else episode.read_by_rules
    if start == len(episode.messages):
        return []
    candidates = admissible(store, episode, rules.extract(episode.messages, start))
    if again:
        candidates = _not_yet_given(store, episode, candidates)
    results = []
    if candidates:
        notebook = Notebook(store, changes, origin_of(store, episode, "rules"))
        results = [_reconcile(notebook, episode, candidate) for candidate in candidates]
    _retire_withdrawn(store, changes, episode, start, results)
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
    thrown_out, kept = ThrownOut(store.index, episode), []
    for candidate in candidates:
        message, quote = messages.get(candidate.message_id), candidate.quote.strip()
        if not (message and quote and quote in message.text) or message.id in forgotten.hashes:
            continue
        if message.role != "user" and echoes.repeats(quote):
            continue
        wording = fingerprint(candidate.body)
        said_at = message.time if message.role == "user" else ""
        if wording in forgotten.hashes or _is_dead(store, episode, wording, said_at):
            continue
        if not thrown_out.covers(candidate):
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
    new = (str(gift(candidate, result.note)) for candidate, result in given)
    gave = tuple(dict.fromkeys((*parse_document(text).items("gave"), *new)))
    changes.write(episode.path, set_properties(text, {position: last_message, "gave": gave}))


def keep_only_evidence(store: Store, path: Path, changes: Changes, *, after_model: bool) -> None:
    """For `episodes = "evidence"`: once it is read, drop each exchange that no memory quotes."""
    text = changes.require(path)
    episode = parse_episode(text, path)
    total = len(episode.messages)
    if episode.read_by_rules < total or (after_model and episode.read_by_model < total):
        return
    quoted = {given.message for given in gifts_of(episode)}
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


def _reconcile(notebook: Notebook, episode: Episode, candidate: Candidate) -> Reconciled:
    """Words that are said again still belong to their note after a model has reworded it."""
    for notes in _given_for(notebook.store, episode, fingerprint(candidate.body)):
        for note in (notebook.current(note) for note in notes if note.mined_by == "model"):
            if note.active and not conflicts(candidate, note):
                return Reconciled(Outcome.EXISTS, notebook.reinforce(note, candidate))
    return reconcile(notebook, candidate)


def _retire_withdrawn(
    store: Store, changes: Changes, episode: Episode, start: int, results: list[Reconciled]
) -> None:
    """A diagnosis that became a note before it was taken back, with nothing in its place."""
    withdrawn = {fingerprint(f.body) for f in rules.withdrawn(episode.messages, start)}
    names = {given.note for given in gifts_of(episode) if given.wording in withdrawn}
    names -= {result.note.short_id for result in results}
    for found in (note for name in names for note in notes_with(store.index, name)):
        notebook = Notebook(store, changes, origin_of(store, episode, "rules"))
        note = notebook.current(found)
        # Another conversation's evidence, a model's reading or a person's edit outweighs a rule.
        is_ours = note.source_session == episode.session and len(note.evidence) == 1
        if is_ours and note.active and note.mined_by == "rules" and not note.protected:
            notebook.retire(note, None)


def _not_yet_given(store: Store, episode: Episode, candidates: list[Candidate]) -> list[Candidate]:
    """On reading again: not what was taken before, nor from where a model has done better."""
    gifts = gifts_of(episode)
    taken = {(given.wording, given.message) for given in gifts}
    refined = {
        given.message
        for given in gifts
        if any(note.mined_by == "model" for note in notes_with(store.index, given.note))
    }
    return [
        candidate
        for candidate in candidates
        if candidate.message_id not in refined
        and (fingerprint(candidate.body), candidate.message_id) not in taken
    ]


def _is_dead(store: Store, episode: Episode, wording: str, restated_at: str) -> bool:
    """Whether these words gave a note that was deleted, or retired and not restated since."""
    notes = _given_for(store, episode, wording)
    alive = (note.active or restated_at > note.invalid_at for found in notes for note in found)
    return bool(notes) and not any(alive)


def _given_for(store: Store, episode: Episode, wording: str) -> list[list[Note]]:
    """For each time that these words gave a note in this project, what is left of that note."""
    return [
        notes_with(store.index, short_id)
        for short_id, project in given_notes(store.index, wording)
        if project.casefold() == episode.project.casefold()
    ]

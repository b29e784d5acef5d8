"""Deciding, without a model, what a candidate is to the notes that exist."""

from dataclasses import dataclass
from enum import StrEnum

from memem import clock
from memem.notes.candidate import Candidate
from memem.notes.compare import Relation, closes, compare
from memem.notes.notebook import Notebook
from memem.vault.note import Note


class Outcome(StrEnum):
    ADDED = "added"
    EXISTS = "exists"
    UPDATED = "updated"
    SUPERSEDED = "superseded"
    """It was added, and an earlier note was retired."""
    REVIEW = "review"
    """It conflicts with a protected note, and waits for a person."""


@dataclass(frozen=True)
class Reconciled:
    outcome: Outcome
    note: Note


def reconcile(notebook: Notebook, candidate: Candidate) -> Reconciled:
    neighbours = notebook.neighbours(candidate)
    relations = [(note, compare(candidate, note)) for note in neighbours]
    for note, relation in relations:
        if relation is Relation.SAME:
            return Reconciled(Outcome.EXISTS, notebook.reinforce(note, candidate))

    # What one project says never retires a global note, and history may be mined in any order.
    names = {name.casefold() for name in notebook.project_of(candidate).names}
    said_at = notebook.time_of(candidate)
    own = [(note, relation) for note, relation in relations if note.project.casefold() in names]
    corrected = [
        note
        for note, relation in own
        if _came_first(note, said_at)
        and (relation is Relation.CORRECTS or (note.type == "problem" and closes(candidate, note)))
    ]
    for quote in filter(None, (candidate.replaces, candidate.solves)):
        corrected += notebook.quoting(quote)
    result = replace_with(notebook, candidate, corrected)

    for later, _ in own if result.outcome is Outcome.ADDED else ():
        if not _came_first(later, said_at) and compare(later, candidate) is Relation.CORRECTS:
            return Reconciled(Outcome.ADDED, notebook.retire(result.note, later))
    return result


def _came_first(note: Note, said_at: str) -> bool:
    """A note dated in the future shows that the clock went back: what is said today is newer."""
    return note.created <= said_at or (note.created > clock.now() and clock.days_since(said_at) < 1)


def replace_with(notebook: Notebook, candidate: Candidate, outdated: list[Note]) -> Reconciled:
    """Add the candidate and retire what it replaces, unless one of those is protected."""
    outdated = [notebook.current(note) for note in {n.path: n for n in outdated}.values()]
    for note in outdated:
        if note.protected and note.type != "problem":
            return Reconciled(Outcome.REVIEW, notebook.propose(candidate, "supersede", note))
    added = notebook.add(candidate)
    retired = [notebook.retire(note, added) for note in outdated if not note.protected]
    return Reconciled(Outcome.SUPERSEDED if retired else Outcome.ADDED, added)

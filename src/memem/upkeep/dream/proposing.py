"""Doubtful changes, as proposals in `review/`. They are written last, when the notes are final."""

from memem.notes.candidate import Candidate
from memem.notes.notebook import Notebook, Origin, proposal_hash
from memem.text.markdown import defuse, quote
from memem.text.plain import shorten
from memem.upkeep.dream.merging import origin_of_merged
from memem.upkeep.dream.night import Doubt, Night, label
from memem.vault.layout import REVIEW
from memem.vault.note import Note

# Nobody works through a longer queue. The rest are proposed as it empties.
MOST_WAITING = 50


def propose(night: Night) -> None:
    room = MOST_WAITING - len(night.store.index.in_area(REVIEW))
    made: set[str] = set()
    for doubt in night.doubts:
        if len(made) >= room:
            break
        first, kind = doubt.targets[0], "merge" if doubt.merged else "retire"
        notes = (*doubt.targets, *filter(None, [doubt.keep]))
        key = proposal_hash(kind, (target.id for target in doubt.targets))
        if key in made or any(note.id not in night.notes for note in notes):
            continue
        origin = Origin("dream", night.project_of(first))
        if doubt.merged:
            origin = origin_of_merged(night, list(doubt.targets))
        notebook = Notebook(night.store, night.changes, origin)
        if not notebook.was_proposed(kind, *doubt.targets):
            made.add(key)
            reason = f"{doubt.reason} {label(doubt.keep)}" if doubt.keep else doubt.reason
            candidate = doubt.merged or _case_for_retiring(doubt)
            notebook.propose(candidate, kind, *doubt.targets, reason=reason, keep=doubt.keep)
            night.report("review", f"{label(first)}: {reason}", *notes)


def _case_for_retiring(doubt: Doubt) -> Candidate:
    assert doubt.keep
    target = doubt.targets[0]
    body = f"Retire {_shown(target)}\n\nKeep {_shown(doubt.keep)}"
    return Candidate(title=f"Retire: {shorten(target.title, 100)}", body=body, type=target.type)


def _shown(note: Note) -> str:
    return f"{defuse(label(note))}, of {note.date}:\n\n{quote(shorten(note.body, 400))}"

"""Doubtful changes, as proposals in `review/`. They are written last, when the notes are final."""

from memem.notes.notebook import Notebook, Origin, label, proposal_hash
from memem.upkeep.dream.merging import origin_of_merged
from memem.upkeep.dream.night import Night
from memem.vault.layout import REVIEW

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
            if doubt.merged:
                notebook.propose(doubt.merged, kind, *doubt.targets, reason=reason, keep=doubt.keep)
            else:
                notebook.propose_retiring(first, doubt.reason, keep=doubt.keep)
            night.report("review", f"{label(first)}: {reason}", *notes)

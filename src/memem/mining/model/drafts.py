"""The notes that a batch's messages have given already, which a model's notes must not double."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memem.index.notes import NoteIndex
from memem.mining.compare import Relation, compare, conflicts
from memem.mining.gifts import gifts_of, notes_with, share, subject
from memem.mining.model.candidates import Found
from memem.transcripts.model import Message
from memem.vault.episode import Episode, exchanges
from memem.vault.layout import REVIEW, file_name
from memem.vault.note import Note

_SAME_LESSON = 0.6
_SAME_ROUGHLY = 0.35


@dataclass(frozen=True)
class Draft:
    note: Note
    message: Message
    exchange: frozenset[str]
    """The ids of the messages around it, from one prompt to the next."""
    is_open: bool
    """This session made it, and nothing has touched it since. Only then may a model rewrite it."""

    @property
    def is_rough(self) -> bool:
        return self.is_open and self.note.mined_by == "rules"


def drafts_of(
    index: NoteIndex, episode: Episode, batch: Sequence[Message], before: Iterable[Draft] = ()
) -> list[Draft]:
    """`before` is how they were when the model was asked."""
    messages, seen = {m.id: m for m in batch}, {draft.note.id: draft.note for draft in before}
    groups = (frozenset(message.id for message in group) for group in exchanges(batch))
    exchange_of = {name: group for group in groups for name in group}
    drafts = {}
    for gift in gifts_of(episode):
        for note in notes_with(index, gift.note) if gift.message in messages else ():
            is_open = (
                note.active
                and not note.protected
                and (note.source_type, note.source_session) == ("mined", episode.session)
                and not note.path.is_relative_to(index.root / REVIEW)
                and is_unchanged(note, seen.get(note.id, note))
                # The rules name a file after its title, so any other title is a person's.
                and (note.mined_by != "rules" or note.path.stem.startswith(file_name(note.title)))
            )
            message, exchange = messages[gift.message], exchange_of[gift.message]
            drafts[note.id, gift.message] = Draft(note, message, exchange, is_open)
    return list(drafts.values())


def is_unchanged(note: Note, earlier: Note) -> bool:
    """In all that a person might edit; memem itself may have added evidence and links."""
    fields = ("title", "body", "type", "project", "importance", "tags", "keys", "paths")
    return all(getattr(note, name) == getattr(earlier, name) for name in fields)


def twins(found: Found, drafts: Iterable[Draft]) -> list[Draft]:
    """The drafts that hold the same lesson: the likeliest, then any other that the model named."""
    scored = [(score, draft) for draft in drafts if (score := _likeness(found, draft))]
    ranked = [draft for _, draft in sorted(scored, key=lambda pair: -pair[0])]
    chosen = ranked[:1] + [draft for draft in ranked if draft.note.short_id in found.refines]
    return list({draft.note.id: draft for draft in chosen}.values())


def _likeness(found: Found, draft: Draft) -> float:
    """0 for different lessons."""
    candidate, note = found.candidate, draft.note
    ours, theirs = subject(candidate.text), subject(f"{note.title}\n{note.body}")
    overlap = max(share(ours, theirs), share(theirs, ours))
    quotes = [subject(words) for words, source in note.evidence if source == draft.message.id]
    quoted = subject(candidate.quote)
    is_same_place = candidate.message_id == draft.message.id
    if is_same_place and any(max(share(quoted, q), share(q, quoted)) >= 0.7 for q in quotes):
        return 2 + overlap
    # A correction or a fix is much like what it replaces, and is for reconciling to judge.
    is_later_word = (candidate.type == "problem") != (note.type == "problem") or (
        compare(candidate, note) is Relation.CORRECTS or conflicts(candidate, note)
    )
    if is_later_word:
        return 0
    if note.short_id in found.refines and overlap:
        return 1 + overlap
    numbered = [
        any(char.isdigit() for char in "".join(own)) for own in (ours - theirs, theirs - ours)
    ]
    if candidate.message_id not in draft.exchange or all(numbered):
        return 0
    # Two short notes on one subject share half of their words, whatever they say about it.
    shared = len(ours & theirs)
    # A rough note of the assistant's words is wordy, and little is lost if it is mistaken for this.
    is_wordy = draft.is_rough and draft.message.role != "user" and shared > 3
    return overlap if shared > 2 and overlap >= (_SAME_ROUGHLY if is_wordy else _SAME_LESSON) else 0

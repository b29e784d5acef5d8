"""An episode's record of the memories that it gave, by which a deleted one stays deleted.

Its `gave` property lists `wording-message-note`: a fingerprint, a message's id and a short id.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from memem.index.notes import NoteIndex
from memem.mining import rules
from memem.mining.candidate import Candidate
from memem.text.terms import content_terms
from memem.vault.episode import Episode, exchanges
from memem.vault.forgotten import fingerprint
from memem.vault.note import Note

_SAME_SUBJECT = 0.6


class Gift(NamedTuple):
    wording: str
    message: str
    note: str

    def __str__(self) -> str:
        return "-".join(self)


def gift(candidate: Candidate, note: Note) -> Gift:
    return Gift(fingerprint(candidate.body), candidate.message_id, note.short_id)


def gifts_of(episode: Episode) -> list[Gift]:
    entries = (entry.split("-", 2) for entry in episode.head.items("gave"))
    return [Gift(*parts) for parts in entries if len(parts) == 3]


def notes_with(index: NoteIndex, short_id: str) -> list[Note]:
    """The note or proposal with this short id, whatever its status; none once it is deleted."""
    bounds = [short_id, f"{short_id}\U0010ffff"]
    return index.find(short_id) or list(index.load("id >= ? AND id < ?", bounds).values())


def subject(text: str) -> frozenset[str]:
    """The terms that say what a text is about."""
    return frozenset(term for term in content_terms(text) if len(term) > 1 or term.isdigit())


def share(part: frozenset[str], whole: Iterable[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part.intersection(whole)) / max(1, len(part))


class ThrownOut:
    """What an episode gave and a person then deleted or rejected.

    Only hashes are left of it, and a model words a thing anew each time. So it is recognised by
    where it was said: in the words that the rules took, else anywhere in its message;
    and by its subject, within that exchange.
    """

    def __init__(self, index: NoteIndex, episode: Episode) -> None:
        self._index, self._episode = index, episode

    def covers(self, candidate: Candidate) -> bool:
        about = subject(candidate.title) or subject(candidate.body)
        for message, words, is_whole in self._passages:
            same_words = is_whole or candidate.quote in words or words in candidate.quote
            if candidate.message_id == message and same_words:
                return True
            # Later exchanges are left alone: that is where a person says what is right instead.
            is_near = self._exchange_of[message] == self._exchange_of.get(candidate.message_id)
            if is_near and len(about) > 1 and share(about, subject(words)) >= _SAME_SUBJECT:
                return True
        return False

    @cached_property
    def _exchange_of(self) -> dict[str, int]:
        groups = enumerate(exchanges(self._episode.messages))
        return {message.id: number for number, group in groups for message in group}

    @cached_property
    def _passages(self) -> list[tuple[str, str, bool]]:
        """Each a message's id, the words in question, and whether they are all of the message."""
        gifts = gifts_of(self._episode)
        gone = {name for name in {g.note for g in gifts} if not notes_with(self._index, name)}
        if not gone:
            return []
        texts = {message.id: message.text for message in self._episode.messages}
        quotes = {fingerprint(c.body): c.quote for c in rules.extract(self._episode.messages)}
        # A refined note was given twice, and the rules' wording tells more exactly where from.
        located = {(g.note, g.message) for g in gifts if g.wording in quotes}
        return [
            (g.message, quotes.get(g.wording) or texts[g.message], g.wording not in quotes)
            for g in gifts
            if g.note in gone and g.message in texts
            if g.wording in quotes or (g.note, g.message) not in located
        ]

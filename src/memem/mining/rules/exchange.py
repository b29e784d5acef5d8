"""A prompt with everything that followed it, which is what the rules judge at one time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memem.mining.rules.cues import Cue
from memem.mining.rules.prose import Sentence, sentences
from memem.transcripts.model import Message

_QUOTE_LIMIT = 400
_MOST_CARRIED = 20


@dataclass(frozen=True)
class Turn:
    position: int
    message: Message

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences(self.message.text, typed=self.message.role == "user")

    def quote(self, first: Sentence, last: Sentence | None = None) -> str:
        """The very words, from `first` through `last` where that is short enough."""
        end = last.end if last and 0 < last.end - first.start <= _QUOTE_LIMIT else first.end
        return self.message.text[first.start : min(end, first.start + _QUOTE_LIMIT)].strip()

    def items_under(self, index: int) -> list[Sentence]:
        """The list that the sentence at `index` opens."""
        lead, items = self.sentences[index], []
        for sentence in self.sentences[index + 1 : index + 13]:
            if sentence.depth <= lead.depth or sentence.heading != lead.heading:
                break
            items.append(sentence)
        return items


@dataclass
class Exchange:
    prompt: Turn | None = None
    replies: list[Turn] = field(default_factory=list)
    edits: list[Turn] = field(default_factory=list)
    errors: list[Turn] = field(default_factory=list)
    unreported: list[Turn] = field(default_factory=list)
    """Edits of the exchanges before, which were interrupted before they were summed up."""
    previous: "Exchange | None" = field(default=None, repr=False, compare=False)

    @cached_property
    def closing(self) -> Turn | None:
        """The reply that ends the work. An interrupted exchange has none."""
        if not self.replies or not (last := self.replies[-1]).sentences:
            return None
        if self.edits and self.edits[-1].position > last.position:
            return None
        final = last.sentences[-1]
        goes_on = final.has(Cue.PLAN) and (final.introduces or final.text.startswith("Let me"))
        return None if goes_on and "let me know" not in final.text.lower() else last

    @cached_property
    def asked(self) -> list[Sentence]:
        return self.prompt.sentences if self.prompt else []

    @property
    def work(self) -> list[Turn]:
        """The edits that the closing reply may speak of."""
        return self.unreported + self.edits

    @property
    def last_heard(self) -> Turn | None:
        """The reply that this exchange's prompt answers."""
        return self.previous.replies[-1] if self.previous and self.previous.replies else None


def exchanges(messages: Sequence[Message], first: int = 0) -> Iterator[Exchange]:
    current = Exchange()
    for position in range(first, len(messages)):
        turn = Turn(position, messages[position])
        match turn.message.role:
            case "user":
                if current.prompt or current.replies:
                    yield current
                    # One link back is all that a rule follows; more would keep a session alive.
                    current.previous = None
                    unreported = [] if current.closing else current.work[-_MOST_CARRIED:]
                    current = Exchange(previous=current, unreported=unreported)
                current.prompt = turn
            case "assistant":
                current.replies.append(turn)
            case "edit":
                current.edits.append(turn)
            case "error":
                current.errors.append(turn)
    yield current

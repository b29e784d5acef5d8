"""A prompt with everything that followed it, which is what the rules judge at one time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from memem.mining.rules.cues import Cue
from memem.mining.rules.prose import Sentence, sentences
from memem.transcripts.model import Message

_QUOTE_LIMIT = 400
_MOST_CARRIED = 20
_PASTED_ERROR = re.compile(
    r"Error\b|ERROR|_ERR|Exception|Traceback|\b(?:error|fatal|panic):|failed"
)
_GOES_ON = re.compile(r"(?i)(?:now )?let me (?!know)|(?:i |also )*need to |(?:现在)?让我")
_MEND = re.compile(r"(?i)\b(?:why|debug|fix it)\b|为什么|排查")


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
    unanswered: list[Sentence] = field(default_factory=list)
    """What was asked in those exchanges."""
    previous: "Exchange | None" = field(default=None, repr=False, compare=False)

    @cached_property
    def closing(self) -> Turn | None:
        """The reply that ends the work. An interrupted exchange has none."""
        edited = self.edits[-1].position if self.edits else -1
        ending = [r for r in self.replies[-2:] if r.position > edited and r.sentences]
        if not ending or ending[-1] is not self.replies[-1]:
            return None
        last = ending[-1]
        final = last.sentences[-1]
        announces = last.message.text.rstrip().endswith((":", "：")) or _GOES_ON.match(final.text)
        if announces or (final.has(Cue.PLAN) and final.introduces):
            return None
        # A short postscript, such as a late test result, is not the summary.
        return ending[0] if len(ending[0].sentences) > 3 * len(last.sentences) + 2 else last

    @cached_property
    def asked(self) -> list[Sentence]:
        return self.prompt.sentences if self.prompt else []

    @cached_property
    def troubled(self) -> bool:
        """Whether the user came with something that does not work."""
        complaints = (Cue.FAILURE, Cue.UNSOLVED, Cue.DOUBT)
        pasted = self.prompt and _PASTED_ERROR.search(self.prompt.message.text, 0, 4000)
        mends = self.edits and any(
            _MEND.search(s.bare) and not s.has(Cue.CHORE) for s in self.asked[:6]
        )
        return bool(pasted or mends) or any(s.has(*complaints) for s in self.asked[:6])

    @property
    def interrupts(self) -> bool:
        """Whether the prompt stopped the assistant at work, as in rejecting a tool call."""
        return self.previous is not None and not self.previous.closing

    @property
    def conceded(self) -> bool:
        """Whether the assistant's first words grant that the user was right."""
        opening = self.replies[0].sentences[:2] if self.replies else []
        return any(sentence.has(Cue.CONCESSION) for sentence in opening)

    @cached_property
    def work(self) -> list[Turn]:
        """The edits that the closing reply may speak of."""
        return self.unreported + self.edits

    @property
    def last_heard(self) -> Turn | None:
        """The reply that this exchange's prompt answers."""
        return self.previous.replies[-1] if self.previous and self.previous.replies else None


def after(turns: list[Turn], position: int, most: int) -> list[Turn]:
    """The next few. An exchange can have thousands of turns, so none scans them all."""
    first = bisect_right(turns, position, key=attrgetter("position"))
    return turns[first : first + most]


def any_between(turns: list[Turn], low: int, high: int) -> bool:
    return any(turn.position < high for turn in after(turns, low, 1))


def _following(previous: Exchange) -> Exchange:
    if previous.closing:
        return Exchange(previous=previous)
    return Exchange(
        previous=previous,
        unreported=previous.work[-_MOST_CARRIED:],
        unanswered=(previous.unanswered + previous.asked[:4])[-_MOST_CARRIED:],
    )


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
                    current = _following(current)
                current.prompt = turn
            case "assistant":
                current.replies.append(turn)
            case "edit":
                current.edits.append(turn)
            case "error":
                current.errors.append(turn)
    yield current

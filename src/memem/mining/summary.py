"""What a session was about and what came of it, without a language model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from memem.mining.rules import open_problems
from memem.mining.rules.cues import Cue
from memem.mining.rules.prose import length, sentences
from memem.mining.rules.wording import (
    COURTESY,
    capitalised,
    claim,
    is_substantial,
    without_courtesy,
    without_filler,
)
from memem.text.plain import shorten
from memem.transcripts.model import Message

_REQUESTS_AT_EACH_END = 3
_LINE_LIMIT, _TITLE_LIMIT = 200, 70
_OPENING = 2000


@dataclass(frozen=True)
class Summary:
    """Each part is worked out when it is asked for."""

    messages: Sequence[Message]

    @property
    def title(self) -> str:
        first = next(filter(None, map(_request, self._prompts)), "")
        return _title(first or "".join(self._prompts[:1])[:_OPENING])

    @property
    def text(self) -> str:
        """The first and the latest requests, and the last result."""
        prompts = self._prompts
        asked = dict.fromkeys([*_requests(prompts), *_requests(reversed(prompts))[::-1]])
        whatever = [shorten(text[:_OPENING], _LINE_LIMIT) for text in prompts[:1]]
        lines = [f"- Asked: {request}" for request in asked or whatever]
        replies = [message.text for message in self.messages if message.role == "assistant"]
        if result := next(filter(None, map(_result, reversed(replies[-3:]))), ""):
            lines.append(f"- Result: {result}")
        return "\n".join(lines)

    @property
    def open_problems(self) -> tuple[str, ...]:
        return tuple(open_problems(self.messages))

    @property
    def _prompts(self) -> list[str]:
        return [message.text for message in self.messages if message.role == "user"]


def summarise(messages: Sequence[Message]) -> Summary:
    return Summary(messages)


def _requests(prompts: Iterable[str]) -> list[str]:
    return list(islice(filter(None, map(_request, prompts)), _REQUESTS_AT_EACH_END))


def _request(prompt: str) -> str:
    """Its first words that say something, which "ok, go on" does not."""
    typed = (without_filler(s.text) for s in sentences(prompt[:_OPENING], typed=True))
    said = [words for words in typed if is_substantial(words, 3)]
    return shorten(" ".join(said[: 1 if said and length(said[0]) > 8 else 2]), _LINE_LIMIT)


def _result(reply: str) -> str:
    told = [s for s in sentences(reply[:_OPENING]) if not (s.asks or s.has(Cue.PLAN))][:3]
    told.sort(key=lambda sentence: sentence.has(Cue.STATUS))
    said = (words for s in told if is_substantial(words := claim(s.text)))
    return shorten(capitalised(next(said, "")).rstrip(":："), _LINE_LIMIT)


def _title(request: str) -> str:
    words = without_courtesy(request) if COURTESY.match(request) else request
    return shorten(capitalised(words).replace("`", "").rstrip(".。:："), _TITLE_LIMIT)

"""What a session was about and what came of it, without a language model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from memem.mining.rules import open_problems
from memem.text.plain import shorten
from memem.text.prose import prose_lines, sentence_spans
from memem.transcripts.model import Message

_REQUESTS_AT_EACH_END = 3
_LINE_LIMIT, _TITLE_LIMIT = 200, 70
_OPENING = 2000
_FEWEST_BYTES = 16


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
    return _opening(prompt, typed=True)


def _result(reply: str) -> str:
    return _opening(reply, typed=False).rstrip(":：")


def _opening(text: str, *, typed: bool) -> str:
    """Its first sentence that says something, which "ok, go on" does not."""
    lines = (line.text for line in prose_lines(text[:_OPENING], typed=typed))
    said = (line[start:end] for line in lines for start, end in sentence_spans(line))
    return shorten(next((s for s in said if len(s.encode()) >= _FEWEST_BYTES), ""), _LINE_LIMIT)


def _title(request: str) -> str:
    words = request[:1].upper() + request[1:]
    return shorten(words.replace("`", "").rstrip(".。:："), _TITLE_LIMIT)

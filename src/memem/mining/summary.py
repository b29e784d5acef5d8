"""What a session was about and what came of it, without a language model."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from memem.mining.rules import open_problems
from memem.mining.rules.cues import Cue
from memem.mining.rules.prose import length, sentences
from memem.mining.rules.wording import capitalised, claim, is_substantial, without_filler
from memem.text.plain import shorten
from memem.transcripts.model import Message

_REQUESTS_AT_EACH_END = 3
_LINE_LIMIT, _TITLE_LIMIT = 200, 70
_OPENING = 2000
_COURTESY = re.compile(
    r"(?i)(?:(?:can|could|would) you (?:please )?|i'd like you to |帮我|麻烦你?)"
)


@dataclass(frozen=True)
class Summary:
    title: str
    text: str
    open_problems: tuple[str, ...] = ()


def summarise(messages: Sequence[Message]) -> Summary:
    """The first and the latest requests, the last result, and what is left unsolved."""
    prompts = [message.text for message in messages if message.role == "user"]
    asked = list(dict.fromkeys([*_requests(prompts), *_requests(reversed(prompts))[::-1]]))
    asked = asked or [shorten(text[:_OPENING], _LINE_LIMIT) for text in prompts[:1]]
    lines = [f"- Asked: {request}" for request in asked]
    replies = [message.text for message in messages if message.role == "assistant"]
    if result := next(filter(None, map(_result, reversed(replies[-3:]))), ""):
        lines.append(f"- Result: {result}")
    return Summary(
        _title(asked[0]) if asked else "", "\n".join(lines), tuple(open_problems(messages))
    )


def _requests(prompts: Iterable[str]) -> list[str]:
    return list(islice(filter(None, map(_request, prompts)), _REQUESTS_AT_EACH_END))


def _request(prompt: str) -> str:
    """Its first words that say something, which "ok, go on" does not."""
    typed = (without_filler(s.text) for s in sentences(prompt[:_OPENING], typed=True))
    said = [words for words in typed if is_substantial(words, 3)]
    return shorten(" ".join(said[: 1 if said and length(said[0]) > 8 else 2]), _LINE_LIMIT)


def _result(reply: str) -> str:
    told = (s for s in sentences(reply[:_OPENING]) if not (s.asks or s.has(Cue.PLAN)))
    said = (words for s in told if is_substantial(words := claim(s.text)))
    return shorten(capitalised(next(said, "")).rstrip(":："), _LINE_LIMIT)


def _title(request: str) -> str:
    if courtesy := _COURTESY.match(request):
        request = request[courtesy.end() :].replace("?", ".", 1)
    return shorten(capitalised(request).replace("`", "").rstrip(".。:："), _TITLE_LIMIT)

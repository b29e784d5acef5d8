"""Finding a model's quote in the conversation, and whose words it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from memem.mining.subjects import subject
from memem.text.prose import prose_lines
from memem.transcripts.model import Message

_LONGEST_QUOTE = 600
_ASSENT = subject("ok okay yes yeah yep sure thanks thank good great fine right go ahead continue")
_ASSENT |= subject("sounds looks done lgtm 好的 可以 是的 继续 谢谢")


class Voice(IntEnum):
    """In the order of trust."""

    USER = 0
    ASSISTANT = 1
    FOREIGN = 2
    """Tool output, and what the user pasted."""


@dataclass(frozen=True)
class Evidence:
    message: Message
    quote: str
    """As it stands in the message."""
    voice: Voice


class Conversation:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        self._typed: dict[str, list[tuple[int, int]]] = {}

    def find(self, quote: str) -> Evidence | None:
        """Models change case, spacing and markup as they copy; every word must be there."""
        if not subject(quote) - _ASSENT:
            return None
        # Of a quote with an ellipsis, one unbroken part is kept.
        parts = sorted(re.split(r"\s*(?:\[?\.{3}\]?|…)\s*", quote), key=len, reverse=True)
        whole = min(self._places(quote), key=lambda place: place.voice, default=None)
        if whole or len(parts) == 1:
            return whole
        found = [self.find(part) for part in parts if subject(part) - _ASSENT]
        return found[0] if found and all(found) else None

    @cached_property
    def terms(self) -> dict[Voice, frozenset[str]]:
        """All that each voice spoke of."""
        said: dict[Voice, list[str]] = {voice: [] for voice in Voice}
        for message in self.messages:
            if message.role == "user":
                end = 0
                for start, stop in self._typed_spans(message):
                    said[Voice.FOREIGN].append(message.text[end:start])
                    said[Voice.USER].append(message.text[start : (end := stop)])
                said[Voice.FOREIGN].append(message.text[end:])
            else:
                voice = Voice.FOREIGN if message.role == "error" else Voice.ASSISTANT
                said[voice].append(message.text)
        return {voice: subject("\n".join(texts)) for voice, texts in said.items()}

    def _places(self, quote: str) -> Iterator[Evidence]:
        words = re.findall(r"[^\W_]+", quote[:_LONGEST_QUOTE])
        if len(quote) > _LONGEST_QUOTE:
            words = words[:-1] or words
        # Not inside a longer word or number: "limit is 6" does not quote "limit is 60".
        body = r"[\W_]++".join(map(re.escape, words))
        pattern = re.compile(rf"(?<![a-z0-9]){body}(?![a-z0-9]|\.\d)", re.IGNORECASE)
        for message in self.messages if words else ():
            if message.role != "edit" and (found := pattern.search(message.text)):
                exact = quote if found[0] in quote and quote in message.text else ""
                words_there = exact or _with_closers(message.text, *found.span())
                yield Evidence(message, words_there, self._voice(message, *found.span()))

    def _voice(self, message: Message, start: int, end: int) -> Voice:
        if message.role != "user":
            return Voice.FOREIGN if message.role == "error" else Voice.ASSISTANT
        spans = self._typed_spans(message)
        typed = sum(max(0, min(end, stop) - max(start, begin)) for begin, stop in spans)
        return Voice.USER if typed * 3 >= (end - start) * 2 else Voice.FOREIGN

    def _typed_spans(self, message: Message) -> list[tuple[int, int]]:
        """Where a user's message holds the user's own prose."""
        if message.id not in self._typed:
            own = prose_lines(message.text, typed=True)
            self._typed[message.id] = [(line.start, line.end) for line in own]
        return self._typed[message.id]


def _with_closers(text: str, start: int, end: int) -> str:
    """The match with the punctuation that touches it, so that no code span is left open."""
    while start and text[start - 1] in "`*\"'“(":
        start -= 1
    while end < len(text) and text[end] in "`*\"'”().!?。！？":
        end += 1
    return text[start:end]

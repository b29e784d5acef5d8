"""What a session was about and what came of it, without a language model."""

from collections.abc import Sequence
from dataclasses import dataclass

from memem.text.plain import shorten
from memem.transcripts.model import Message


@dataclass(frozen=True)
class Summary:
    title: str
    text: str
    open_problems: tuple[str, ...] = ()


def summarise(messages: Sequence[Message]) -> Summary:
    asked = next((m.text[:1000] for m in messages if m.role == "user"), "")
    answered = next((m.text[:1000] for m in reversed(messages) if m.role == "assistant"), "")
    lines = [f"- {shorten(text, 200)}" for text in (asked, answered) if text]
    return Summary(shorten(asked, 70) or "Session", "\n".join(lines))

"""Finds memories in a conversation without a language model."""

import re
from collections.abc import Sequence

from memem.mining.candidate import Candidate
from memem.text.plain import shorten
from memem.transcripts.model import Message

__all__ = ["extract"]

_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\S)){8,400}[.!?。！？]?")
_CUES = {
    "decision": re.compile(r"(?i)\bwe (?:decided|settled on|use)\b|\bis now\b|我们决定"),
    "bugfix": re.compile(r"(?i)\b(?:root cause|issue|problem) (?:is|was)\b|原因是"),
    "preference": re.compile(r"(?i)\bI prefer\b|^\W*(?:always|never|from now on)\b|以后都"),
    "fact": re.compile(r"(?i)^\W*remember\b|记住"),
}


def extract(messages: Sequence[Message], start: int = 0) -> list[Candidate]:
    """The memories stated in `messages[start:]`."""
    found = []
    for message in messages[start:]:
        if message.role not in ("user", "assistant"):
            continue
        for sentence in map(str.strip, _SENTENCE.findall(message.text[:20_000])):
            kinds = [kind for kind, cue in _CUES.items() if cue.search(sentence)]
            if kinds and not sentence.endswith(("?", "？")):
                found.append(
                    Candidate(
                        title=shorten(sentence, 90).rstrip(".。"),
                        body=sentence,
                        type=kinds[0],
                        quote=sentence,
                        message_id=message.id,
                    )
                )
    return found

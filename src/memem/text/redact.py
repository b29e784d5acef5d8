"""Removes credentials and `<private>` passages from text before it is stored or sent."""

import re

from memem.text.secret_rules import REDACTED, find_secrets

PRIVATE = "[private]"
# Removing one secret can expose its neighbour. The bound keeps contrived text linear.
_MOST_PASSES = 4


def redact(text: str) -> str:
    """The text with `[redacted]` for each secret and `[private]` for each private passage."""
    text = _replace(text, _private_spans(text), PRIVATE)
    for _ in range(_MOST_PASSES):
        spans = sorted(find_secrets(text))
        if not spans:
            break
        text = _replace(text, spans, REDACTED)
    return text


def _private_spans(text: str) -> list[tuple[int, int]]:
    if "<" not in text:
        return []
    spans, depth, start = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private[ \t]*+>", text):
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                spans.append((start, tag.end()))
    return [*spans, (start, len(text))] if depth else spans


def _replace(text: str, spans: list[tuple[int, int]], marker: str) -> str:
    """Put one marker in place of each run of overlapping spans, which come sorted."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        if start > position or not pieces:
            pieces += text[position:start], marker
        position = max(position, end)
    return "".join([*pieces, text[position:]])

"""Removes credentials and `<private>` passages from text before it is stored or sent."""

import re
from collections.abc import Iterator
from functools import cache

from memem.text.secret_rules import BARE_CHARACTER, PREFIXES, SHAPES, SURROUNDINGS, WORD_START, Rule
from memem.text.secret_values import Found, is_literal, is_random

REDACTED = "[redacted]"
PRIVATE = "[private]"
# Removing one secret can expose its neighbour. The bound keeps contrived text linear.
_MOST_PASSES = 4


def redact(text: str) -> str:
    """The text with `[redacted]` for each secret and `[private]` for each private passage."""
    text = _replace(text, _private_spans(text), PRIVATE)
    for _ in range(_MOST_PASSES):
        spans = sorted(_secret_spans(text))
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


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each secret, in no order. They may overlap."""
    for prefix, sure in PREFIXES.items():
        if prefix in text:
            for match in _prefixed(prefix).finditer(text):
                rest = match["rest"]
                if is_random(rest) or (is_literal(rest) and (sure or _is_made_up(prefix, rest))):
                    yield match.span()
    # "İ" is the one letter whose lower case is longer, which would shift every offset.
    lowered = text.replace("İ", "i").lower()
    for rules, subject in ((SHAPES, text), (SURROUNDINGS, lowered)):
        for rule in rules.values():
            for hint in rule.hints:
                if hint in subject:
                    yield from _apply(rule, subject, text)
                    break


def _is_made_up(prefix: str, rest: str) -> bool:
    """Keys typed by hand, such as `sk-demo-12345`, are too regular to look generated."""
    return prefix in ("sk-", "SG.", "hvs.") and bool(re.search(r"\d\d", rest))


@cache
def _prefixed(prefix: str) -> re.Pattern[str]:
    # Starting with the literal lets the engine skip ahead; the boundary is checked behind it.
    literal = re.escape(prefix)
    rest = r"[\w-]{6,}+(?:\.[\w-]{12,}+)*+=*+"
    return re.compile(rf"{literal}(?<={WORD_START}{literal})(?P<rest>{rest})", re.ASCII)


def _apply(rule: Rule, subject: str, text: str) -> Iterator[tuple[int, int]]:
    pattern, position = re.compile(rule.pattern, re.ASCII), 0
    while match := pattern.search(subject, position):
        group = match.lastgroup or ""  # each pattern closes its secret's group last
        start, end = match.span(group)
        value = _trim(text[start:end]) if group == "bare" else text[start:end]
        if rule.accepts and not rule.accepts(Found(value, match, text)):
            # A harmless value can hold a secret of its own, as a URL does in its query.
            position = end if group == "whole" else start
            continue
        if group == "bare" and (rest := re.compile(f"{BARE_CHARACTER}++").match(text, end)):
            end = rest.end()
            value = _trim(text[start:end])
        yield start, start + len(value)
        position = end


def _trim(value: str) -> str:
    """Drop the sentence's punctuation, but not what shows `sk-...` to be an example."""
    return value if value.endswith(("-...", "_...")) else value.rstrip(".:?)]}>*")

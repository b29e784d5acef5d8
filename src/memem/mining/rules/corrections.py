"""Corrections such as "Actually, make that 72", which mean nothing without what they correct."""

import re
from collections.abc import Sequence

from memem.mining.rules.exchange import Exchange
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, is_chinese, length
from memem.mining.rules.wording import (
    headline,
    is_substantial,
    names,
    overlap,
    paragraph,
    without_filler,
)

_CORRECTION = re.compile(
    r"""(?ix)(?:
      (?:let'?s\ )?make\ that\ |i\ meant\ |(?:that|it)\ should\ (?:be|have\ been)[ ]
      |(?:let'?s\ )?(?:make\ it|change\ (?:that|it)\ to|it'?s|it\ is|use|go\ with)[ ]
      |(?:还是|应该)?(?:改成|改为|换成|改用|调整为|调成)|应该是|我是说|是
    )(?P<value>.+)"""
)
_OBJECTION = re.compile(
    r"(?i)(?:actually|no|nope|wait|sorry|oops|correction|scratch that|on second thoughts?"
    r"|my mistake)\b|make that|i meant|不对|错了|说错|等等|更正|算了|抱歉|不是|不，"
)
_APOLOGY = re.compile(r"(?i)^(?:(?:oops|on second thoughts?|my mistake|我?说?错了|更正)[,，:：] ?)")
_VALUE_END = re.compile(r"[,;，；]| [-–—] | (?=because\b|since\b|instead\b|not\b)")
_REASON = re.compile(r"(?i)(?:[,;，；] ?| )(?:because|since|so that)\b.*|[，,]?(?:因为|原因是).*")
_NUMBER = re.compile(r"(?<![A-Za-z\d.])\d+(?:[.,:]\d+)*")
_UNIT = re.compile(r" ?(%|[A-Za-z]+|[^\W\d])")
_TIME_OR_SIZE = re.compile(r"(?i)(?:ms|s|sec|second|min|minute|hour|day|week|month|year|[kmg]b)s?")
_CHOSEN = re.compile(
    r"(?i)(?:\b(?:uses?|using|settled on|with|chose|picked|prefer|is|are|in|to|on) |[用是为] ?)"
    r"(?!use\b|the\b|an?\b|now\b)([A-Za-z`][A-Za-z0-9_`+/-]*(?:\.\w+)*)"
)


def correction(exchange: Exchange, earlier: Sequence[Finding]) -> Finding | None:
    """The statement that the prompt corrects, said again with the new value."""
    if not exchange.prompt or not exchange.asked:
        return None
    objects = bool(_OBJECTION.match(exchange.asked[0].text))
    for sentence in exchange.asked[:2]:
        match = _CORRECTION.match(without_filler(_APOLOGY.sub("", sentence.text)))
        if not match or sentence.asks:
            continue
        said = match["value"].strip(" .!。！")
        # "No, use pnpm" to a command that was about to run is not about the last decision.
        names_it = _NUMBER.search(said) or re.search(r"\bnot |instead|不是|meant", sentence.text)
        if not names_it and (exchange.interrupts or not objects):
            continue
        value = _VALUE_END.split(said)[0].removesuffix("吧")
        reason = found[0] if (found := _REASON.search(said)) else ""
        for old, quote, kind in _antecedents(exchange, earlier, said, noted_only=not objects):
            if text := _amended(_REASON.sub("", old).rstrip(".。"), value, said):
                return _finding(exchange, sentence, text + reason, kind, quote)
        if objects and is_chinese(value) and _NUMBER.search(value) and is_substantial(value):
            return _finding(exchange, sentence, value + reason, "decision", "")
    return None


def _antecedents(
    exchange: Exchange, earlier: Sequence[Finding], said: str, *, noted_only: bool
) -> list[tuple[str, str, str]]:
    """What may be meant, likeliest first, each as its text, its quote and a type."""
    last = exchange.previous.prompt if exchange.previous else None
    options = [
        (found.body.split(". ")[0].split("。")[0], found.quote, found.type)
        for found in reversed(earlier)
        if found.by_user and (found.turn is last or overlap(found.body, said) >= 0.5)
    ]
    if not noted_only and _NUMBER.search(said):
        for turn in filter(None, (last, exchange.last_heard)):
            options += [
                (without_filler(sentence.text), turn.quote(sentence), "decision")
                for sentence in turn.sentences[:8]
                if not sentence.asks and length(sentence.text) >= 4
            ]
    return options


def _amended(old: str, value: str, said: str) -> str:
    """`old` with `value` in the place of what it replaces, or "" where it has no such place."""
    if number := _NUMBER.search(value):
        return _with_number(old, value, number, said)
    if length(value) > 3:
        return ""
    rejected = list(re.findall(r"(?:not|instead of|不是) ?([\w.+-]+)", said, re.ASCII))
    if rejected and rejected[0] in old:
        return old.replace(rejected[0], value, 1)
    places = list(_CHOSEN.finditer(old))
    place = next((p for p in places if p[1] in names(old)), places[0] if places else None)
    if not place or value.lower() == place[1].lower() or not re.match(r"[\w`]", value):
        return ""
    # What was once ruled out may be the new choice.
    rest = re.sub(rf",? (?:not|over|instead of) {re.escape(value)}\b", "", old[place.end(1) :])
    return old[: place.start(1)] + value + rest


def _with_number(old: str, value: str, number: re.Match[str], said: str) -> str:
    places = [place for place in _NUMBER.finditer(old) if place[0] != number[0]]
    if not places:
        return ""
    unit = _UNIT.match(value, number.end())
    mentioned = _NUMBER.findall(said)

    def fit(place: re.Match[str]) -> tuple[bool, bool, int]:
        theirs = _UNIT.match(old, place.end())
        same_unit = bool(unit and theirs and unit[1].rstrip("s") == theirs[1].rstrip("s"))
        return place[0] in mentioned, same_unit, -abs(len(place[0]) - len(number[0]))

    place = max(places, key=fit)
    theirs = _UNIT.match(old, place.end())
    if unit and theirs and all(_TIME_OR_SIZE.fullmatch(u[1]) for u in (unit, theirs)):
        return old[: place.start()] + value[number.start() : unit.end()] + old[theirs.end() :]
    if length(value) > 3 and overlap(old, value) < 0.3:
        return ""
    return old[: place.start()] + number[0] + old[place.end() :]


def _finding(exchange: Exchange, sentence: Sentence, text: str, kind: str, old: str) -> Finding:
    assert exchange.prompt
    return Finding(
        type=kind,
        title=headline(text),
        body=paragraph([text]),
        turn=exchange.prompt,
        quote=exchange.prompt.quote(sentence),
        importance=4,
        score=30,
        replaces=old,
    )

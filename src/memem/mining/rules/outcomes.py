"""How things stand after a piece of work, from the assistant's closing summary.

Most of a summary is a list of edits, which version control already holds. What is worth keeping
is the part that sets one way against another or gives a reason.
"""

import re
from collections.abc import Iterator

from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, is_chinese, length
from memem.mining.rules.wording import (
    claim,
    headline,
    is_substantial,
    names,
    overlap,
    paragraph,
    points_back,
    without_filler,
)

_WORTH_KEEPING = 3.5
_EDITS_PER_NOTE = 8
_MOST_NOTES = 3

_WEIGHTS = {
    Cue.CONTRAST: 2.0,
    Cue.CHOICE: 2.5,
    Cue.REASON: 1.0,
    Cue.PURPOSE: 1.5,
    Cue.NOW: 1.0,
    Cue.NECESSITY: 1.0,
    Cue.SURPRISE: 0.5,
    Cue.CHORE: -2.0,
    Cue.STATUS: -3.0,
    Cue.PRAISE: -0.5,
    Cue.SLIP: -2.0,
    Cue.MOMENT: -1.0,
}
_ASIDE_HEADING = re.compile(
    r"(?i)next step|benefit|\btest|usage|example|how to|option|verif|remaining|下一步|测试|用法"
)
_REPORTS_WORK = re.compile(r"(?i)\bi(?:'ve| have)? (?:\w+ly )?(?:\w+ed|chose|went|kept)\b|我?已")
_STEERS = re.compile(
    r"(?i)\b(?:we should|should we|(?:could|can) we|we don't need|changed my mind|by default"
    r"|default)\b|应该|默认"
)
_REQUEST = re.compile(
    r"(?i)\b(?:(?:can|could|would) (?:you|we)(?: please)?(?: help(?: me)?(?: to)?)?|please"
    r"|(?:do you think|i think|maybe) we (?:should|could)) "
)
_LABELLED = re.compile(r"(?P<label>[^:：]{2,60}?)(?:[:：] ?| [-–—] )(?P<rest>.{15,})")
_EDIT_VERB = re.compile(
    r"(?i)(?:\w+ed|made|kept|set|now|uses|no more|adding|using|removing|calling)\b|新增|添加|删除"
)


def outcomes(exchange: Exchange) -> Iterator[Finding]:
    closing = exchange.closing
    if not closing:
        return
    interrupted = exchange.previous and not exchange.previous.closing and exchange.previous.edits
    opening = closing.sentences[:3]
    if not (exchange.edits or interrupted or any(_REPORTS_WORK.match(s.text) for s in opening)):
        if not any(sentence.has(Cue.CHOICE) for sentence in opening):
            return
    steering = _steering(exchange)
    scored = [
        (_score(sentence, steering), index) for index, sentence in enumerate(closing.sentences[:80])
    ]
    kept: list[Finding] = []
    for score, index in sorted(scored, key=lambda pair: (-pair[0], pair[1])):
        if score < _WORTH_KEEPING or len(kept) > min(
            len(exchange.edits) // _EDITS_PER_NOTE, _MOST_NOTES - 1
        ):
            break
        if not any(overlap(closing.sentences[index].text, other.body) > 0.4 for other in kept):
            kept.append(_finding(closing, index, score, steering))
    yield from kept


def _steering(exchange: Exchange) -> Sentence | None:
    """The sentence in which the user asked for one design over another."""
    return next(
        (
            sentence
            for sentence in exchange.asked[:4]
            if (sentence.has(Cue.CONTRAST) or _STEERS.search(sentence.bare))
            and is_substantial(sentence.text, 6)
        ),
        None,
    )


def _score(sentence: Sentence, steering: Sentence | None) -> float:
    if length(sentence.text) < 6 or sentence.asks or _ASIDE_HEADING.search(sentence.heading):
        return 0
    if sentence.has(Cue.PLAN, Cue.HEDGE, Cue.ECHO, Cue.SUPPOSITION, Cue.UNSOLVED, Cue.DEFERRED):
        return 0
    words = claim(sentence.text)
    score = sum(_WEIGHTS.get(cue, 0) for cue in sentence.cues)
    if not sentence.has(Cue.CONTRAST) and re.search(r"\bfrom \S.{0,60} to \S|^Removed ", words):
        score += 1
    score += min(len(names(words)), 2) * 0.5
    if steering and (shared := overlap(words, steering.text)) >= 0.2:
        score += 1.5 + shared
    if points_back(words) or re.search(r"(?i)\byou|\btests?\b", sentence.bare):
        score -= 1
    return score - sentence.introduces * 0.5


def _finding(closing: Turn, index: int, score: float, steering: Sentence | None) -> Finding:
    sentence = closing.sentences[index]
    words = claim(sentence.text)
    items = closing.items_under(index)[:4] if sentence.introduces or sentence.depth else []
    if items and sentence.introduces:
        words = f"{words} {'; '.join(item.text.rstrip('.') for item in items)}"
    parent = _parent(closing, index)
    before = claim(closing.sentences[index - 1].text) if index and points_back(words) else ""
    asked = ""
    if steering and overlap(words, steering.text) >= 0.2:
        request = _REQUEST.sub("", without_filler(steering.text)).rstrip("?？")
        asked = ("需求：" if is_chinese(request) else "Asked for: ") + request
    title = before or _title(words, parent)
    after = [
        part.text
        for part in closing.sentences[index + 1 : index + 2]
        if part.line == sentence.line and not part.has(Cue.STATUS, Cue.PLAN) and not part.introduces
    ]
    subject = "" if asked or not sentence.depth else _subject(closing, sentence)
    return Finding(
        type="bugfix" if sentence.has(Cue.SOLVED) and sentence.has(Cue.FAILURE) else "decision",
        title=headline(title),
        body=paragraph([before, f"{parent}: {words}" if parent else words, *after, asked, subject]),
        turn=closing,
        quote=closing.quote(sentence, items[-1] if items else None),
        importance=3 if asked or sentence.has(Cue.REASON, Cue.PURPOSE) else 2,
        score=score,
    )


def _title(words: str, parent: str) -> str:
    labelled = _LABELLED.fullmatch(words)
    if labelled and not _EDIT_VERB.match(labelled["rest"]) and length(labelled["rest"]) >= 7:
        return labelled["rest"] if length(labelled["label"]) < 5 else words
    return f"{parent}: {words}" if parent and len(parent) + len(words) < 88 else words


def _parent(closing: Turn, index: int) -> str:
    """The short label of the item that this one is nested in."""
    if closing.sentences[index].depth < 2:
        return ""
    parent = next((s for s in reversed(closing.sentences[:index]) if s.depth == 1), None)
    return parent.text.rstrip(":：.") if parent and length(parent.text) <= 6 else ""


def _subject(closing: Turn, item: Sentence) -> str:
    """The summary's opening, which says what work a list item belongs to."""
    for sentence in closing.sentences[:4]:
        if (
            sentence is not item
            and _REPORTS_WORK.match(sentence.text)
            and length(sentence.text) > 6
        ):
            return "" if sentence.introduces else claim(sentence.text)
    return ""

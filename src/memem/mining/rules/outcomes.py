"""How things stand after a piece of work, from the assistant's closing summary.

Most of a summary is a list of edits, which version control already holds. What is worth keeping
sets one way against another, gives a reason, or says how the whole now behaves.
"""

import re
from collections.abc import Iterator

from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, length
from memem.mining.rules.wording import (
    claim,
    dangles,
    headline,
    names,
    overlap,
    paragraph,
    points_back,
    topic,
)

_WEIGHTS = {
    Cue.CHOICE: 3.0,
    Cue.CONTRAST: 2.0,
    Cue.PURPOSE: 1.5,
    Cue.REPLACEMENT: 1.5,
    Cue.NOW: 1.5,
    Cue.REASON: 1.0,
    Cue.SOLVED: 0.5,
    Cue.NECESSITY: 1.0,
    Cue.ARRANGEMENT: 1.0,
    Cue.SURPRISE: 0.5,
    Cue.PRAISE: -0.5,
    Cue.MOMENT: -1.0,
    Cue.SLIP: -2.0,
    Cue.STATUS: -3.0,
}
_ARGUED = (Cue.CHOICE, Cue.CONTRAST, Cue.PURPOSE, Cue.REPLACEMENT)
# The score that a sentence needs: less after more work, and more for a further note.
_AFTER_A_TWEAK, _AFTER_REAL_WORK, _FOR_ANOTHER_NOTE, _AS_SUPPORT = 3.0, 2.0, 3.0, 1.0
_EDITS_PER_NOTE, _A_LOT_OF_WORK = 3, 8
_MOST_NOTES = 4

_ASIDE_HEADING = re.compile(
    r"(?i)next step|benefit|\btest|usage|example|how to|option|verif|remaining|documentation"
    r"|下一步|测试|用法|使用"
)
_PLAIN_HEADING = re.compile(r"(?i)change|summary|file|what|complete|feature|result|修改|内容|总结")
_REPORTS_WORK = re.compile(
    r"(?i)i(?:'ve| have)? (?:\w+ly )?(?:\w+ed|chose|went|kept|set|made)\b|我?已"
)
_LABEL = re.compile(r"(?P<label>[^:：,]{2,60}?)(?:: |：| [-–—] )(?=.{15})")
_CHANGE = re.compile(r"(?i)(?:\w{2,}ed|made|kept|set|built|split|rewrote|chose|went)\b")
_ROUTINE = re.compile(r"(?i)(?:updated|improved|enhanced|created|implemented)\b|更新|优化")
_NO_SUBJECT = re.compile(r"(?i)(?:\w+ing|now|no|[a-z]+s(?! (?:now|are|were)\b))\b|新增|添加|删除")
_VERB = re.compile(
    r"(?i)\b(?:now|is|are|has|have|no longer|instead|(?:use|run|live|stay|return|take|get|load"
    r"|store|read|write|send|handle|default|share|keep|call|expire|retrie|check|serve)s?) \S"
    r"|^(?:the \S+|each \S+|every \S+|`[^`]+`) (?:\S+ )?[a-z]+s \S"
)
_DOCUMENT = re.compile(r"(?i)\.(?:md|rst|txt)$")
_DOCUMENT_OR_TEST = re.compile(rf"{_DOCUMENT.pattern}|(?:^|[/_.-])(?:tests?|spec)[/_.]")


def outcomes(exchange: Exchange) -> Iterator[Finding]:
    closing = exchange.closing
    if not closing or not has_worked(exchange):
        return
    side_files = _DOCUMENT if exchange.troubled or exchange.errors else _DOCUMENT_OR_TEST
    size = sum(not side_files.search(edit.message.text) for edit in exchange.work)
    size += bool(size) * (len(exchange.replies) >= 6)
    needed = _AFTER_REAL_WORK if size > 1 else _AFTER_A_TWEAK + bool(exchange.work and not size)
    needed -= (size >= _A_LOT_OF_WORK) * 0.5
    wanted = topic(" ".join(s.text for s in exchange.unanswered + exchange.asked[:6]))
    scores = {sentence: _score(sentence, wanted) for sentence in closing.sentences[:80]}
    kept: list[Finding] = []
    for sentence in sorted(scores, key=lambda sentence: -scores[sentence]):
        plenty_of_work = len(kept) <= size // _EDITS_PER_NOTE
        if scores[sentence] < (needed if plenty_of_work else max(needed, _FOR_ANOTHER_NOTE)):
            break
        if len(kept) > min(size, _MOST_NOTES - 1):
            break
        if not (exchange.work or sentence.has(*_ARGUED)):
            continue
        is_new = all(overlap(sentence.text, f"{f.title} {f.body}") < 0.5 for f in kept)
        if is_new and (title := statement(closing, sentence)):
            kept.append(_finding(closing, sentence, title, scores))
    yield from kept


def only_tests_and_documents(exchange: Exchange) -> bool:
    return bool(exchange.edits) and all(
        _DOCUMENT_OR_TEST.search(edit.message.text) for edit in exchange.work
    )


def has_worked(exchange: Exchange) -> bool:
    """Whether anything was changed. Not every change shows as an edit: some are commands."""
    opening = exchange.closing.sentences[:3] if exchange.closing else []
    return bool(exchange.work) or any(
        sentence.has(Cue.CHOICE) or _REPORTS_WORK.match(sentence.text) for sentence in opening
    )


def _score(sentence: Sentence, wanted: frozenset[str]) -> float:
    if length(sentence.text) < 6 or sentence.asks or _ASIDE_HEADING.search(sentence.heading):
        return 0
    if sentence.has(Cue.PLAN, Cue.HEDGE, Cue.ECHO, Cue.UNSOLVED, Cue.DEFERRED, Cue.CONCESSION):
        return 0
    if sentence.has(Cue.SUPPOSITION) and not sentence.has(Cue.REASON, Cue.CHOICE):
        return 0
    words = claim(sentence.text)
    score = sum(_WEIGHTS.get(cue, 0) for cue in sentence.cues)
    if sentence.has(Cue.CHORE, Cue.COSMETIC):
        # They matter where they are the subject, and little in a trailing clause.
        score -= 2 if Sentence(" ".join(words.split()[:8])).has(Cue.CHORE, Cue.COSMETIC) else 0
    if not sentence.has(Cue.CONTRAST, Cue.REPLACEMENT):
        score += bool(re.search(r"\bfrom \S.{0,60} to \S|^Removed .*, added ", words))
    score += min(len(names(words)), 2) * 0.5 + (len(topic(words) & wanted) >= 2) * 0.5
    if points_back(words) or re.search(
        r"(?i)\byou|\btests?\b|\b(?:also|still) works", sentence.bare
    ):
        score -= 1
    if _ROUTINE.match(words) and not sentence.has(*_ARGUED):
        score -= 1
    if len(topic(words) - wanted) <= 1:
        score -= 2  # it only says that the order was carried out
    return score - sentence.introduces * 0.5


def statement(closing: Turn, sentence: Sentence) -> str:
    """The part that makes a statement by itself. A label or a list of nouns makes none."""
    words = claim(sentence.text)
    if points_back(words):
        index = closing.sentences.index(sentence)
        words = claim(closing.sentences[index - 1].text) if index else ""
    label = _LABEL.match(words)
    rest = words[label.end() :] if label else words
    if label and _is_statement(rest) and length(rest) >= 7 and not _NO_SUBJECT.match(rest):
        keeps_label = _CHANGE.match(rest) and _is_statement(label["label"], 1)
        return words if keeps_label else rest
    if label and rest.startswith("Now ") and length(label["label"]) == 1 and not names(label[0]):
        # "Trigger: Now runs on all pushes" has its subject in the heading.
        return (
            ""
            if _PLAIN_HEADING.search(sentence.heading or "what")
            else f"{sentence.heading}: {rest}"
        )
    has_subject = label or not _NO_SUBJECT.match(words)
    return words if has_subject and _is_statement(words) else ""


def _is_statement(words: str, terms: int = 4) -> bool:
    has_verb = not words.isascii() or _CHANGE.match(words) or _VERB.search(words)
    return bool(has_verb) and len(topic(words)) >= terms and not dangles(words)


def _finding(
    closing: Turn, sentence: Sentence, title: str, scores: dict[Sentence, float]
) -> Finding:
    index = closing.sentences.index(sentence)
    words = _in_full(closing, sentence)
    before = claim(closing.sentences[index - 1].text) if points_back(words) else ""
    support = [_in_full(closing, other) for other in _support(closing, sentence, scores)]
    argued = sentence.has(Cue.REASON, Cue.PURPOSE, Cue.CHOICE)
    kind = "decision" if argued or sentence.has(Cue.CONTRAST, Cue.REPLACEMENT) else "fact"
    return Finding(
        type="bugfix" if re.match(r"(?i)fixed\b|已?修复", words) else kind,
        title=headline(title),
        body=paragraph([before, words, *support]),
        turn=closing,
        quote=closing.quote(sentence),
        importance=3 if argued else 2,
        score=scores[sentence],
    )


def _in_full(closing: Turn, sentence: Sentence) -> str:
    items = closing.items_under(closing.sentences.index(sentence)) if sentence.introduces else []
    listed = "; ".join(item.text.rstrip(".") for item in items[:5])
    return f"{claim(sentence.text)} {listed}".rstrip()


def _support(closing: Turn, lead: Sentence, scores: dict[Sentence, float]) -> list[Sentence]:
    """The two best sentences on the same matter that add something to it."""
    related = []
    for other, score in scores.items():
        shared = overlap(other.text, lead.text)
        continues = other.line == lead.line and other.start > lead.start
        listed = lead.introduces and other.depth > lead.depth
        if other is lead or shared > 0.7 or listed or other.introduces:
            continue
        if points_back(other.text) and not continues:
            continue
        beside = other.depth == lead.depth > 0 and abs(other.line - lead.line) <= 2
        near = continues or shared >= (0.1 if beside else 0.25)
        if near and score > 0 and score + continues + shared >= _AS_SUPPORT:
            related.append((score + 3 * shared + 3 * continues, other))
    return [other for _, other in sorted(related, key=lambda pair: -pair[0])[:2]]

"""How things stand after a piece of work, from the request and the assistant's closing summary.

Most of a summary is a list of edits, which version control already holds. What is worth keeping
sets one way against another, gives a reason, or says how the whole now behaves.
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
    says_all,
    topic,
    without_filler,
)

_WEIGHTS = {
    Cue.CONTRAST: 2.0,
    Cue.CHOICE: 2.5,
    Cue.PURPOSE: 1.5,
    Cue.REASON: 1.0,
    Cue.NOW: 1.0,
    Cue.NECESSITY: 1.0,
    Cue.ARRANGEMENT: 1.0,
    Cue.SURPRISE: 0.5,
    Cue.PRAISE: -0.5,
    Cue.MOMENT: -1.0,
    Cue.CHORE: -2.0,
    Cue.SLIP: -2.0,
    Cue.STATUS: -3.0,
}
# The score that a sentence needs: less after more work, and more for a second note.
_AFTER_A_TWEAK, _AFTER_REAL_WORK, _FOR_ANOTHER_NOTE, _AS_SUPPORT = 3.0, 2.0, 3.0, 1.0
_EDITS_PER_NOTE = 8
_MOST_NOTES = 3

_ASIDE_HEADING = re.compile(
    r"(?i)next step|benefit|\btest|usage|example|how to|option|verif|remaining|下一步|测试|用法"
)
_REPORTS_WORK = re.compile(
    r"(?i)i(?:'ve| have)? (?:\w+ly )?(?:\w+ed|chose|went|kept|set|made)\b|我?已"
)
_STEERS = re.compile(
    r"(?i)\b(?:we should|should we|we could|(?:could|can) we|changed my mind|default)\b|应该|默认"
)
_REQUEST = re.compile(
    r"(?i)\b(?:(?:can|could|would) (?:you|we)(?: please)?(?: help(?: me)?(?: to)?)?|please"
    r"|(?:do you think|i think|maybe) we (?:should|could)) "
)
_LABELLED = re.compile(r"(?P<label>[^:：]{2,60}?)(?:[:：] ?| [-–—] )(?P<rest>.{15,})")
_NO_SUBJECT = re.compile(r"(?i)(?:\w+ed|\w+ing|made|kept|set|now|no|[a-z]+s)\b|新增|添加|删除")
_SIDE_FILE = re.compile(r"(?i)\.(?:md|rst|txt)$|(?:^|[/_.-])(?:tests?|spec)[/_.]")


def outcomes(exchange: Exchange) -> Iterator[Finding]:
    steering = _steering(exchange)
    kept = list(_from_summary(exchange, exchange.closing, steering)) if exchange.closing else []
    yield from kept
    if steering and exchange.edits and all(overlap(steering.text, f.body) < 0.4 for f in kept):
        yield from _from_request(exchange, steering)


def _from_summary(exchange: Exchange, closing: Turn, steering: Sentence | None) -> list[Finding]:
    opening = closing.sentences[:3]
    chose = any(sentence.has(Cue.CHOICE) for sentence in opening)
    if not (exchange.work or chose or any(_REPORTS_WORK.match(s.text) for s in opening)):
        return []
    size = sum(not _SIDE_FILE.search(edit.message.text) for edit in exchange.work)
    needed = _AFTER_REAL_WORK if size > 1 else _AFTER_A_TWEAK + bool(exchange.work and not size)
    scores = {sentence: _score(sentence, steering) for sentence in closing.sentences[:80]}
    kept: list[Finding] = []
    for sentence in sorted(scores, key=lambda sentence: -scores[sentence]):
        plenty_of_work = len(kept) <= size // _EDITS_PER_NOTE
        if scores[sentence] < (needed if plenty_of_work else max(needed, _FOR_ANOTHER_NOTE)):
            break
        if len(kept) == _MOST_NOTES:
            break
        if all(overlap(sentence.text, f"{other.title} {other.body}") < 0.4 for other in kept):
            kept.append(_finding(closing, sentence, scores, steering))
    return kept


def _steering(exchange: Exchange) -> Sentence | None:
    """The sentence in which the user asked for one design over another."""
    for sentence in exchange.asked[:4]:
        steers = sentence.has(Cue.CONTRAST) or _STEERS.search(sentence.bare)
        if steers and is_substantial(sentence.text, 6) and not sentence.has(Cue.CHORE, Cue.MOMENT):
            return sentence
    return None


def _request(sentence: Sentence) -> str:
    return _REQUEST.sub("", without_filler(sentence.text)).rstrip("?？ ")


def _from_request(exchange: Exchange, steering: Sentence) -> Iterator[Finding]:
    """A design that the user asked for and got, in their own words."""
    assert exchange.prompt
    request = _request(steering)
    asked_at = _REQUEST.search(steering.text)
    title = _request(Sentence(steering.text[asked_at.start() :])) if asked_at else request
    reasons = [
        sentence.text
        for sentence in exchange.asked
        if sentence.line == steering.line and sentence.start > steering.start and not sentence.asks
    ]
    if len(topic(title)) >= 4 and not re.search(r"(?i)\b(?:would|should) (?:this|it)\b", request):
        yield Finding(
            type="decision",
            title=headline(_plainest(title.split(": ", 1)[-1], title)),
            body=paragraph([request, *reasons[:1]]),
            turn=exchange.prompt,
            quote=exchange.prompt.quote(steering),
        )


def _plainest(part: str, whole: str) -> str:
    return part if length(part) >= 8 else whole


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
        score += 1 + shared
    if points_back(words) or re.search(r"(?i)\byou|\btests?\b|\bwill\b", sentence.bare):
        score -= 1
    return score - sentence.introduces * 0.5


def _finding(
    closing: Turn, sentence: Sentence, scores: dict[Sentence, float], steering: Sentence | None
) -> Finding:
    index = closing.sentences.index(sentence)
    words = _in_full(closing, sentence)
    before = claim(closing.sentences[index - 1].text) if index and points_back(words) else ""
    title = headline(before or _title(words, _parent(closing, index)))
    asked = ""
    if steering and overlap(words, steering.text) >= 0.2:
        asked = ("需求：" if is_chinese(steering.text) else "Asked for: ") + _request(steering)
    support = [_in_full(closing, other) for other in _support(closing, sentence, scores)]
    rest = [part for part in (*support, asked, _subject(closing, sentence)) if part]
    # The title is not said twice where there is enough else to say.
    told = "" if len(rest) > 1 and says_all(title, words) else words
    reasoned = sentence.has(Cue.CONTRAST, Cue.CHOICE, Cue.PURPOSE, Cue.REASON) or asked
    fixed = sentence.has(Cue.SOLVED) and sentence.has(Cue.FAILURE)
    return Finding(
        type="bugfix" if fixed else "decision" if reasoned else "fact",
        title=title,
        body=paragraph([before, told, *rest]),
        turn=closing,
        quote=closing.quote(sentence),
        importance=3 if asked or sentence.has(Cue.REASON, Cue.PURPOSE, Cue.CHOICE) else 2,
        score=scores[sentence],
    )


def _in_full(closing: Turn, sentence: Sentence) -> str:
    items = closing.items_under(closing.sentences.index(sentence)) if sentence.introduces else []
    listed = "; ".join(item.text.rstrip(".") for item in items[:5])
    return f"{claim(sentence.text)} {listed}".rstrip()


def _support(closing: Turn, lead: Sentence, scores: dict[Sentence, float]) -> list[Sentence]:
    """The two best sentences on the same matter that add something to it."""
    section = _parent(closing, closing.sentences.index(lead))
    related = []
    for index, (other, score) in enumerate(scores.items()):
        shared = overlap(other.text, lead.text)
        continues = other.line == lead.line and other.start > lead.start
        beside = other.heading == lead.heading and _parent(closing, index) == section
        listed = lead.introduces and other.depth > lead.depth
        if other is lead or shared > 0.7 or listed or other.introduces:
            continue
        if points_back(other.text) and not continues:
            continue
        near = continues or shared >= 0.25 or (beside and (section or lead.heading))
        if near and score + continues >= _AS_SUPPORT:
            related.append((score + shared + 3 * continues, other))
    return [other for _, other in sorted(related, key=lambda pair: -pair[0])[:2]]


def _title(words: str, parent: str) -> str:
    labelled = _LABELLED.fullmatch(words)
    if labelled and length(labelled["rest"]) >= 7 and not _NO_SUBJECT.match(labelled["rest"]):
        return labelled["rest"] if length(labelled["label"]) < 4 else words
    return f"{parent}: {words}" if parent and len(parent) + len(words) < 88 else words


def _parent(closing: Turn, index: int) -> str:
    """The label of the item that this one is nested in."""
    if closing.sentences[index].depth < 2:
        return ""
    parent = next((s for s in reversed(closing.sentences[:index]) if s.depth == 1), None)
    return parent.text.rstrip(":：.") if parent else ""


def _subject(closing: Turn, item: Sentence) -> str:
    """The summary's opening, which says what work a list item belongs to."""
    for sentence in closing.sentences[:4] if item.depth else []:
        if _REPORTS_WORK.match(sentence.text) and length(sentence.text) > 7:
            finished = sentence.introduces or re.search(r"(?i)\bcompleted\b", sentence.text)
            return "" if finished else claim(sentence.text)
    return ""

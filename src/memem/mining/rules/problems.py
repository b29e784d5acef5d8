"""Problems that an exchange leaves open, and the reports that close them."""

import re
from collections.abc import Iterator

from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, length
from memem.mining.rules.wording import (
    claim,
    headline,
    is_substantial,
    overlap,
    paragraph,
    points_back,
    topic,
)

_LABEL = re.compile(
    r"(?i)(?:(?:one |an? )?(?:known|open|remaining) \w+(?: is that |: )|(?:已知|遗留)问题[：:]"
    r"|one thing [^:]{3,30}: |todo[^:]{0,15}: ) ?"
)
_MYSTERY = re.compile(r"(?i)^(?:i|we) [\w' ]{5,25} (?:figure out|know|find out) why ")
_BOILERPLATE = "doesn't does not work working fails failing broken unresolved unsolved known open"
_SUBJECTLESS = re.compile(r"(?i)(?:still|same|i|we)\b|还是|仍然|依然|原因|我")


def problems(exchange: Exchange) -> Iterator[Finding]:
    for turn in filter(None, (exchange.prompt, exchange.closing)):
        for index, sentence in enumerate(turn.sentences):
            if not sentence.has(Cue.UNSOLVED, Cue.DEFERRED) or sentence.has(Cue.ECHO):
                continue
            if re.match(r"(?i)(?:if|no|is|does|are|why)\b|如果|没有", claim(sentence.text)):
                continue
            # A complaint that the assistant went to work on is not known to be open.
            worked_on = exchange.edits or exchange.closing
            if turn is exchange.prompt and worked_on and not sentence.has(Cue.DEFERRED):
                continue
            if found := _problem(turn, index):
                yield found
                break


def _problem(turn: Turn, index: int) -> Finding | None:
    sentence = turn.sentences[index]
    words = _LABEL.sub("", _MYSTERY.sub("", claim(sentence.text))).rstrip("?？")
    items = turn.items_under(index) if sentence.introduces else []
    parts = [item.text for item in items[:3]] or [words]
    if not items and (points_back(words) or _SUBJECTLESS.match(words)) and index:
        before = turn.sentences[index - 1]
        if before.has(Cue.FAILURE) or (before.line == sentence.line and length(before.text) > 5):
            parts.insert(0, claim(before.text))
    if points_back(parts[0]) or len(topic(parts[0]) - topic(_BOILERPLATE)) < 2:
        return None
    if parts[0].lower().startswith("still"):
        return None
    parts += [
        part.text
        for part in turn.sentences[index + 1 : index + 2]
        if part.line == sentence.line and part.has(Cue.HEDGE, Cue.REASON, Cue.DEFERRED)
    ]
    return Finding(
        type="problem",
        title=headline(parts[0]),
        body=paragraph(parts),
        turn=turn,
        quote=turn.quote(sentence, items[-1] if items else None),
        score=15,
    )


def reopened(exchange: Exchange, diagnosis: Finding) -> Finding | None:
    """The trouble that `diagnosis` was to explain, where the fix failed and no other was made."""
    if not (exchange.prompt and diagnosis.symptom) or (exchange.edits and exchange.closing):
        return None
    return Finding(
        type="problem",
        title=headline(diagnosis.symptom),
        body=paragraph([diagnosis.symptom, exchange.asked[0].text]),
        turn=exchange.prompt,
        quote=exchange.prompt.quote(exchange.asked[0]),
        refutable=True,
    )


def report_of_fix(exchange: Exchange, problem: Finding) -> Finding | None:
    """The sentence in which either side says that `problem` is gone."""
    follows = exchange.previous and problem.turn in (
        exchange.previous.prompt,
        exchange.previous.closing,
    )
    for turn in filter(None, (exchange.prompt, exchange.closing)):
        for sentence in turn.sentences if turn.position > problem.turn.position else []:
            if not _reports_success(sentence):
                continue
            words = claim(sentence.text)
            named = shares_subject(words, problem)
            if named or (follows and re.search(r"(?i)\b(?:it|that|this)\b|^\W*\w{2,5}\W*$", words)):
                title = words if named and is_substantial(words) else f"Fixed: {problem.title}"
                return Finding(
                    type="bugfix",
                    title=headline(title),
                    body=paragraph([title, words]),
                    turn=turn,
                    quote=turn.quote(sentence),
                )
    return None


def shares_subject(text: str, problem: Finding) -> bool:
    shared = (topic(text) & topic(problem.title)) - topic(_BOILERPLATE)
    return len(shared) >= 2 and overlap(text, problem.title) >= 0.4


def _reports_success(sentence: Sentence) -> bool:
    doubtful = (Cue.UNSOLVED, Cue.DEFERRED, Cue.HEDGE, Cue.SUPPOSITION, Cue.PLAN)
    negated = re.search(
        r"(?i)(?:not|n't|be|get|until) (?:\w+ )?(?:fixed|solved|resolved)", sentence.bare
    )
    return sentence.has(Cue.SOLVED) and not (sentence.has(*doubtful) or sentence.asks or negated)

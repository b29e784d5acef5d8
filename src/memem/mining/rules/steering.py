"""A design that the user asked for in the place of another, and got.

People say "could we reuse that instead?". The assistant then says the same with the nouns put in,
so its wording is often the better title.
"""

import re
from collections.abc import Iterator

from memem.mining.claims import Label
from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange
from memem.mining.rules.finding import Finding
from memem.mining.rules.outcomes import has_worked, only_tests_and_documents, statement
from memem.mining.rules.prose import Sentence, length
from memem.mining.rules.wording import (
    COURTESY,
    TITLE_LIMIT,
    claim,
    dangles,
    headline,
    intention,
    labelled,
    names,
    paragraph,
    points_back,
    topic,
    without_courtesy,
)

_NOT_A_STATEMENT = (Cue.HEDGE, Cue.STATUS, Cue.ECHO, Cue.CONCESSION, Cue.CHORE, Cue.SUPPOSITION)


def steered(exchange: Exchange) -> Iterator[Finding]:
    request = _request(exchange)
    if not (exchange.prompt and request and has_worked(exchange)) or only_tests_and_documents(
        exchange
    ):
        return
    asked = without_courtesy(request.text)
    reasons = [s for s in exchange.asked if s.line == request.line and s.start > request.start]
    reason = next((s.text for s in reasons[:1] if not (s.asks or s.introduces)), "")
    restated = _restatements(exchange, topic(f"{asked} {reason}"))
    own = _own_words(request, asked)
    title = own or next((words for words in restated if not dangles(words)), "")
    if not title:
        return
    parts = [title]
    for words in restated:
        if len(parts) < 2 and len(topic(words) - topic(" ".join(parts))) >= 3:
            parts.append(words)
    if not own and len(topic(asked) - topic(title)) >= 2:
        parts.append(labelled(Label.REQUEST, asked))
    yield Finding(
        type="decision",
        title=headline(title),
        body=paragraph([*parts, reason]),
        turn=exchange.prompt,
        quote=exchange.prompt.quote(request),
        score=9,
    )


def _request(exchange: Exchange) -> Sentence | None:
    sentences = [
        sentence
        for sentence in exchange.asked[:4]
        if length(sentence.text) >= 6
        and not sentence.has(Cue.CHORE, Cue.COSMETIC, Cue.MOMENT, Cue.FAILURE, Cue.DOUBT)
    ]
    steers = [sentence for sentence in sentences if sentence.has(Cue.CONTRAST, Cue.STEER)]
    granted = sentences if exchange.conceded and not exchange.troubled else []
    return next(iter(steers + granted), None)


def _own_words(request: Sentence, asked: str) -> str:
    """The request, where it is an order that can be understood alone."""
    courtesy = COURTESY.search(request.text)
    if request.asks and not courtesy:
        return ""
    words = without_courtesy(request.text[courtesy.start() :]) if courtesy else asked
    if length(detail := words.partition(": ")[2]) >= 8:
        words = detail
    personal = re.search(r"(?i)\b(?:i|we|you)\b|[我你]", words)
    is_clear = len(words) <= TITLE_LIMIT + 10 and len(topic(words)) >= 4 and not dangles(words)
    return words if is_clear and not personal else ""


def _restatements(exchange: Exchange, wanted: frozenset[str]) -> list[str]:
    """What the assistant said that it would do or had done about it, the most telling first."""
    scores: dict[str, float] = {}
    for reply in filter(None, (*exchange.replies[:2], exchange.closing)):
        for sentence in reply.sentences[:40]:
            if sentence.asks or sentence.has(*_NOT_A_STATEMENT):
                continue
            words = intention(sentence.text) or claim(sentence.text) * (not sentence.has(Cue.PLAN))
            if sentence.depth and words:
                words = statement(reply, sentence) or words
            shared = topic(words) & wanted
            contrasts = sentence.has(Cue.CONTRAST, Cue.REPLACEMENT)
            if len(shared) + contrasts < 2 or not shared or length(words) < 6:
                continue
            aside = sentence.depth or sentence.has(Cue.PRAISE) or points_back(words)
            if re.search(r"(?i)\b(?:i|my|you)\b", words) or (aside and not contrasts):
                continue
            score = min(len(shared), 4) / 2 + min(len(names(words)), 2) + 2 * contrasts
            scores[words] = score + sentence.has(Cue.PURPOSE, Cue.REASON)
    return sorted(scores, key=lambda words: -scores[words])

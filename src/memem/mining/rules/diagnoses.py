"""What the assistant finds out while it works: the cause of a bug, or how a tool really behaves."""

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
)

# "The issue is in the parser" says where to look, and "the link is not appearing" what is wrong.
_NO_CAUSE_YET = re.compile(
    r"(?i)\b(?:issue|problem|bug) is (?:in|with|somewhere|related)\b[^-—:,]*$"
    r"|\b(?:issue|problem) is (?:that )?(?:we can see|there are too many)"
)
_ABOUT_A_TEST = re.compile(
    r"(?i)(?:the|this|that|our) (?:new )?(?:tests?|assertion|mock) (?:is|was) "
)
_INTENT = re.compile(
    r"(?i)(?:now,? )?(?:let me|let's|i'll|i will|(?:i|we) (?:also |just )?(?:need|have) to"
    r"|i should) (?:also |just |completely )?(?:fix (?:this|it|that) by )?|(?:让我|我来|我会|我将)"
)
_LOOKS_ON = re.compile(
    r"(?i)(?:check|look|see|debug|verify|examine|read|investigate|search|find|test|try|run|think"
    r"|trace|understand|confirm)\b|(?:fix|update|simplify|add) (?:this|that|it|the \w+(?: \w+)?)\W*$"
    r"|create a (?:plan|better)|simplify\W*$|看|检查|确认|排查"
)
_DONE = re.compile(
    r"(?i)(?:i(?:'ve| have)? (?:\w+ly |also )?)?(?:fixed|changed|added|switched|moved|replaced|set"
    r"|removed|wrapped|updated|made|raised|pinned|disabled)\b|(?:the )?(?:fix|solution|workaround)\b"
    r"|我?已|修复|解决|改[成为用]"
)
_CONCEDES = re.compile(r"(?i)you(?:'re| are) (?:\w+ly )?right|good catch|你说得对")
_ACTION = re.compile(r"(?i)(?:\w+ed|now|the \w+ now)\b(?! by)")


def diagnoses(exchange: Exchange) -> Iterator[Finding]:
    for reply in exchange.replies:
        taken = -1
        for index, sentence in enumerate(reply.sentences):
            if index <= taken or length(sentence.text) < 5 or not _asserts(sentence):
                continue
            if _gives_cause(exchange, reply, index):
                kind = "bugfix"
            elif _reveals(exchange, reply, index):
                kind = "fact"
            else:
                continue
            if found := _findings(exchange, reply, index, kind):
                yield from found
                taken = index + len(_elaboration(reply, index))


def _asserts(sentence: Sentence) -> bool:
    if sentence.has(Cue.HEDGE, Cue.ECHO) or sentence.asks:
        return False
    words = Sentence(claim(sentence.bare)) if sentence.has(Cue.SLIP) else sentence
    return not words.has(Cue.PLAN, Cue.SLIP, Cue.SUPPOSITION) or sentence.has(Cue.RETRACTION)


def _gives_cause(exchange: Exchange, reply: Turn, index: int) -> bool:
    sentence = reply.sentences[index]
    if _NO_CAUSE_YET.search(sentence.bare):
        return False
    explained = sentence.has(Cue.FAILURE) and re.search(r"because|due to|因为|由于", sentence.bare)
    if not (explained or sentence.has(Cue.DIAGNOSIS, Cue.EUREKA) or _is_announced(reply, index)):
        return False
    if reply is exchange.closing:
        troubled = exchange.errors or any(s.has(Cue.FAILURE, Cue.DOUBT) for s in exchange.asked)
        named = re.search(r"(?i)\bcause|culprit|\bbug\b|根因|原因", sentence.bare)
        return bool(troubled or exchange.edits or named or sentence.has(Cue.FAILURE, Cue.EUREKA))
    own_test = _ABOUT_A_TEST.match(claim(sentence.text)) and any(
        "test" in edit.message.text and edit.position < reply.position for edit in exchange.work
    )
    return not own_test and not (sentence.has(Cue.CHORE) and not sentence.has(Cue.SURPRISE))


def _is_announced(reply: Turn, index: int) -> bool:
    """After "I see the issue." or under the heading "Root cause" comes the cause."""
    sentence = reply.sentences[index]
    before = reply.sentences[index - 1] if index else None
    if before and before.has(Cue.EUREKA, Cue.DIAGNOSIS) and length(before.text) <= 6:
        return True
    opens_section = not before or before.heading != sentence.heading
    return opens_section and bool(
        re.fullmatch(r"(?i)(?:the )?(?:root )?cause\W*|根因|(?:根本)?原因", sentence.heading)
    )


def _reveals(exchange: Exchange, reply: Turn, index: int) -> bool:
    """A named thing behaves in a way that nobody expected."""
    sentence = reply.sentences[index]
    if sentence.depth or sentence.introduces or sentence.has(Cue.STATUS, Cue.CHORE, Cue.NOW):
        return False
    if not sentence.has(Cue.SURPRISE, Cue.BEHAVIOUR):
        return False
    words = claim(sentence.text)
    if points_back(words) or _ACTION.match(words) or re.match(r"(?i)(?:i|you|we|if|no)\b", words):
        return False
    conceded = any(_CONCEDES.match(s.text) for s in reply.sentences[max(index - 1, 0) : index + 1])
    met = any(0 < reply.position - turn.position <= 2 for turn in exchange.errors)
    repairs = any(
        s.has(Cue.PLAN) and s.has(Cue.FIX) for s in reply.sentences[index + 1 : index + 3]
    )
    signs = (
        sentence.has(Cue.SURPRISE),
        sentence.has(Cue.BEHAVIOUR),
        sentence.has(Cue.REASON, Cue.NECESSITY),
        conceded or (met and repairs),
    )
    if sum(signs) < 2:
        return False
    named = names(words if re.match(r"(?:The|An?|Only|All|Most) ", words) else f"a {words}")
    troubled = any(s.has(Cue.FAILURE, Cue.UNSOLVED) for s in exchange.asked)
    # An answer to a general question is knowledge that the assistant will have next time too.
    at_work = exchange.errors or troubled or (exchange.edits and reply is not exchange.closing)
    return bool((named and at_work) or (conceded and (exchange.edits or sum(signs) > 2)))


def _elaboration(reply: Turn, index: int) -> list[Sentence]:
    """The sentences that go on explaining the one at `index`."""
    lead = reply.sentences[index]
    if lead.introduces:
        return reply.items_under(index)
    found = []
    for sentence in reply.sentences[index + 1 : index + 3]:
        if sentence.line != lead.line or sentence.asks or sentence.has(Cue.PLAN, Cue.STATUS):
            break
        if sentence.has(Cue.HEDGE, Cue.RETRACTION) or _INTENT.match(sentence.text):
            break
        found.append(sentence)
    if found and found[-1].introduces:
        found += reply.items_under(index + len(found))
    return found


def _findings(exchange: Exchange, reply: Turn, index: int, kind: str) -> list[Finding]:
    sentence, more = reply.sentences[index], _elaboration(reply, index)
    words = claim(sentence.text)
    if sentence.introduces and re.search(r"because:|原因[^：]{0,4}：", words) and more:
        # Each item is a cause of its own.
        return [
            _finding(reply, item, [item], [item.text], item.text, kind)
            for item in more[:3]
            if is_substantial(item.text, 6)
        ]
    if (sentence.has(Cue.EUREKA) and words == sentence.text) or length(words) < 4:
        return []
    before = reply.sentences[index - 1] if index else None
    context = ""
    if points_back(words) and before and is_substantial(before.text, 6):
        context = claim(before.text)
    if any(
        re.match(r"(?i)(?:that|this|which)(?:'s| is) (?:fine|ok|expected)", s.text) for s in more
    ):
        return []
    told = [claim(part.text) for part in more if not part.has(Cue.SLIP)]
    fix = "" if any(_DONE.match(part.text) for part in more) else _fix(exchange, reply, index)
    said = " ".join([words, *told, fix])
    if not is_substantial(said, 6) or not (
        names(said) or length(said) > 12 or reply is exchange.closing
    ):
        return []
    parts = [context, words, *told[: 2 if fix else 4], fix, _symptom(exchange, kind, words)]
    return [_finding(reply, sentence, more, parts, context or words, kind)]


def _finding(
    reply: Turn, lead: Sentence, more: list[Sentence], parts: list[str], title: str, kind: str
) -> Finding:
    return Finding(
        type=kind,
        title=headline(title),
        body=paragraph(parts),
        turn=reply,
        quote=reply.quote(lead, more[-1] if more else None),
        importance=3 if kind == "bugfix" else 2,
        score=8 if kind == "bugfix" else 6,
        retracts=any(s.has(Cue.RETRACTION) for s in reply.sentences if s.start <= lead.start),
    )


def _fix(exchange: Exchange, reply: Turn, index: int) -> str:
    """What was done about it: reported as done, or announced just before the next edit."""
    cause = reply.sentences[index]
    edit_at = next((e.position for e in exchange.edits if e.position > reply.position), None)
    later = [turn for turn in exchange.replies if turn.position > reply.position][:3]
    before_edit = [turn for turn in later if edit_at and turn.position < edit_at]
    intended = ""
    for sentence in reply.sentences[index + 1 : index + 7]:
        if _reports_fix(sentence, cause):
            return claim(sentence.text)
        intended = intended or _intention(sentence)
    for turn in before_edit if len(before_edit) == 1 else []:
        intended = next(filter(None, map(_intention, reversed(turn.sentences))), intended)
    if intended:
        return ("修复：" if is_chinese(cause.text) else "Fix: ") + intended
    for turn in later[len(before_edit) :][:1]:
        for sentence in turn.sentences[:4]:
            if _reports_fix(sentence, cause) and is_substantial(sentence.text, 5):
                return claim(sentence.text)
    return ""


def _reports_fix(sentence: Sentence, cause: Sentence) -> bool:
    if sentence.asks or sentence.has(Cue.HEDGE) or sentence.introduces:
        return False
    if re.match(r"(?i)(?:the )?(?:fix|solution)|修复|解决", sentence.heading):
        return True
    related = not sentence.depth or overlap(sentence.text, cause.text) >= 0.25
    return bool(related and _DONE.match(sentence.text))


def _intention(sentence: Sentence) -> str:
    intent = None if sentence.has(Cue.HEDGE) else _INTENT.match(sentence.text)
    action = sentence.text[intent.end() :] if intent else ""
    return "" if _LOOKS_ON.match(action) or length(action) < 4 else action


def _symptom(exchange: Exchange, kind: str, cause: str) -> str:
    """The user's complaint, which is how the bug will be recognised next time."""
    for sentence in exchange.asked[:3] if kind == "bugfix" else []:
        words = claim(sentence.text)
        if sentence.has(Cue.FAILURE) and 4 <= length(words) <= 25 and not points_back(words):
            if len(exchange.replies) <= 4 or overlap(words, cause) >= 0.25:
                return ("现象：" if is_chinese(words) else "Reported as: ") + words
    return ""

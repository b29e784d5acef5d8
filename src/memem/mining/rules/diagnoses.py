"""What the assistant finds out while it works: the cause of a bug, or how a tool really behaves."""

import re
from collections.abc import Iterator

from memem.mining.claims import Label
from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn, any_between
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, is_chinese, length
from memem.mining.rules.remedies import remedy, reports_fix
from memem.mining.rules.wording import (
    claim,
    dangles,
    headline,
    intention,
    is_substantial,
    labelled,
    names,
    occasion,
    overlap,
    paragraph,
    points_back,
    topic,
)

# "The issue is in the parser" says where to look, and "the link is not appearing" what is wrong.
_NO_CAUSE_YET = re.compile(
    r"(?i)\b(?:issue|problem|bug) is (?:in|with|somewhere|related)\b[^-—:,]*$"
    r"|\b(?:issue|problem) is (?:that )?(?:we can see|there are too many)|问题出在[^，：]*$"
)
_ABOUT_A_TEST = re.compile(r"(?i)(?:the|this|that|our) (?:\w+ )?(?:tests?|assertion|mock)\b|测试")
_CAUSE_HEADING = re.compile(
    r"(?i)(?:the )?(?:(?:root )?cause|problem|issue|bug|diagnosis|what (?:was|went) wrong"
    r"|why it (?:failed|broke|happened))\W*|.{0,3}(?:根因|原因|根源)(?:分析)?|问题(?:分析|所在)?"
)
_FINDINGS = re.compile(r"(?i)\b(?:findings?|gotchas?|caveats?|what i found)\b|发现|注意事项")
_NOT_A_SUBJECT = re.compile(
    r"(?i)(?:\w+ed|now|the \w+ now|i|you|we|if|once)\b(?! by)|我|你|如果|已"
)
_WARNING = re.compile(r"(?i)(?:note|heads up|important|(?:one )?(?:gotcha|caveat))\b|需?要?注意")
# Half of all replies are one such line, and need not be split and tagged.
_ONLY_A_PLAN = re.compile(
    r"(?:\w+[!.] )?(?:Now )?(?:[Ll]et me|[Ll]et's|I'll) (?:(?!\. )[^\n!]){1,200}"
)
_BECAUSE = re.compile(r"because|due to|因为|由于")
_OWN_TOOL_CALL = re.compile(r"(?i)(?:the|that) (?:previous |last )?(?:attempt|command|edit) failed")
_HARMLESS = re.compile(r"(?i)(?:that|this|which)(?:'s| is) (?:fine|ok|expected)")


def diagnoses(exchange: Exchange) -> Iterator[Finding]:
    for reply in exchange.replies:
        if _ONLY_A_PLAN.fullmatch(reply.message.text):
            continue
        taken = -1
        for index, sentence in enumerate(reply.sentences):
            if index <= taken or length(sentence.text) < 5 or not _asserts(sentence):
                continue
            is_cause = _gives_cause(exchange, reply, index)
            reveals = _reveals(exchange, reply, index)
            if not (is_cause or reveals or _explains(exchange, reply, index)):
                continue
            found = _findings(exchange, reply, index, is_cause=is_cause or not reveals)
            yield from found
            taken = index + len(_elaboration(reply, index)) if found else taken


def _asserts(sentence: Sentence) -> bool:
    if sentence.has(Cue.HEDGE, Cue.ECHO) or sentence.asks:
        return False
    words = Sentence(claim(sentence.bare)) if sentence.has(Cue.SLIP) else sentence
    # "The cache would never expire" tells what happened as often as what might.
    supposes = words.has(Cue.SUPPOSITION) and not words.has(Cue.DIAGNOSIS)
    return not (supposes or words.has(Cue.PLAN, Cue.SLIP)) or sentence.has(Cue.RETRACTION)


def _gives_cause(exchange: Exchange, reply: Turn, index: int) -> bool:
    sentence = reply.sentences[index]
    announced = sentence.has(Cue.DIAGNOSIS, Cue.EUREKA) or _is_announced(reply, index)
    explained = sentence.has(Cue.FAILURE) and _BECAUSE.search(sentence.bare)
    if not (announced or explained) or _OWN_TOOL_CALL.match(sentence.text):
        return False
    if _NO_CAUSE_YET.search(sentence.bare):
        return False
    if reply is exchange.closing:
        named = re.search(r"(?i)\bcause|culprit|\bbug\b|根因|原因", sentence.bare)
        at_work = exchange.troubled or exchange.errors or exchange.edits
        return bool(at_work or named or (announced and sentence.has(Cue.FAILURE, Cue.EUREKA)))
    own_test = _ABOUT_A_TEST.match(claim(sentence.text)) and not exchange.troubled
    return not own_test and not (sentence.has(Cue.CHORE) and not sentence.has(Cue.SURPRISE))


def _explains(exchange: Exchange, reply: Turn, index: int) -> bool:
    """It gives a reason for the failure that the user asked about."""
    sentence = reply.sentences[index]
    if not sentence.has(Cue.REASON, Cue.SURPRISE) or sentence.has(Cue.STATUS, Cue.NOW):
        return False
    if sentence.has(Cue.ADVICE) or re.search(r"(?i)\bwe (?:can|need|should)\b", sentence.bare):
        return False
    words = claim(sentence.text)
    if not exchange.troubled or index > 3 or sentence.depth or _NOT_A_SUBJECT.match(words):
        return False
    edits_next = any_between(exchange.edits, reply.position, reply.position + 2)
    acted_on = any(
        intention(s.text) or reports_fix(s, sentence) for s in reply.sentences[index + 1 :][:3]
    ) or (sentence.has(Cue.REASON) and (edits_next or reply is exchange.closing))
    return acted_on and bool(names(words) or length(words) > 12) and not points_back(words)


def _is_announced(reply: Turn, index: int) -> bool:
    """After "I see the issue." or under the heading "Root cause" comes the cause."""
    sentence = reply.sentences[index]
    if re.match(r"(?i)(?:cause|problem|issue|bug): |问题：", sentence.text):
        return True
    before = reply.sentences[index - 1] if index else None
    if before and before.has(Cue.EUREKA, Cue.DIAGNOSIS) and length(before.text) <= 8:
        return not before.has(Cue.PLAN, Cue.HEDGE)
    opens_section = not before or before.heading != sentence.heading
    return opens_section and bool(_CAUSE_HEADING.fullmatch(sentence.heading))


def _reveals(exchange: Exchange, reply: Turn, index: int) -> bool:
    """A named thing behaves in a way that nobody expected."""
    sentence = reply.sentences[index]
    if not sentence.has(Cue.SURPRISE, Cue.BEHAVIOUR, Cue.NECESSITY) or sentence.introduces:
        return False
    if sentence.has(Cue.STATUS, Cue.CHORE, Cue.NOW, Cue.PRAISE, Cue.MOMENT):
        return False
    words = claim(sentence.text)
    if points_back(words) or _NOT_A_SUBJECT.match(words):
        return False
    named = names(
        words if re.match(r"(?:The|An?|Only|All|Most|No|There) ", words) else f"a {words}"
    )
    if sentence.depth:
        lead = next((s.text for s in reply.sentences[index::-1] if not s.depth), "")
        unexpected = sentence.has(Cue.SURPRISE) or words.startswith("No ")
        return bool(named and unexpected and _FINDINGS.search(f"{sentence.heading} {lead[-40:]}"))
    conceded = any(s.has(Cue.CONCESSION) for s in reply.sentences[max(index - 1, 0) : index + 1])
    met = any_between(exchange.errors, reply.position - 3, reply.position)
    following = reply.sentences[index + 1 : index + 3]
    repairs = any(intention(s.text) or (s.has(Cue.PLAN) and s.has(Cue.FIX)) for s in following)
    signs = (
        sentence.has(Cue.SURPRISE),
        sentence.has(Cue.BEHAVIOUR),
        sentence.has(Cue.REASON, Cue.NECESSITY),
        conceded or bool(_WARNING.match(sentence.text)) or ((met or exchange.troubled) and repairs),
    )
    # An answer to a general question is knowledge that the assistant will have next time too.
    midway = bool(exchange.errors or exchange.edits) and reply is not exchange.closing
    warns = bool(exchange.edits and _WARNING.match(sentence.text)) and " still " not in words
    at_work = exchange.troubled or midway or warns
    needed = 2 if at_work and (named or conceded) else 3 if at_work or conceded else 5
    return sum(signs) >= needed


def _elaboration(reply: Turn, index: int) -> list[Sentence]:
    """The sentences that go on explaining the one at `index`."""
    lead = reply.sentences[index]
    if lead.introduces:
        return reply.items_under(index)
    found = []
    for sentence in reply.sentences[index + 1 : index + 3]:
        if sentence.line != lead.line or sentence.asks or intention(sentence.text):
            break
        if sentence.has(Cue.PLAN, Cue.STATUS, Cue.HEDGE, Cue.RETRACTION):
            break
        found.append(sentence)
    if found and found[-1].introduces:
        found += reply.items_under(index + len(found))
    return found


def _findings(exchange: Exchange, reply: Turn, index: int, *, is_cause: bool) -> list[Finding]:
    sentence, more = reply.sentences[index], _elaboration(reply, index)
    words = claim(sentence.text)
    if sentence.introduces and re.search(r"(?:because|causes|reasons):|原因[^：]{0,4}：", words):
        return [  # each item is a cause of its own
            _finding(reply, [item], [item.text], item.text, "bugfix")
            for item in more[:3]
            if is_substantial(item.text, 6)
        ]
    is_fanfare = sentence.has(Cue.EUREKA) and words == sentence.text and not names(words)
    if is_fanfare or length(words) < 4 or any(_HARMLESS.match(part.text) for part in more):
        return []
    if sentence.introduces and (length(words) < 8 or not more) and not names(words)[1:]:
        return []
    before = reply.sentences[index - 1] if index else None
    context = ""
    if points_back(words) and before and is_substantial(before.text, 6):
        context = claim(before.text)
    told = [claim(part.text) for part in more if not part.has(Cue.SLIP, Cue.EUREKA)]
    told = [text for text in told if not text.startswith(("I ", "我"))]
    done = any(reports_fix(part, sentence) for part in more)
    fix = "" if done or (sentence.depth and not is_cause) else remedy(exchange, reply, index)
    symptom = _symptom(exchange, words)
    matters = exchange.troubled or reply is exchange.closing
    title = _title(context or words, told, fix, symptom)
    if not title or not (
        matters or names(f"a {words}") or (fix and names(fix)) or len(topic(f"{words} {fix}")) > 5
    ):
        return []
    if is_cause and re.match(r"I (?:\w+ly )?\w+ed ", sentence.text):
        title = f"Regression: {title}"
    setting = labelled(Label.SYMPTOM, symptom) if symptom else occasion(exchange.asked, words)
    told = told[: 2 if fix else 4]
    parts = [context, words, *(t for t in told if t != told[-1] or t[-1:] not in ":："), fix]
    kind = (
        "bugfix"
        if is_cause or (exchange.troubled and (fix or reply is exchange.closing))
        else "fact"
    )
    found = _finding(reply, [sentence, *more], [*parts, setting], title, kind)
    found.refutable, found.remedied = is_cause, bool(fix or done)
    found.symptom = symptom
    return [found]


def _title(cause: str, told: list[str], fix: str, symptom: str) -> str:
    """The first wording that a stranger could follow, or "" where there is none."""
    if len(topic(cause)) >= (3 if names(cause) else 4) and not dangles(cause):
        return cause
    if symptom and not points_back(cause):
        return f"{headline(symptom, 50)}{'：' if is_chinese(symptom) else ': '}{cause}"
    usable = (text for text in (cause, *told, fix) if len(topic(text)) >= 5)
    return next((text for text in usable if not points_back(text)), "")


def _finding(reply: Turn, said: list[Sentence], parts: list[str], title: str, kind: str) -> Finding:
    return Finding(
        type=kind,
        title=headline(title),
        body=paragraph(parts),
        turn=reply,
        quote=reply.quote(said[0], said[-1]),
        importance=3 if kind == "bugfix" else 2,
        score=18 if kind == "bugfix" else 16,
        retracts=any(s.has(Cue.RETRACTION) for s in reply.sentences if s.start <= said[0].start),
    )


def _symptom(exchange: Exchange, cause: str) -> str:
    """The user's complaint, which is how the bug will be recognised next time."""
    for sentence in exchange.asked[:3]:
        words = re.split(
            r", (?:can|could|please|maybe|any)\b|，(?:请|帮|你)", claim(sentence.text)
        )[0]
        complains = sentence.has(Cue.FAILURE) and not sentence.has(Cue.UNSOLVED, Cue.DOUBT)
        related = len(exchange.replies) <= 6 or overlap(words, cause) >= 0.25
        if complains and related and 3 <= length(words) <= 25 and not points_back(words):
            return words.rstrip(".。: ")
    return ""

"""What was done about a cause: reported as done, or announced just before the next edit."""

import re

from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn, after
from memem.mining.rules.prose import Sentence, is_chinese
from memem.mining.rules.wording import claim, intention, is_substantial, overlap

_DONE = re.compile(
    r"(?i)(?:i(?:'ve| have)? (?:\w+ly |also )?)?(?:fixed|changed|added|switched|moved|replaced|set"
    r"|removed|wrapped|updated|made|raised|pinned|disabled|increased|bumped|lowered|reverted)\b"
    r"|(?:the )?(?:fix|solution|workaround)\b|我?已|修复|解决|改[成为用]|我?[把将].{1,40}[改换加]"
)
_FIX_HEADING = re.compile(
    r"(?i)(?:the )?(?:fix|solution|what (?:i )?changed|changes made)|.{0,2}(?:修复|解决|修改)"
)
_MEANS = re.compile(r"(?i)fix (?:this|it|that|the \w+) by ")


def remedy(exchange: Exchange, reply: Turn, index: int) -> str:
    cause, following = reply.sentences[index], reply.sentences[index + 1 : index + 9]
    if done := _reported(following, cause):
        return done
    later = after(exchange.replies, reply.position, 3)
    edit_at = next((edit.position for edit in after(exchange.edits, reply.position, 1)), 0)
    before_edit = [turn for turn in later if turn.position < edit_at]
    goes_on = [turn for turn in later[:1] if turn.position == reply.position + 1]
    if len(before_edit) <= 1:
        following = following + [s for turn in goes_on for s in turn.sentences[:4]]
    plans = [intention(sentence.text) for sentence in following if not sentence.has(Cue.HEDGE)]
    # "Fix the parser" says less than whatever is announced next.
    plans.sort(key=lambda plan: plan.startswith(("fix ", "修复")) and not _MEANS.match(plan))
    if plan := next(filter(None, plans), ""):
        if means := _MEANS.match(plan):
            return f"Fixed by {plan[means.end() :]}"
        if re.match(r"\w{3,}ing ", plan):
            return f"Fixed by {plan}"
        if plan.startswith(("fix ", "修复")):
            return plan
        return ("修复：" if is_chinese(plan) else "Fix: ") + plan
    reports = [*later[len(before_edit) :][:1], *(t for t in later if t is exchange.closing)]
    said = [sentence for turn in reports for sentence in turn.sentences[:12]]
    return _reported(
        [s for s in said if exchange.troubled or overlap(s.text, cause.text) > 0.3], cause
    )


def _reported(sentences: list[Sentence], cause: Sentence) -> str:
    reports = (claim(sentence.text) for sentence in sentences if reports_fix(sentence, cause))
    return next((words for words in reports if is_substantial(words, 4)), "")


def reports_fix(sentence: Sentence, cause: Sentence) -> bool:
    if sentence.asks or sentence.has(Cue.HEDGE, Cue.STATUS) or sentence.introduces:
        return False
    if _FIX_HEADING.match(sentence.heading) or re.match(r"(?i)fix: |修复：", sentence.text):
        return True
    related = not sentence.depth or overlap(sentence.text, cause.text) >= 0.25
    return bool(related and _DONE.match(sentence.text))

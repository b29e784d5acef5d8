"""What the user says outright: rules, preferences, decisions, causes and facts."""

import re
from collections.abc import Iterator

from memem.mining.rules import phrasings
from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.habits import habit_type
from memem.mining.rules.phrasings import LABEL, REMEMBER, REMEMBER_AFTER, explicit_type
from memem.mining.rules.prose import Sentence, is_chinese, length
from memem.mining.rules.wording import (
    claim,
    dangles,
    headline,
    names,
    paragraph,
    points_back,
    topic,
    without_filler,
)

_PASSING = re.compile(
    r"(?i)\b(?:this|that|these|those|here|it|you|your|me|my|not|too|very|again|still|empty|down"
    r"|gone|green|red|done|fine|ready|up|back|working|works|passing|passes|showing|shows|getting"
    r"|gets|looks|returns|returning|finished|merged|open)\b|n't\b|这[里个样]|好了"
)
_OWN_PROJECT = re.compile(r"(?i)\bthis (?:project|repo\w*|app|service|codebase)\b|这个项目")
_OF_THE_MOMENT = re.compile(
    r"(?i)\b(?:here|there|just|anything|worry|bother"
    r"|the (?:other|first|second|last|former|latter))\b|这里|那里|这[个次]|那个"
)
_POINTS_ONLY = re.compile(
    r"(?i)\b(?:prefer|rather|hate|like|chose|picked|with|on) (?:not to\W*$"
    r"|(?:it|this|that|these|those)(?: one| approach| way| idea)?(?:\W*$|,| better)"
    r"|the (?:\w+ one|former|latter)|(?:the \w+ option|option \w)\W*$)"
    r"|\b(?:use|you (?:just )?\w+ed) it\b"
    r"|\b(?:hate|like|in) this (?!project|repo|codebase|team|app)\w+\W*$"
    r"|这个(?:文件|地方|函数)|\byou just \w+ed\b|\byour (?:last|latest|previous) |你刚才"
    r"|\bto the next \w+\W*$"
)
# A statement needs one word beyond these, or it is about the conversation and not the project.
_SMALL_TALK = """break lunch take back minute side sorry wrong right correct step next later move
output forgot save already restart turn tell know result note failed"""
_NUMBER = re.compile(r"(?:\bis|\bare|是) ?(?:now )?\d")
_ONCE = re.compile(r"(?i)\b(?:too|as well|also)\b|也|顺便|告诉我")
_DECIDED = re.compile(
    r"(?i)(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:that|to) |(?:from now on|going forward),? "
    r"|i (?:want|need|told|asked) you to |make sure (?:you|to) |.{0,8}made up my mind[,:] "
    r"|(?:我们|我)(?:已经?|最终)?决定了?[，,：:]?"
)
# What "must" hold of a thing being ordered is its specification, and ends with the task.
_COMMISSION = re.compile(
    r"(?i)(?:please )?(?:build|write|create|implement|add)\b|请?(?:帮我|写|实现)"
)
_COMPLAINT = re.compile(r"(?i)\b(?:but|twice|wrong|broken|crash\w*|fail\w*)\b|但|报错|失败|很久")
_DENYING_LEAD = re.compile(r"(?i)(never|don'?t|do not|avoid|不要|禁止)[\w ]{0,20}[:：]$")
_AMENDS = re.compile(r"(?i)(?:actually|correction|更正|其实)")
_ALTERNATIVE = re.compile(r"(?i)(?:instead,? |just )?use |[改请]?用")
_EXPLAINS = re.compile(
    r"(?i)(?:because|otherwise|the reason|reason:|the fix|fix:|(?:we |i )?fixed|that way)\b"
    r"|因为|原因|理由|否则|不然|这样|修复|解决"
)
_TASK_FOLLOWS = re.compile(
    r"(?i), (?:and|then) (?:add|fix|update) .*"
    r"|[,;] (?:so |and |now )*(?:please(?! always| never)|can you|could you|would you)\b.*"
    r"|[，；](?:请|帮我|麻烦).*"
)
# Past this, a message is mostly pasted, and only first-person statements count after its opening.
_LONG_MESSAGE = 1500


def stated(turn: Turn, *, interrupts: bool) -> Iterator[Finding]:
    """What the user stops the assistant to say counts for more."""
    taken = -1
    for index, sentence in enumerate(turn.sentences):
        if index <= taken:
            continue
        words = _TASK_FOLLOWS.sub("", without_filler(sentence.text))
        opener = REMEMBER.match(words) or LABEL.match(words)
        rest = words[opener.end() :] if opener else words
        if opener and length(rest) < 2:
            # "Remember this:" speaks of what follows it.
            items = turn.items_under(index) or turn.sentences[index + 1 : index + 2]
            listed = opener.lastgroup if opener.re is LABEL and opener.lastgroup else "fact"
            for taken, item in enumerate(items, index + 1):
                yield _finding(turn, taken, item.text, explicit_type(item.text) or listed, 4)
            continue
        if opener and opener[0].lower().startswith("note") and _is_buried(turn, sentence):
            continue
        if not opener and _is_pointed_at(turn, index):
            rest = REMEMBER_AFTER.sub("", words)
            kind, importance = explicit_type(rest) or "fact", 4
        elif opener:
            kind, importance = _requested_type(sentence, words, opener), 4
        else:
            kind, importance = _classify(turn, sentence, words, interrupts)
        if kind:
            found = _finding(turn, index, rest, kind, importance)
            taken = index + len(_explanation(turn, index))
            subject = {term for term in found.topic - topic(_SMALL_TALK) if not term.isdigit()}
            if (subject and length(found.body) > 2) or len(subject) > 1 or _NUMBER.search(rest):
                yield found


def _is_pointed_at(turn: Turn, index: int) -> bool:
    """Whether "remember that" comes after it, in the same sentence or as the next."""
    sentence, *following = turn.sentences[index : index + 2]
    if sentence.asks or REMEMBER_AFTER.match(sentence.text):
        return False
    next_words = [s.text for s in following if not s.introduces]
    return bool(REMEMBER_AFTER.search(sentence.text)) or any(map(REMEMBER_AFTER.match, next_words))


def _requested_type(sentence: Sentence, words: str, opener: re.Match[str]) -> str:
    asks = sentence.asks and sentence.text.endswith(words)
    if asks and not words.lower().startswith(("can you", "could you")):
        return ""
    if opener.re is LABEL:
        return opener.lastgroup or "fact"
    if opener["to"] or "记得" in opener[0]:
        return "" if sentence.has(Cue.MOMENT) or _ONCE.search(words) else "convention"
    plain = "convention" if sentence.has(Cue.NECESSITY) else "fact"
    return explicit_type(words[opener.end() :]) or plain


def _classify(turn: Turn, sentence: Sentence, words: str, interrupts: bool) -> tuple[str, int]:
    """The type and importance of a statement. The type is "" for a sentence that is not one."""
    if (sentence.asks and sentence.text.endswith(words)) or sentence.has(Cue.DEFERRED):
        return "", 0
    bare = _TASK_FOLLOWS.sub("", without_filler(sentence.bare))
    kind = explicit_type(bare)
    if _is_tentative(sentence, bare, kind) or _POINTS_ONLY.search(bare):
        return "", 0
    if _is_buried(turn, sentence) and not (
        kind and re.search(r"(?i)\b(?:we|i|our|now on)\b|我|以后", bare)
    ):
        return "", 0
    if kind == "fact" and not _is_settled(sentence, bare.replace("no longer", "")):
        return "", 0
    if kind or _is_rule(sentence, bare):
        return kind or "convention", 4
    if _AMENDS.match(sentence.text) and re.search(r"(?:\b(?:is|are) |是)\d", bare):
        return ("", 0) if points_back(bare) or sentence.has(Cue.FAILURE) else ("fact", 4)
    if sentence.has(Cue.EVERYWHERE) and re.match(r"(?i)(?:in|for|across)\b|[在对所任不无]", bare):
        return "preference", 4
    if points_back(_OWN_PROJECT.sub("X", bare)) or length(bare) < 3:
        return "", 0
    obliges = phrasings.OBLIGATION.search(bare) or (interrupts and sentence.has(Cue.NECESSITY))
    is_specification = sentence.depth or _COMMISSION.match(turn.sentences[0].text)
    if obliges and not is_specification:
        return "convention", 3
    passing = sentence.has(Cue.STATUS, Cue.FAILURE) or re.search(r"(?i)\b(?:i|you)\b|[我你]", bare)
    if (flag := phrasings.FLAG.match(sentence.text)) and (not passing or "name" in flag[0]):
        return "fact", 3
    specific = names(words) or interrupts or _OWN_PROJECT.match(bare) or " is called " in bare
    declares = phrasings.DECLARATION.match(bare) and specific and _is_settled(sentence, bare)
    if declares:
        return "fact", 3
    reports = sentence.has(Cue.STATUS, Cue.UNSOLVED) or _COMPLAINT.search(bare)
    return ("", 0) if is_specification or reports else (habit_type(bare), 3)


def _is_buried(turn: Turn, sentence: Sentence) -> bool:
    return len(turn.message.text) > _LONG_MESSAGE and sentence.line > turn.sentences[0].line


def _is_rule(sentence: Sentence, bare: str) -> bool:
    """An order that outlasts the task: it names a tool, gives a reason, or sets a condition."""
    forbids = phrasings.PROHIBITION.match(bare)
    if forbids and (sentence.has(Cue.LASTING, Cue.EVERYWHERE) or " every " in bare):
        return True
    if forbids and re.search(r"(?i)[,;] (?:just )?use (?!it|th)|，改?用", bare):
        return True
    order, *reason = re.split(
        r"[,;] (?=it|they|that)| [-–—] | because | since |，(?=因为|它|那)", bare
    )
    if _OF_THE_MOMENT.search(order) or dangles(order):
        return False
    if phrasings.ONE_TOOL_FOR_ANOTHER.match(bare) or phrasings.HOW_TO.match(bare):
        return True
    return bool(forbids and (reason or re.search(r" (?:without|unless) \w+ing| unless ", order)))


def _is_tentative(sentence: Sentence, bare: str, kind: str) -> bool:
    # A reason may be hedged ("because Redis might go away") while the statement is firm.
    main = re.split(r"\b(?:because|since|so|otherwise|as|that)\b|因为|[;；]|, (?:it|they)\b", bare)[
        0
    ]
    main = re.sub(r"(?i)would (?=prefer|rather)", "", main)
    head = Sentence(main)
    if head.has(Cue.HEDGE, Cue.SUPPOSITION) or re.match(r"(?i)if (?:we|i)\b|如果我们", bare):
        return True
    # A day's name dates a decision or a bug; it limits an order.
    past = kind in ("decision", "bugfix") and not re.search(r"(?i)tomorrow|tonight|明天", main)
    return head.has(Cue.MOMENT) and not past


def _is_settled(sentence: Sentence, bare: str) -> bool:
    """Whether it tells how things are arranged, and not how the work is going."""
    bare = _OWN_PROJECT.sub("", bare)
    if re.search(r"(?i)\b(?:timeouts?|errors?) (?:\w+ ){0,3}(?:is|are) (?:now )?\d", bare):
        return True
    passing = _PASSING.search(re.split(r", not\b|\bbecause\b|\binstead\b", bare)[0])
    return not passing and not sentence.has(Cue.FAILURE, Cue.STATUS, Cue.UNSOLVED, Cue.SOLVED)


def _explanation(turn: Turn, index: int) -> list[Sentence]:
    """The sentences after a statement that give its reason or its fix."""
    lead, found = turn.sentences[index], []
    if lead.introduces:
        return turn.items_under(index)
    for sentence in turn.sentences[index + 1 : index + 3]:
        if sentence.line != lead.line or sentence.asks or REMEMBER.match(sentence.text):
            break
        continues = points_back(sentence.text) or sentence.has(Cue.REASON, Cue.PURPOSE, Cue.FAILURE)
        own_statement = explicit_type(without_filler(sentence.bare))
        belongs = _EXPLAINS.match(sentence.text) or _offers_alternative(lead, sentence)
        if not belongs and (own_statement or not continues):
            break
        found.append(sentence)
    return found


def _offers_alternative(lead: Sentence, sentence: Sentence) -> bool:
    """As in "Don't use npm. Use pnpm."."""
    forbids = phrasings.PROHIBITION.match(without_filler(lead.text))
    return bool(forbids and _ALTERNATIVE.match(sentence.text))


def _is_bare_cause(kind: str, title: str) -> bool:
    """Without "the root cause was", "a stale DNS entry" is no statement."""
    return kind == "bugfix" and title.lower().startswith(("a ", "an "))


def _finding(turn: Turn, index: int, words: str, kind: str, importance: int) -> Finding:
    sentence, explanation = turn.sentences[index], _explanation(turn, index)
    lead = next((s.text for s in turn.sentences[index::-1] if not s.depth), "")
    if sentence.depth and (denial := _DENYING_LEAD.search(lead)):
        words = f"{denial[1].capitalize()}: {words}"
    general = sentence.has(Cue.EVERYWHERE) and kind in ("preference", "convention", "fact")
    general = general and not re.search(r"(?i)\bmonorepo|\bin this\b|这个仓库", sentence.text)
    if general:
        kind = "preference"
    elif kind == "convention" and sentence.has(Cue.WORKFLOW):
        kind = "procedural"
    decided = _DECIDED.match(words)
    title = claim(words[decided.end() :] if decided else words)
    if explanation and _offers_alternative(sentence, explanation[0]):
        comma, other = "，" if is_chinese(title) else "; ", explanation[0].text
        title = title.rstrip(".。!！") + comma + other[0].lower() + other[1:]
    before = turn.sentences[index - 1] if index else None
    needs_subject = points_back(_OWN_PROJECT.sub("X", title)) or (
        kind == "bugfix" and title != words
    )
    context = [before.text] if before and needs_subject and not before.asks else []
    if kind == "fact" and _AMENDS.match(sentence.text):
        words = sentence.text  # "actually" is what lets it supersede a note of another session
    return Finding(
        type=kind,
        title=headline(words if length(title) < 3 or _is_bare_cause(kind, title) else title),
        body=paragraph([*context, words, *(part.text for part in explanation)]),
        turn=turn,
        quote=turn.quote(sentence, explanation[-1] if explanation else None),
        importance=importance,
        score=20,
        general=general,
        refutable=kind == "bugfix",
        retracts=sentence.has(Cue.RETRACTION),
    )

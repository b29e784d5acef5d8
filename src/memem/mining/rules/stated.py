"""What the user says outright: rules, preferences, decisions, causes and facts."""

import re
from collections.abc import Iterator

from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import Sentence, length
from memem.mining.rules.wording import (
    claim,
    headline,
    is_substantial,
    names,
    paragraph,
    points_back,
    without_filler,
)

_REMEMBER = re.compile(
    r"""(?ix)(?:(?:can|could)\ you\ (?:please\ )?|i\ want\ you\ to\ |just\ |always\ )?
    (?:(?:remember|keep\ in\ mind|bear\ in\ mind|don'?t\ forget|make\ a\ note)
        (?:\ this|\ for\ (?:later|next\ time|the\ future))*
        (?:\ that\b[,:]?|\ ?[:,—-]|(?P<to>\ to\b)|(?=\ (?!when|how|what|the\ time|me\b)))
      |note\ that|note\ for\ (?:later|next\ time|the\ future)[,:]|for\ future\ reference[,:]?
      |(?:你要|帮我|麻烦|一定要|务必)?(?:记住|记一下|记下来|牢记|别忘了)(?!了)(?:这一?点)?[，,：:]?)\ ?"""
)
_LABEL = re.compile(
    r"(?i)(?:(?:team|project|house|final|our|new) )?(?:(?P<decision>decision|决定|结论)"
    r"|(?P<convention>convention|rule|policy|约定|规范|规则)|(?P<preference>preference)"
    r"|(?P<insight>lesson(?: learned)?|gotcha|til|教训))(?: is)?[:：] ?"
)
_SCOPE = (
    r"(?:(?:in|for|on|across|when|whenever|before|after|if|as a rule)\b[^,]{0,70}, "
    r"|(?:in|for) (?:this|our|all|every|any) (?:my )?\w+ )?"
)
# The first that matches gives the type.
_EXPLICIT = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in [
        (
            "bugfix",
            r"\broot cause\b[^.]{0,80}?(?:\b(?:is|was)\b|:)|\b(?:was|were) caused by\b"
            r"|\bthe (?:real |actual )?(?:bug|cause|culprit|fix|problem|issue) (?:was|turned out)\b"
            r"|根因|根本原因|问题出在|^原因是|的原因是|是因为.{2,60}(?:导致|造成|引起)",
        ),
        (
            "decision",
            r"\b(?:we|i|the team)(?:'ve| have| has)? (?:\w+ly |just |all |also )?"
            r"(?:decided|settled on|agreed|chose|chosen|opted|picked|standardi[sz]ed on|went with"
            r"|(?:switched|migrated|moved) (?:from|to|off))\b(?! with you)"
            r"|\bwe(?:'re| are|'ll| will) (?:going with|go with|sticking with|switching to|use)\b"
            r"|\bthe decision (?:is|was)\b|(?:我们|我|团队|最终|最后|已经?)(?:就|还是)?"
            r"(?:决定|选定|敲定|商定|选了|选择了?|采用)|^决定|定下来|就定",
        ),
        (
            "preference",
            r"\b(?:i|we)(?:'d| would)? (?:\w+ly |much |always |do )?(?:prefer|rather)\b"
            r"|\bi (?:\w+ly )?(?:hate|dislike|can't stand)\b(?! (?:it|this|that)\b)"
            r"|\bi (?:always|never) (?:want|use|like|write)\b|\bmy preference is\b|^prefer\b"
            r"|\bi (?:don't )?like (?!(?:it|this|that|the|your|how|what|where)\b)"
            r"|我(?:个人)?(?:更|比较|不|一般)?(?:喜欢|偏好|倾向|习惯|讨厌)(?![这那你])",
        ),
        (
            "convention",
            rf"^{_SCOPE}(?:please |(?:you|we) (?:should |must )?)?(?:always|never|don'?t ever)\b"
            r"(?! (?:mind|seen|heard|had|got|said|thought|saw|knew|asked|the|a)\b| \w+[^e]ed\b)"
            r"|\b(?:from now on|from here on|going forward)\b|^in (?:the )?future\b"
            r"|\b(?:must|should) (?:always|never)\b|\bour (?:convention|rule|policy|standard) is\b"
            rf"|^{_SCOPE}we (?:only |don't |do not )?use\b|\bby convention\b"
            r"|^(?:every time|whenever) you\b"
            r"|(?:^|[，,]|我们|你|项目里?)(?:以后|今后|从现在[起开]|从今)(?!再)|以后都|一律|永远不?要"
            r"|千万[不别]|禁止|严禁|统一[使采]?用|始终|每次.{1,30}都[要得先]|^我们[^，。]{0,10}用",
        ),
        ("fact", r"\b(?:is|are) now\b|\bno longer\b|\bnow \w+s\b|现在(?:是|改|用)|已经?改[成为]"),
    ]
]
_PROHIBITION = re.compile(r"(?i)(?:don'?t|do not|stop|avoid|only)\b|不要|别|不能")
_DECLARATION = re.compile(
    r"(?i)(?:the|our|all|every|each|this (?:project|repo|app|service))(?: [\w`./-]+){0,5}? "
    r"(?:is|are|uses?|runs?|lives?|listens?|writes?|stores?|expires?|requires?|deploys?|needs)\b"
    r"|(?:我们的|本项目|这个项目|项目|线上|生产环境|测试环境)[^，。]{0,16}(?:是|用|在|跑)"
)
_PASSING = re.compile(
    r"(?i)\b(?:this|that|these|those|here|it|you|your|me|my|not|too|very|again|still|empty|down"
    r"|gone|green|red|done|fine|ready|up|back|working|works|passing|passes|showing|shows|getting"
    r"|gets|looks|returns|returning|finished|merged|open)\b|n't\b|这[里个样]|好了"
)
_OWN_PROJECT = re.compile(r"(?i)\bthis (?:project|repo\w*|app|service|codebase)\b|这个项目")
_DECIDED = re.compile(
    r"(?i)(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:that|to) |(?:from now on|going forward),? "
    r"|(?:我们|我)(?:已经?|最终)?决定了?[，,：:]?"
)
_EXPLAINS = re.compile(
    r"(?i)(?:because|otherwise|the reason|reason:|the fix|fix:|(?:we |i )?fixed|that way)\b"
    r"|因为|原因|理由|否则|不然|这样|修复|解决"
)
_TASK_FOLLOWS = re.compile(
    r"(?i)[,;] (?:so |and |now )*(?:please|can you|could you|would you)\b.*|[，；](?:请|帮我|麻烦).*"
)
# Past this, a message is mostly pasted, and only first-person statements count after its opening.
_LONG_MESSAGE = 1500


def stated(turn: Turn) -> Iterator[Finding]:
    taken = -1
    for index, sentence in enumerate(turn.sentences):
        if index <= taken:
            continue
        words = _TASK_FOLLOWS.sub("", without_filler(sentence.text))
        opener = _REMEMBER.match(words) or _LABEL.match(words)
        if opener and length(words[opener.end() :]) < 2:
            # "Remember this:" speaks of what follows it.
            items = turn.items_under(index) or turn.sentences[index + 1 : index + 2]
            for taken, item in enumerate(items, index + 1):
                yield _finding(turn, taken, item.text, _explicit_type(item.text) or "fact", 4)
            continue
        if kind := _classify(turn, sentence, words, opener):
            found = _finding(turn, index, words[opener.end() :] if opener else words, *kind)
            taken = index + len(_explanation(turn, index))
            if is_substantial(found.body, 2) or names(found.body):
                yield found


def _classify(
    turn: Turn, sentence: Sentence, words: str, opener: re.Match[str] | None
) -> tuple[str, int] | None:
    """The type and importance of a statement, or None for a sentence that is not one."""
    asks = sentence.asks and sentence.text.endswith(words)
    if opener:
        rest = words[opener.end() :]
        if asks and not words.lower().startswith(("can you", "could you")):
            return None
        if opener.re is _LABEL:
            return opener.lastgroup or "fact", 4
        if opener["to"]:
            return None if sentence.has(Cue.MOMENT) else ("convention", 4)
        return _explicit_type(rest) or ("convention" if sentence.has(Cue.NECESSITY) else "fact"), 4
    if asks or sentence.has(Cue.DEFERRED):
        return None
    bare = _TASK_FOLLOWS.sub("", without_filler(sentence.bare))
    kind = _explicit_type(bare)
    if _is_tentative(sentence, bare, kind):
        return None
    buried = len(turn.message.text) > _LONG_MESSAGE and sentence.line > turn.sentences[0].line
    if buried and not (kind and re.search(r"(?i)\b(?:we|i|our|now on)\b|我|以后", bare)):
        return None
    if kind == "fact":
        return (kind, 4) if _is_settled(sentence, bare.replace("no longer", "")) else None
    if kind:
        return kind, 4
    if _PROHIBITION.match(bare) and sentence.has(Cue.LASTING, Cue.EVERYWHERE):
        return "convention", 4
    if sentence.has(Cue.EVERYWHERE) and re.match(r"(?i)(?:in|for|across)\b|[在对所任不无]", bare):
        return "preference", 4
    if not points_back(_OWN_PROJECT.sub("X", bare)) and length(bare) >= 4:
        if re.search(r"\w must\b|必须|一定要|务必|不得", bare) and not sentence.depth:
            return "convention", 3
        if _DECLARATION.match(bare) and names(words) and _is_settled(sentence, bare):
            return "fact", 3
    return None


def _explicit_type(text: str) -> str:
    return next((kind for kind, pattern in _EXPLICIT if pattern.search(text)), "")


def _is_tentative(sentence: Sentence, bare: str, kind: str) -> bool:
    # A reason may be hedged ("because Redis might go away") while the statement is firm.
    main = re.split(r"\b(?:because|since|so|otherwise|as)\b|因为|[;；]|, (?:it|they)\b", bare)[0]
    main = re.sub(r"(?i)would (?=prefer|rather)", "", main)
    head = Sentence(main)
    if head.has(Cue.HEDGE, Cue.SUPPOSITION) or re.match(r"(?i)if (?:we|i)\b|如果我们", bare):
        return True
    return head.has(Cue.MOMENT) and kind not in ("decision", "bugfix")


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
        if sentence.line != lead.line or sentence.asks or _REMEMBER.match(sentence.text):
            break
        continues = points_back(sentence.text) or sentence.has(Cue.REASON, Cue.PURPOSE, Cue.FAILURE)
        own_statement = _explicit_type(without_filler(sentence.bare))
        if not _EXPLAINS.match(sentence.text) and (own_statement or not continues):
            break
        found.append(sentence)
    return found


def _finding(turn: Turn, index: int, words: str, kind: str, importance: int) -> Finding:
    sentence, explanation = turn.sentences[index], _explanation(turn, index)
    general = sentence.has(Cue.EVERYWHERE) and kind in ("preference", "convention", "fact")
    general = general and not re.search(r"(?i)\bmonorepo|\bin this\b|这个仓库", sentence.text)
    if general:
        kind = "preference"
    elif kind == "convention" and sentence.has(Cue.WORKFLOW):
        kind = "procedural"
    decided = _DECIDED.match(words)
    title = claim(words[decided.end() :] if decided else words)
    before = turn.sentences[index - 1] if index else None
    needs_subject = points_back(_OWN_PROJECT.sub("X", title)) or (
        kind == "bugfix" and title != words
    )
    context = [before.text] if before and needs_subject and not before.asks else []
    return Finding(
        type=kind,
        title=headline(title if length(title) > 2 else words),
        body=paragraph([*context, words, *(part.text for part in explanation)]),
        turn=turn,
        quote=turn.quote(sentence, explanation[-1] if explanation else None),
        importance=importance,
        score=20,
        general=general,
        retracts=sentence.has(Cue.RETRACTION),
    )

"""Turns what was said in passing into a title and a body that read well alone."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memem.mining.claims import Label
from memem.mining.rules.prose import Sentence, is_chinese, length
from memem.text.plain import shorten
from memem.text.terms import content_terms

TITLE_LIMIT = 100
_LEEWAY = 18
BODY_LIMIT = 480

_FILLER = re.compile(
    r"""(?ix)(?:
      (?:ok(?:ay)?|oh|ah|aha|hmm+|well|right|yes|yeah|yep|no|nope|fine|great|good|perfect|sure|done
        |thanks|wait|alright|cool|exactly|hey(?:\ \w+)?|hi|sorry|also|finally|however|first|note
        |good\ (?:point|catch)|sounds\ good|one\ more\ thing|important|heads\ up|correction
        |for\ the\ record|by\ the\ way|to\ be\ clear|just\ so\ you\ know|scratch\ that)
        (?:\ ?[,:!.]\ |\ [-–—]\ |—)
      |(?:ok(?:ay)?|oh|actually|also|so(?!\ that)|and|but|btw|fyi|please|pls|plz|then)
        [,:]?\ (?:[-–—]\ )?
      |(?:好的?|嗯+|哦|行|对了?|不对|另外|还有|顺便说一下|注意|等等|算了|抱歉|更正)[，,：:！]\ ?
      |(?:(?:that|this)\ )?(?:looks\ (?:good|great)|lgtm|nice)(?:,\ |\ (?=but))
      |不过|但是|请(?!求)|其实|那就|那么
    )"""
)
_FRAME = re.compile(
    r"""(?ix)(?:
      you(?:'re|\ are)\ (?:absolutely\ )?right(?:\ that\ |\ ?[-–—,:]\ ?)
      |(?:now\ )?i\ (?:see|found|understand)(?:\ it|\ the\ \w+)?(?:\ now)?(?:\ [-–—]\ |[:,]\ |—)
      |(?:found\ (?:it|the\ \w+)|figured\ it\ out)(?:\ [-–—]\ |[:,]\ |—)
      |i\ was\ wrong[^,:—-]{0,40}[,:—-]\ ?
      |(?:that|there|here)'s\ (?:it|the\ \w+)(?:\ [-–—]\ |:\ |—)|oh\ no,[ ]
      |i\ (?:can\ see|see|notice|noticed|found)\ (?:[\w\ ]{1,30}\ )??that[ ]
      |i\ can\ see\ (?=.{25})|since\ (?=[^,]*$)
      |(?:looking\ at|based\ on)\ [^,]{1,70},\ |(?:it\ )?turn(?:s|ed)\ out,?\ (?:that\ )?
      |(?:the\ )?(?:(?:real|actual|main|root|underlying|true)\ ){0,2}
        (?:issue|problem|bug|cause|culprit|reason|catch)
        (?::\ |(?:\ here)?\ (?:is|was)(?:\ actually)?
          (?:\ that\ |:\ |\ (?!in\b|with\b|not\b|\w+ed\b)))
      |[\w-]{2,20}\ (?:says|tells\ us)\ (?:that\ )?(?=`)|before\ i\ \w+[^:]{0,40}:[ ]
      |(?:the\ )?(?:issue|problem)\ is\ in\ [^,:—-]{1,40}(?:\ [-–—]|:)[ ]
      |\w+ed\ [\w\ ]{3,40}:\ (?=the\ [^:]*\ because\ )|this\ (?:means|ensures)\ (?:that\ )?
      |the\ key\ (?:insight|point)\ (?:is|was)\ (?:\w+ing\ )?that[ ]
      |this\ (?:happens|happened|occurs|occurred|is|was)\ because[ ]
      |i(?:'ve|\ have)?\ (?:also\ |now\ |\w+ly\ )*(?=\w+ed\ |(?:made|set|kept|rewrote|went|chose)\ )
      |(?:找到了|找到原因了|找到问题了|问题找到了|定位到了|我发现问题了)[，,：:]|这是因为
      |(?:我发现(?!了?问题)了?|原来是|我已经?)
      |(?:真正的?|实际|根本|问题的?)?(?:原因|根因|根源|问题)
        (?:是因为|是|在于|出在|[：:])[，,：:]?\ ?
    )"""
)
_INTENT = re.compile(
    r"(?i)(?:now,? )?(?:let me|let's|i'll|i will|(?:i|we) (?:also |just )?(?:need|have) to"
    r"|i should|i can(?! see)|i'm(?= \w+ing (?!to\b))) "
    r"(?:also |just |completely |now )?(?:help you )?"
    r"|(?:现在)?(?:让我|我来|我会|我将|我?需要)"
)
_LOOKS_ON = re.compile(
    r"(?i)(?:first )?(?:check|look|see|debug|verify|examine|read|investigate|search|find|test|try"
    r"|run|think|trace|understand|confirm|analy[sz]e|explore|start|commit|stage|do|document|close"
    r"|continue|mark|wait|also check"
    r"|(?:check|look|trac|read|runn|search|inspect|go)ing)\b"
    r"|(?:fix|update|simplify|add|implement|rewrite) (?:this|that|it|(?:the|both|these) \w+)"
    r"(?: \w+)?\W*$|create a (?:plan|better)|先?(?:看|查看|检查|确认|排查|了解|分析)|修复这个问题"
)
COURTESY = re.compile(
    r"(?i)\b(?:(?:can|could|would) (?:you|we)(?: please)?(?: help(?: me)?(?: to)?)?|please"
    r"|(?:do you think|i think|maybe) we (?:should|could)|i'd like (?:you to|your help with)) "
    r"|能不能|可不可以|帮我|麻烦你?"
)
_DANGLING = re.compile(
    r"(?i)\b(?:them|those|these)\b|\b(?:for|to|with|on|of|do|love|like) (?:that|this)\b"
    r"|^(?:\S+ ){1,3}(?:it|this)\b|\bthat name\b|\bthis (?:more|with|by|in|to|instead)\b"
    r"|这[个些样里]|它"
)
_CLAUSE_BREAK = re.compile(
    r"[,;:] | [-–—] |—|[，；：。]|\. "
    r"| (?=(?:because|since|so|which|but|while|by \w+ing|to (?:avoid|prevent)|instead|rather)\b)"
)
_WEAK_BREAK = re.compile(r" (?=(?:and|when|with|without|for|that|using|during|from|in|on|to|as)\b)")
_UNFINISHED = re.compile(
    r"^(?:When|If|Since|Because|After|Before|Instead|Rather)\b[^,]*$|(?: [-–—]|:) \S+$"
    r"| (?:failing|failed|fails|is|was|are)$"
)
_ASIDE = re.compile(r" \([^()]{1,120}\)|（[^（）]{1,60}）")
_NAME = re.compile(
    r"`[^`]{1,200}`|(?<![\w-])--?[a-z][\w-]+|\b[A-Za-z]\w*(?:[_./]\w+)+|\b[a-z]+[A-Z]\w*"
    r"|(?<=[\w,] )[A-Z]\w+|\b[A-Z][a-z]*[A-Z]\w*|\b\d[\d.]*"
)
_LATIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./-]*")
_POINTER = re.compile(
    r"(?i)(?:it|its|it's|they|this|that|that's|these|those|both(?! \S+ and ))\b|[它这那该其]"
)
_SHORT_WORDS = re.compile(
    r"(?:a|an|the|we|i|our|my|all|any|no|do|use|run|keep|put|make|add|set|go|if|in|on|for|when"
    r"|each|only|take|ask|fix|it|this|that|you|move|drop|stop|now"
    r"|by|went|have|look|dont|don't|root|tell|pass|wrap|load|call)\b"
)
# Words that any two sentences about programming share, and so show no common subject.
_VAGUE = """issue problem bug cause root fix now use need code file instead make change add
update let see work actual real set get new still remember decided always never 问 题 问题 原因"""


def without_filler(text: str) -> str:
    while filler := _FILLER.match(text):
        text = text[filler.end() :].lstrip()
    return text


def claim(text: str) -> str:
    """What a sentence asserts, without "Ah, I see - the issue is that"."""
    text = without_filler(text)
    while frame := _FRAME.match(text):
        text = without_filler(text[frame.end() :])
    return text


def intention(text: str) -> str:
    """The change that "Let me switch to X" announces. Looking around is not a change."""
    intent = _INTENT.match(text := without_filler(text))
    action = text[intent.end() :] if intent else ""
    return "" if _LOOKS_ON.match(action) or length(action) < 4 else action


def headline(text: str, limit: int = TITLE_LIMIT) -> str:
    """A title: plain text, cut after a whole clause where it is too long."""
    return _shortened(capitalised(text), limit).replace("`", "")


def _shortened(text: str, limit: int) -> str:
    text = text.rstrip(".:;,!?。：；，！？ ")
    if is_chinese(text):
        limit = min(limit, 40 + sum(map(str.isascii, text[:limit])))
    if len(text) > limit:
        text = _ASIDE.sub("", text)
    if len(text) <= limit:
        return text
    for pattern, shortest in ((_CLAUSE_BREAK, 0.42), (_WEAK_BREAK, 0.6)):
        if pattern is _WEAK_BREAK and len(text) <= limit + _LEEWAY:
            return text
        ends = [found.start() for found in pattern.finditer(text, 0, limit + 12)]
        for end in reversed(ends):
            if limit * shortest <= end <= limit and _is_whole(text[:end], text[end:]):
                return text[:end].rstrip(",")
    return shorten(text, limit + _LEEWAY)


def _is_whole(kept: str, cut: str) -> bool:
    if kept.count("(") != kept.count(")") or kept.count('"') % 2 or kept.count("`") % 2:
        return False
    return not (_UNFINISHED.search(kept) or re.match(r"(?:, [^,]{1,30}){1,6},? (?:and|or) ", cut))


def paragraph(parts: Iterable[str]) -> str:
    """Whole sentences, as many as fit in a short body."""
    body = ""
    for part in dict.fromkeys(filter(None, parts)):
        part = capitalised(part).rstrip(":：,，;； ")
        if not part.endswith((".", "!", "?", "。", "！", "？", "…")):
            part += "。" if is_chinese(part) else "."
        if body and len(body) + len(part) > BODY_LIMIT:
            break
        body += part if not body or body.endswith("。") else f" {part}"
    return body


def labelled(label: Label, text: str) -> str:
    return text and label.value[is_chinese(text)] + text


def without_courtesy(text: str) -> str:
    return COURTESY.sub("", without_filler(text)).rstrip("?？吗 ")


def occasion(asked: list[Sentence], lesson: str) -> str:
    """The task, where it helps to place a short lesson."""
    task = without_courtesy(asked[0].text) if asked and len(lesson) < 100 else ""
    tells = 4 <= length(task) <= 20 and topic(task) & topic(lesson) and not dangles(task)
    return labelled(Label.TASK, task) if tells else ""


def with_error(body: str, errors: tuple[str, ...]) -> str:
    """The error's own words are what somebody will search for next time."""
    error = shorten(errors[0], 140).replace("`", "'") if errors else ""
    if error in body:
        return body
    return f"{body}报错：`{error}`" if is_chinese(body) else f"{body} The error was `{error}`."


def capitalised(text: str) -> str:
    """With a capital, unless it starts with what may be a name such as `pnpm` or `iOS`."""
    word = text.split(" ", 1)[0].rstrip(",:").replace("'", "")
    if word.isalpha() and word.islower() and (len(word) > 4 or _SHORT_WORDS.match(text)):
        return text[0].upper() + text[1:]
    return text


def names(text: str) -> list[str]:
    """Identifiers, proper nouns and numbers: what makes a sentence specific."""
    return (_LATIN if is_chinese(text) else _NAME).findall(text)


def points_back(text: str) -> bool:
    """Whether its subject is in the sentence before."""
    return bool(_POINTER.match(text))


def dangles(text: str) -> bool:
    """Whether a reader would have to ask what "it" or "them" is."""
    return points_back(text) or bool(_DANGLING.search(text))


def is_substantial(text: str, words: int = 4) -> bool:
    return length(text) >= words and len(topic(text)) >= 2


@lru_cache(maxsize=2048)
def topic(text: str) -> frozenset[str]:
    """The terms that say what a text is about."""
    found = frozenset(t for t in content_terms(text) if len(t) > 1 or t.isdigit())
    return found if text is _VAGUE else found - topic(_VAGUE)


def overlap(first: str, second: str) -> float:
    """The share of the shorter text's topic that the other has too."""
    a, b = topic(first), topic(second)
    # Pairs of Chinese characters straddle words, so fewer of them recur in another sentence.
    weight = 1.5 if is_chinese(first) and is_chinese(second) else 1
    return min(weight * len(a & b) / max(min(len(a), len(b)), 2), 1)

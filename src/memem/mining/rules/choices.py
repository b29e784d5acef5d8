"""Decisions that the user makes in passing: "ok, let's do vite", "option 2", "no, use pnpm"."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from memem.mining.claims import Label
from memem.mining.rules.cues import Cue
from memem.mining.rules.exchange import Exchange, Turn
from memem.mining.rules.finding import Finding
from memem.mining.rules.prose import OPTION_LABEL, Sentence, is_chinese, length
from memem.mining.rules.wording import (
    claim,
    dangles,
    headline,
    is_substantial,
    labelled,
    names,
    overlap,
    paragraph,
    topic,
    without_filler,
)

_PICK = re.compile(
    r"""(?ix)(?:
      (?:let'?s|lets|we'll|we\ should|i'd)\ (?:also\ |just\ )?
        (?=use|go\ |stick|switch|migrate|keep\ (?!\w+ing\b))
      |(?:let'?s|lets)\ (?P<vague>do|try)\ |(?:just\ )?(?=use\ |go\ with|stick\ (?:with|to))
      |(?=(?:switch|migrate)\ to)|(?:我们|咱们)?(?:就|还是)?(?=用(?!户|例)|选|采用|改用|换成)
    )(?P<choice>.+)"""
)
_VERB = re.compile(r"(?i)use |go (?:with|for) |stick (?:with|to) |(?:switch|migrate) to |keep ")
_CHINESE_VERB = re.compile("采用|改用|换成|用|选择?")
_NUMBERED = re.compile(
    r"(?i)(?:option|approach|plan|number|方案|选项) ?#?([1-5a-e一二三四五])(?![a-z0-9])"
    r"|\bthe (first|second|third|fourth)(?: one| option| approach|\W*$)|第([一二三四五])[个种]"
    r"|^([1-5a-e])\W*$"
)
_ORDINALS = ("1 a first 一", "2 b second 二", "3 c third 三", "4 d fourth 四", "5 e 五")
_ASSENT = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|yes|yeah|yep|sure|fine|agreed|sounds good|makes sense|go ahead|please"
    r"|(?:let'?s )?(?:do|go with) (?:it|that)"
    r"|好的?|可以|行|同意|就这么办|就这样|按你说的来?|吧)\W*)+"
)
_RECOMMENDS = re.compile(
    r"(?i)(?:i(?:'d| would)? (?:recommend|suggest|propose)|my recommendation is"
    r"|i(?:'d| would)(?= go| use| pick))(?: that)?(?: we| you)? |我?(?:建议|推荐)"
)
_OFFERED_QUESTION = re.compile(
    r"(?i)(?:which|what|how|where)\b.*\b(?:should|do you|would you)\b.*\?$|.*(?:哪|什么).*？$"
)
_WHICH = re.compile(
    r"(?i)(?:which|what) (.+?) (?:should (?:we|i)|(?:do|would) you \w+(?: me)? to) (.+)"
)
_ORDER = re.compile(r"(?i)(?:please|i|we|it|here|also|and)\b|请|我")
_PURPOSE = re.compile(r"\b(?:for|to) (?!me\b|you\b)[^?,.]{4,50}(?=[?,.]|$)")
_FOR = re.compile(r"\bfor (?:the|our|your) [^?,.]{4,50}(?=[?,.]|$)")
_ROLE = re.compile(
    r"(?i)which (?!one|is|do|should)((?:\w+ ){0,2}?\w+)(?: (?:should|do) .{1,20})?\?"
)
_WISH = re.compile(
    r"(?i)\bi(?: don't| do not|'d| would)(?: \w+ly)? (?:want|love|like) |\bwe (?:don't|never) want "
    r"|我不想|我不希望|我希望"
)
_DEICTIC = re.compile(r"(?i)(?:it|this|that|these|those|them|a |an |some|your|another)\b|[这那它]")


def choices(exchange: Exchange) -> Iterator[Finding]:
    prompt = exchange.prompt
    if not prompt:
        return
    yield from _answers(exchange, prompt)
    for sentence in exchange.asked[:4]:
        if sentence.asks or sentence.has(Cue.HEDGE) or re.search(r" here| in this", sentence.text):
            continue
        if sentence.has(Cue.MOMENT) and not re.match(r"(?i)let's (?:stick|go) with", sentence.text):
            continue
        words = without_filler(sentence.text).rstrip(".!。！吧 ")
        made = _by_number(exchange, words) or _by_name(exchange, sentence, words)
        if not made and len(exchange.asked) == 1:
            made = _by_name_alone(exchange, words)
        if not made and len(exchange.asked) <= 2 and _ASSENT.fullmatch(sentence.text):
            made = _by_assent(exchange)
        kind = "decision"
        if not made and (made := _wish(exchange, sentence, words)):
            kind = "preference"
        if made:
            yield Finding(
                type=kind,
                title=headline(made[0]),
                body=paragraph(made),
                turn=prompt,
                quote=prompt.quote(sentence),
                score=10,
            )


def _answers(exchange: Exchange, prompt: Turn) -> Iterator[Finding]:
    """A client's question dialog is read as the question, with the answer on the next line."""
    lines = [list(group) for _, group in groupby(exchange.asked, lambda sentence: sentence.line)]
    for question, answer in zip(lines[::2], lines[1::2], strict=False):
        if not (exchange.previous and any(s.asks for s in question)) or answer[-1].asks:
            return
        asked = next((s.text for s in question if _OFFERED_QUESTION.match(s.text)), "")
        if not asked or _ORDER.match(answer[0].text) or length(answer[0].text) > 12:
            continue
        said = " ".join(sentence.text for sentence in answer).replace(" (Recommended)", "")
        matter = " ".join(s.text for s in takewhile(lambda s: not s.asks, question))
        matter = matter or _WHICH.sub(r"\1 to \2", asked)
        declines = re.fullmatch(r"(?i)(?:no|none|neither|skip)(?: \w+)?\W*", said)
        if not (_ASSENT.fullmatch(said) or declines) and topic(matter):
            yield Finding(
                type="decision",
                title=f"{headline(matter, 75)}: {headline(said, 40)}"[:120],
                body=paragraph([*(sentence.text for sentence in question), said]),
                turn=prompt,
                quote=prompt.quote(question[0], answer[-1]),
                score=10,
            )


def _by_name(exchange: Exchange, sentence: Sentence, words: str) -> list[str]:
    pick = _PICK.match(words)
    if not pick:
        return []
    choice, chinese = pick["choice"], is_chinese(words)
    verb = (_CHINESE_VERB if chinese else _VERB).match(choice)
    chosen = choice[verb.end() :] if verb else choice
    name = re.split(r"[,，;；]| (?:instead|rather|because|for|not|since|then|please)\b", chosen)[0]
    if _DEICTIC.match(chosen) or not topic(name):
        return []
    heard = exchange.last_heard
    offered = _mention(heard, name) if heard and length(name) <= 4 else None
    argued = sentence.has(Cue.CONTRAST, Cue.REASON, Cue.LASTING) or "不要" in words
    interrupts = exchange.interrupts and length(name) <= 3
    proposes = pick.start("choice") > 0 and (names(f"a {name}") or length(name) <= 2)
    if not (offered or (not pick["vague"] and (argued or interrupts or proposes))):
        return []
    if pick["vague"] and not (heard and _offers_options(heard)):
        return []
    statement = re.sub(r"(?i)^go (?:with|for) |,? (?:then|please)$", "", choice)
    if pick["vague"] or (statement != choice and not _VERB.match(statement)):
        statement = f"Use {statement}"
    if length(chosen) > length(name) + 2 or length(name) > 4:
        return [statement, _described(offered)]
    detail = _effect(exchange, name) or _described(offered)
    return _with_subject(exchange, statement, detail) if offered else [statement, detail]


def _by_name_alone(exchange: Exchange, words: str) -> list[str]:
    """The answer "vite", where that was one of the things offered."""
    name, heard = re.sub(r"(?i),? (?:please|then|it is)$", "", words), exchange.last_heard
    if not (heard and heard.sentences and heard.sentences[-1].asks and 0 < length(name) <= 2):
        return []
    offered = _mention(heard, name) if topic(name) else None
    if not offered or (offered.depth == 0 and " or " not in offered.text):
        return []
    # "Run the tests" may be offered too, but a thing's name stands alone or before a dash.
    proper = re.search(
        rf"(?i)^{re.escape(name)}(?: [-–—(]|[:：]|$)", OPTION_LABEL.sub("", offered.text)
    )
    if not proper and name.lower() not in map(str.lower, names(offered.text)):
        return []
    return _with_subject(exchange, _using(name, offered.text), _described(offered))


def _using(name: str, setting: str) -> str:
    return f"用{name}" if is_chinese(setting) else f"Use {name}"


def _by_number(exchange: Exchange, words: str) -> list[str]:
    heard, number = exchange.last_heard, _NUMBERED.search(words)
    if not heard or not number or length(words) > 14 or not _offers_options(heard):
        return []
    wanted = (number[number.lastindex or 0]).lower()
    place = next(i for i, spellings in enumerate(_ORDINALS) if wanted in spellings.split())
    options = _options(heard)
    if place >= len(options):
        return []
    option = OPTION_LABEL.sub("", options[place].text)
    name = _name_of(options[place])
    if option.strip(" .") == name:  # a heading, with its description below
        below = heard.sentences[heard.sentences.index(options[place]) + 1 :][:1]
        option = next((s.text for s in below if s not in options and not s.asks), option)
    statement = (
        _using(name, option) if length(name) <= 2 and not re.search("(?i)use|用", name) else name
    )
    return _with_subject(exchange, statement, option if option.strip(" .") != name else "")


def _options(reply: Turn) -> list[Sentence]:
    numbered = [sentence for sentence in reply.sentences if OPTION_LABEL.match(sentence.text)]
    items = (sentence for sentence in reply.sentences if sentence.depth == 1)
    return numbered or [next(line) for _, line in groupby(items, lambda item: item.line)]


def _name_of(option: Sentence) -> str:
    return re.split(r" [-–—] |[:：(（，]|——", OPTION_LABEL.sub("", option.text))[0].strip(" .")


def _by_assent(exchange: Exchange) -> list[str]:
    """A plain yes decides something only after a recommendation that gave a reason."""
    heard = exchange.last_heard
    for index, sentence in enumerate(heard.sentences if heard else []):
        assert heard
        lead = _RECOMMENDS.match(without_filler(sentence.text))
        reasons = [
            part
            for part in heard.sentences[index : index + 2]
            if part.has(Cue.REASON, Cue.PURPOSE, Cue.CONTRAST) or " over " in part.text
        ]
        argued = reasons or (length(sentence.text) > 12 and ": " in sentence.text)
        if lead and argued and not sentence.has(Cue.ECHO):
            advice = re.sub(r"^(?:using|go(?:ing)? with) ", "Use ", lead.string[lead.end() :])
            return [advice, *(part.text for part in reasons if part is not sentence)]
    return []


def _wish(exchange: Exchange, sentence: Sentence, words: str) -> list[str]:
    """A principle that the user stopped the assistant to state."""
    wish = _WISH.search(words)
    # "I'd like X" is how people order X; what they do not want is more often a principle.
    refuses = re.search(r"n't|not|never|不", wish[0]) if wish else None
    lasts = (exchange.interrupts and refuses) or sentence.has(Cue.LASTING)
    if not (wish and lasts and is_substantial(words, 7)) or dangles(words[wish.start() :]):
        return []
    follow_up = [
        s.text for s in exchange.asked if s.line == sentence.line and s.start > sentence.end
    ]
    return [words[wish.start() :], *follow_up[:1]]


def _with_subject(exchange: Exchange, statement: str, detail: str) -> list[str]:
    """A bare choice, with the question that it settles."""
    question = next(
        (s.text for s in (exchange.previous.asked if exchange.previous else []) if s.asks), ""
    )
    heard = exchange.last_heard
    either = [s.text for s in heard.sentences[:4] if " or " in s.text] if heard else []
    purpose = _PURPOSE.search(question) or next(filter(None, map(_FOR.search, either)), None)
    if not re.search(r"\b(?:for|to)\b", statement):
        if purpose:
            return [f"{statement} {purpose[0]}", detail]
        if role := _ROLE.match(question):
            return [f"{statement} as the {role[1]}", detail]
    if matter := re.match(r"(?:我们的?)?(.{2,20}?)(?:应该|该)?[用选](?:什么|哪)", question):
        return [matter[1] + statement, detail]
    opening = [s for s in heard.sentences[:3] if is_substantial(s.text, 8)] if heard else []
    setting = claim(opening[0].text) if opening and question and not opening[0].introduces else ""
    offered = [_name_of(option) for option in _options(heard)] if heard else []
    others = [name for name in offered if length(name) <= 2 and not topic(name) & topic(statement)]
    if others and len(others) == len(offered) - 1 <= 3:
        statement += (
            f"，不用{'、'.join(others)}"
            if is_chinese(statement)
            else f", not {' or '.join(others)}"
        )
    return [statement, setting, detail, labelled(Label.QUESTION, without_filler(question))]


def _offers_options(reply: Turn) -> bool:
    return any(
        sentence.asks
        or sentence.has(Cue.ADVICE)
        or re.search(r"(?i)\boption|方案| or ", sentence.text)
        for sentence in reply.sentences
    )


def _mention(reply: Turn, name: str) -> Sentence | None:
    mentions = [s for s in reply.sentences if topic(name) <= topic(s.text)]
    return min(mentions, key=lambda s: (s.asks, s.has(Cue.PLAN), length(s.text) < 7), default=None)


def _described(option: Sentence | None) -> str:
    if (
        not option
        or option.asks
        or option.has(Cue.PLAN, Cue.SUPPOSITION)
        or length(option.text) < 7
    ):
        return ""
    return claim(OPTION_LABEL.sub("", option.text))


def _effect(exchange: Exchange, name: str) -> str:
    """What the assistant then said that the choice is for."""
    said = [
        sentence
        for reply in exchange.replies
        for sentence in reply.sentences
        if not sentence.asks
        and not sentence.has(Cue.STATUS)
        and not sentence.text.startswith("Updated")
        and overlap(sentence.text, name) >= 0.5
    ]
    best = max(
        said,
        key=lambda s: (not s.has(Cue.PLAN), s.has(Cue.CONTRAST, Cue.PURPOSE), length(s.text)),
        default=None,
    )
    return claim(best.text) if best and not best.has(Cue.PLAN, Cue.ECHO) else ""

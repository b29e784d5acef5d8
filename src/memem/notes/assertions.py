"""A text as assertions: each a subject, the values that it is given, and those that it gives up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from memem.notes import vocabulary as words
from memem.text.sentences import sentence_spans
from memem.text.stems import english_stem

_LONGEST_TEXT, _MOST_ASSERTIONS = 1200, 8

_TOKEN = re.compile(
    r"""`[^`\n]+`|(?<!\w)['"][^'"\n]{1,60}['"](?!\w)|[=!<>]{2,3}|[=%,;:—]"""
    r"|(?<![\w.])-?\d+(?:[.,:]\d+)*(?![A-Za-z_]\w*\d)|(?<!\S)(?:--?|[./~@]+)\w[\w./-]*(?<!\.)"
    r"|\w+(?:[./'’-]\w+)*[+#/]*"
)
_CODE_LIKE = re.compile(r"^[-./~@=!<>]|\w[_./]|_\w|^[a-z]+[A-Z]")
_LEAD_IN = re.compile(
    r"(?i)^(?:[^`'\"]|\w'\w)*?(?:\byou to|(?<!limit )\bis to(?! be)"
    r"|\b(?:ensure|sure) (?:that )?(?:you)?"
    r"|\b(?:remember|decided|agreed) (?:to|that)|\bnow on,|\bforward,|^(?:\w+ ){1,5}?"
    r"(?:instructions?|thing|plans?|mind):)\s*"
)
_SCOPE = re.compile(r"(?i)(?:^|, )((?:when|for|in) [^,]{3,60}),")
_ASIDE = re.compile(
    r"(?i),? \b(?:because|since|so that|even if|otherwise|to (?:avoid|keep|make|ensure|indicate"
    r"|help|prevent|save|improve))\b.*|, (?:so|as|which|it|they)\b.*| [-–—] .*|\([^()]*\)"
    r"|\b(?:from now on|going forward|moving forward|in (?:the )?future|as of \w+|after all)\b"
    r"|\b(?:start|begin) (?=\w+ing\b)|,? (?:until|till|through) (?:next )?\w+day\b"
)
_CHANGE = re.compile(
    r"(?i)\b(?:(?<!from )now(?! on)|no longer|any ?more|instead|switch\w*|chang(?:ed|e of|ing)"
    r"|moved|moving (?:to|off)|migrat(?:ed|ing)|raised|lowered|increased|reduced|bumped|upgraded"
    r"|renamed"
    r"|replac(?:ed|ing)|dropp(?:ed|ing)|ditch\w*|stop\w* using|correction|actually|wrong|outdated"
    r"|scratch that|after all|update(?=:)|ahora|agora|maintenant|désormais|jetzt|teraz|теперь)\b"
)
_GIVING_UP = re.compile(
    r"(?i)\b(?:no longer|instead of|rather than|stop(?:ped)? using|(?:dropp|ditch|remov)(?:ed|ing)"
    r"|(?:got|get|getting) rid of|(?:off|away from)(?= \w)|(?<=ed )off|no more|do(?:es)? ?n[o'’]?t"
    r"|(?:is|are|wo|ca)n['’]t|cannot|never|not|no(?!,))\b"
)
_FROM_TO = re.compile(r"(?i)\bfrom (?=(?:\S+ ){1,3}to \S)|\breplac\w+ (?=(?:\S+ ){1,3}with \S)")
_DENIED = "¬"
_CLAUSE = re.compile(r"; |,? (?:and|but) (?:from now on, |then |also )?")
_DEPENDENT = re.compile(
    r"(?i)(?:because|otherwise|this|that|these|so|the reason|\*\*|error:|[-*] |因为|否则|这样)"
)
_PRONOUN = re.compile(r"(?i)(?:it|they)\b(?!['’])")


class Value(NamedTuple):
    text: str
    form: Literal["number", "literal", "name", "word"]
    kind: int
    """Its group among things that rival each other, or 0."""
    link: str
    """The word that ties it to its subject."""


@dataclass
class Assertion:
    text: str
    """In words that stand alone."""
    subject: set[str] = field(default_factory=set)
    scope: set[str] = field(default_factory=set)
    """The part of the subject that says where it holds."""
    topic: set[str] = field(default_factory=set)
    """The part that stands before the verb."""
    values: list[Value] = field(default_factory=list)
    denied: set[str] = field(default_factory=set)
    is_change: bool = False
    """It says that it takes the place of something."""
    is_additive: bool = False
    is_negative: bool = False
    leans: bool = False
    """Its subject was a pronoun."""

    @property
    def asserted(self) -> set[str]:
        return self.subject | {value.text for value in self.values}


@lru_cache(maxsize=4096)
def assertions(text: str) -> tuple[Assertion, ...]:
    """None for a long text, which makes no one claim. Reasons are not assertions."""
    if len(text) > _LONGEST_TEXT or "```" in text:
        return ()
    found: list[Assertion] = []
    for line in text.split("\n"):
        for start, end in sentence_spans(line):
            sentence = line[start:end]
            pronoun = _PRONOUN.match(sentence) if found else None
            if pronoun and (owner := _before_verb(found[-1].text)):
                found.append(_read(owner + sentence[pronoun.end() :], is_change=False))
                found[-1].leans = True
            elif not (found and (pronoun or _DEPENDENT.match(sentence))):
                is_change = bool(_CHANGE.search(sentence))
                found += (_read(clause, is_change=is_change) for clause in _clauses(sentence))
    return tuple(found) if len(found) <= _MOST_ASSERTIONS else ()


def _clauses(sentence: str) -> Iterator[str]:
    """A clause that shares its subject with the first is given that subject."""
    start, owner = 0, ""
    for joint in _CLAUSE.finditer(sentence):
        left, right = sentence[start : joint.start()], sentence[joint.end() :]
        opening = right.lower().split()[:4]
        verbs = [place for place, word in enumerate(opening) if _is_verb(word)]
        is_quoted = left.count("`") % 2 or left.count('"') % 2
        # "Don't use npm; use pnpm" is one thought.
        if is_quoted or not verbs or len(opening) < 2 or _GIVING_UP.search(left):
            continue
        if any(map(_is_verb, left.lower().split())) and not _ASIDE.search(left.replace("(", "")):
            yield owner + left
            shares = verbs[0] == 0 and (opening[0].endswith("s") or opening[0] == "are")
            start, owner = joint.end(), f"{_before_verb(sentence)} ".lstrip() if shares else ""
    yield owner + sentence[start:]


def _before_verb(sentence: str) -> str:
    said = sentence.split()
    place = next((n for n, word in enumerate(said) if n and _is_finite(word.lower())), 0)
    return " ".join(said[:place]) if place <= 5 and said[0].lower() not in ("we", "i") else ""


def _is_verb(word: str) -> bool:
    stem = english_stem(word)
    return word in words.COPULAS or any(
        stem in verbs for verbs in (words.TYING, words.ADDITIVE, words.OTHER_VERBS)
    )


def _is_finite(word: str) -> bool:
    return word in words.COPULAS or (_is_verb(word) and word.endswith("s") and word != "tests")


def _core(clause: str) -> str:
    """Without what leads into it and what gives its reason. A scope that leads in moves behind."""
    rest = _ASIDE.sub(" ", _LEAD_IN.sub("", clause) or clause)
    while shorter := _LEAD_IN.sub("", rest) if _LEAD_IN.match(rest) else "":
        rest = shorter
    if scope := _SCOPE.search(clause):
        rest = f"{rest.replace(scope[1], '').strip(' ,.')} {scope[1]}"
    return _GIVING_UP.sub(f" {_DENIED} ", _FROM_TO.sub(f" {_DENIED} ", rest))


def _read(clause: str, *, is_change: bool) -> Assertion:
    found = Assertion(clause.strip(), is_change=is_change)
    tokens = [t for part in _core(clause).split(_DENIED) for t in (_DENIED, *_TOKEN.findall(part))]
    tokens = [token for token in tokens[1:] if token == _DENIED or not _is_aside(token)] or [""]
    lowered = [token.lower() for token in tokens]
    verb = next((n for n, word in enumerate(lowered) if n and _is_finite(word)), 0)
    verb = 0 if _DENIED in lowered[: verb - 1] else verb
    is_denying, link, scope = False, "", False
    for place, (token, word) in enumerate(zip(tokens, lowered, strict=True)):
        stem = english_stem(word)
        if token == _DENIED:
            is_denying, found.is_negative = True, found.is_negative or place <= verb + 1
        elif word in ",;:":
            is_denying, link, scope = False, "", False
        elif word in words.COPULAS or word in words.LINKS:
            ends_denial = bool(found.denied) and word not in words.COPULAS
            is_denying, link, scope = is_denying and not ends_denial, word, word in words.SCOPES
        elif value := _value(tokens, place, link) if place >= verb else None:
            if is_denying:
                found.denied.add(value.text)
            else:
                found.values.append(value)
        elif stem in words.TYING:
            link = "use"
        elif not (place and tokens[place - 1][-1].isdigit() and stem in words.UNITS):
            key = word if _CODE_LIKE.search(token) else words.SYNONYMS.get(stem, stem)
            if key == "run" and not found.subject.isdisjoint(found.topic):
                continue  # "the tests run with X" says no more than "the tests use X"
            (found.denied if is_denying else found.subject).add(key)
            found.scope |= {key} if scope else set()
            found.topic |= {key} if place < verb else set()
            found.is_additive |= stem in words.ADDITIVE and place >= verb and not scope
            link = link if not _is_verb(word) or scope else word
    found.is_additive |= bool(re.search(r"(?i)\b(?:also|too|as well)\b", clause))
    return found


def _is_aside(token: str) -> bool:
    word = re.sub(r"['’](?:s|d|ll|re|ve|m)$", "", token.lower())
    return english_stem(word) in words.ASIDES and word not in ("from", "just") and token != "A"


def _value(tokens: list[str], place: int, link: str) -> Value | None:
    token, before = tokens[place], tokens[place - 1].lower() if place else ""
    following = tokens[place + 1] if place + 1 < len(tokens) else ""
    word, is_tied = token.lower(), before in words.COPULAS | words.LINKS or before == _DENIED
    is_tied = is_tied or english_stem(before) in words.TYING
    if re.match(r"-?\d", token):
        unit = following if english_stem(following.lower()) in words.UNITS else ""
        is_attribute = english_stem(before) in words.ATTRIBUTES or before != tokens[place - 1]
        if following == ":" or not (is_tied or unit or (is_attribute and place > 1)):
            return None  # a label, as in "Worker 2"
        unit = unit.removesuffix("s") if len(unit) > 2 else unit
        return Value(f"{token.replace(',', '')}{unit}", "number", 0, link)
    bare = token.strip("`'\"")
    known = bare.lower() if bare.lower() in words.kind_of() else bare.lower().removesuffix("s")
    kind = words.kind_of().get(known, 0)
    if kind and (known not in words.EVERYDAY or is_tied or bare != token):
        return Value(known, "name", kind, link)
    if bare != token or _CODE_LIKE.search(token):
        return Value(bare, "literal", 0, link)
    if place and token[:1].isupper():
        return Value(word, "name", 0, link)
    is_last = not following or following in (",", ";", _DENIED, "for", "as")
    is_chosen = english_stem(before) in words.TYING or before in ("with", "to", "via", _DENIED)
    if is_chosen and is_last and token.isalpha() and not _is_verb(word) and word != "just":
        return Value(word, "word", 0, link)
    return None

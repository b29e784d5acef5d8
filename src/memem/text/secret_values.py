"""Tells a credential from what stands in the same place: a name, a type or a placeholder."""

import re

_WORDS = """
    str string int bytes bool boolean any text varchar char number float object dict list secretstr
    optional none null nil undefined true false yes no on off required empty unset set missing
    redacted private hidden masked removed todo tbd env example placeholder value input unknown
    invalid valid wrong correct incorrect expired same ok bearer basic foo bar inherit include omit
    password passwd pass pwd pw token key apikey secret credentials user username await new
"""
_NOT_SECRETS = frozenset(_WORDS.split())
_PLACEHOLDER = (
    r"(?i)\A(?:[<\[{(]|\$[{(]|\$[a-z_]+\Z|(?-i:\$[A-Z_][A-Z0-9_]*\Z)|%[(s]|%\w+%\Z|#\{|op://)"
    r"|(?<![a-z0-9])(?:your|placeholder|redacted)(?![0-9])|[-_]here\Z|\A[x*•._-]+\Z|\.\.\.\Z|…"
)
_PATH = r"(?:~/|\.\.?/|[A-Za-z]:\\|[a-z]+://|/[a-z._-]+(?:/|\Z))"
_CODE = (
    r"[!&*@:-]{0,2}(?:[A-Za-z_$][\w$]*+(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*+)*+)"
    r"(?P<call>[(\[<])?"
)


def is_literal(value: str) -> bool:
    """Whether this could be a credential itself, rather than a stand-in for one."""
    return (
        len(value) >= 3
        and value.lower() not in _NOT_SECRETS
        and not re.search(_PLACEHOLDER, value)
        and not re.match(_PATH, value)
        and any(map(str.isalnum, value))
    )


def is_name(value: str) -> bool:
    """Whether it reads as the name of a credential, such as `GITHUB_TOKEN` or `newPassword`."""
    return bool(
        re.fullmatch(r"[A-Z][A-Z0-9]*+(?:_[A-Z][A-Z0-9]*+)++|[A-Za-z_]+", value)
        and re.search(r"(?i)(?:pass(?:word|wd)?|pwd?|secret|token|key)s?\Z", value)
        and not value.isalpha() & value.islower()
    )


def is_code(value: str) -> bool:
    """Whether unquoted text is an expression: a call, a subscript or an attribute."""
    match = re.match(_CODE, value)
    if not match:
        return False
    if match["call"]:
        return True
    dotted = match.end() >= len(value.rstrip("!?")) and re.search(r"\.|::|->", value)
    return bool(dotted) and not is_random(value) and not re.search(r"\d\d\Z", value)


def is_random(value: str) -> bool:
    """Whether some stretch of it looks generated, rather than made of words."""
    for run in re.findall(r"[A-Za-z0-9]{8,}", value[:500]):
        words = len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", run))
        digits = sum(map(str.isdigit, run))
        if digits >= 4 or (words >= 4 and len(run) < 3.5 * words) or len(run) > 12 + 7 * words:
            return True
    return False


def is_unlike_a_word(value: str) -> bool:
    """Whether it has the digits or signs that people put in passwords and not in prose."""
    if re.fullmatch(
        r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|hs|rs|es|ed|oauth|v)-?[\d.]+(?:id|-[a-z-]+)?"
        r"|\d{1,4}\+?-?(?:bits?|bytes?|char[a-z]*|digits?|days?|hours?|min[a-z]*|[smhdk])"
        r"|[\d.,+-]{1,5}",
        value,
    ):
        return False
    return bool(re.search(r"[0-9]|[A-Za-z][@#$%^&!][A-Za-z]", value)) or is_random(value)

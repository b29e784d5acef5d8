"""Where credentials are found: vendors' prefixes, fixed shapes, and telltale surroundings.

A pattern is compiled only once one of its hints is seen. To stay linear, each repeat is
bounded, or is possessive and ends the match. Only key blocks span lines, so a note can be
redacted again line by line with the same result.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from memem.text.secret_values import is_code, is_literal, is_name, is_random, is_unlike_a_word

REDACTED = "[redacted]"

# Prefixes that nothing but a credential has.
_SURE_PREFIXES = """
    sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-live- sk-test- AIza GOCSPX- ya29.
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt- glcbt- gloas-
    xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xoxe. xapp-
    sk_live_ sk_test_ rk_live_ rk_test_ whsec_ dop_v1_ doo_v1_ dor_v1_ pypi-Ag
    shpat_ shpss_ shpca_ shppa_ sq0atp- sq0csp- dckr_pat_ lin_api_ sb_secret_ sntrys_ sntryu_
    AGE-SECRET-KEY- PMAK- NRAK- ATATT3 tskey- xkeysib- dp.pt. dp.st. pscale_tkn_ pscale_pw_ lsv2_
"""
# Prefixes that identifiers have too (`hf_hub_download`), so the rest must look generated.
_LIKELY_PREFIXES = """
    sk- sk_ hf_ npm_ pypi- SG. hvs. hvb. hvr. gsk_ xai- pplx- r8_ sbp_ ntn_ nfp_ glsa_ glc_
    rubygems_ figd_ fm2_ pul- nvapi- tvly- pcsk_ 1//0
"""
_PREFIXES = dict.fromkeys(_SURE_PREFIXES.split(), True) | dict.fromkeys(
    _LIKELY_PREFIXES.split(), False
)

# A word starts here, perhaps after an escape such as `\n`, `%3D` or a terminal colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9][0-9A-Fa-f])|(?<=[0-9]m))"
_QUOTE = r"""(?:\\{0,3}["'`])"""
_BARE = r"""[^\s"'`\\,;\u2018-\u201f\u3000-\u9fff\uff00-\uffef]"""
# A quoted value, or a bare one without the punctuation that follows it.
_VALUE = (
    r"""(?:[bru]?(?P<quote>\\{0,3}["'`]|''|[“‘「])(?![\s"'`,;)])"""
    r"""(?P<quoted>(?:(?!\\n)[^\r\n]){1,400}?)(?:(?<!\\)(?P=quote)|[”’」])"""
    rf"""|{_QUOTE}?(?P<bare>{_BARE}++))"""
)
_STRONG = r"pass(?:word|wd|phrase|code)|secret|(?:api|access|account|private|master|app)[_ -]?key"
_WEAK = r"token|key|auth|credentials?|(?<![a-z])(?:pass|pwd?|pat)"
_SUFFIX = r"(?:[_-]?(?:key|base|value|data|prod|production|staging|dev|test|live|old|new|\d)){0,2}"
_NAME = rf"(?:(?P<strong>{_STRONG})|{_WEAK}){_SUFFIX}"
_NAME_HINTS = ("pass", "secret", "key", "token", "auth", "credential", "pw", "pat")
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{3,5}"


class Found(NamedTuple):
    """A value that a rule matched, as it was written, and the match it is part of."""

    value: str
    match: re.Match[str]
    text: str

    @property
    def quoted(self) -> bool:
        return bool(self.match.groupdict().get("quoted"))


def _literal(found: Found) -> bool:
    return is_literal(found.value) and not is_name(found.value)


def _opaque(found: Found) -> bool:
    """In running text, only what cannot be a word or an expression counts."""
    value = found.value
    return _literal(found) and len(value) >= 6 and is_unlike_a_word(value) and not is_code(value)


def _assigned(found: Found) -> bool:
    value, match = found.value, found.match
    if not _literal(found) or (not found.quoted and is_code(value)):
        return False
    before = found.text[max(0, match.start() - 40) : match.start()]
    name = re.split(r"[^\w-]|\\[nrt]", before)[-1] + found.text[match.start() : match.end("name")]
    environment = name.isupper() and name not in ("KEY", "PASS", "PWD", "PAT")
    if re.search(r"(?i)key\d*\Z", name) and not match["strong"]:
        vendor = re.search(r"(?i)sign|crypt|licen|auth|service|admin|subscription|deploy", name)
        public = re.search(r"(?i)pub|cache|primary|foreign|sort|partition|idempot|storage", name)
        return bool(vendor or environment) and not public and is_random(value)
    if re.search(r"(?i)(?:page|next|continuation|max|per|first|last|[be]os|pad)[_-]?token", name):
        return False
    if " " in value:
        message = re.search(r"(?i)pass|secret|key|required|invalid|must|enter|\$\{|[.:]\Z", value)
        return "pass" in (match["strong"] or "") and not message
    if is_unlike_a_word(value):
        return len(value) >= (4 if match["strong"] or environment else 6)
    if not (match["strong"] or environment or re.search(r"(?i)[_-](?:pass|token)\Z", name)):
        return len(value) >= 16 and (found.quoted or "-" in value)
    if found.quoted or (environment and match["sign"] == "="):
        return True
    # One plain word is a password in a settings file, but prose or code when more follows.
    ends_line = re.match(r"[ \t]*(?:[\r\n#]|\\[rn]|[\"'`]|\Z)", found.text[match.end() :][:20])
    if match["sign"] == "=":
        return not match["bare"].endswith(")") and not found.text.startswith(",", match.end())
    return bool(ends_line) and value == match["bare"] and value.islower() and "_" not in value


def _stated(found: Found) -> bool:
    if found.match["strong"] and found.quoted and found.match["quote"] != "`":
        return _literal(found)
    return _opaque(found) and (bool(found.match["strong"]) or len(found.value) >= 10)


def _argument(found: Found) -> bool:
    prose = re.fullmatch(
        r"-.*|[A-Z_]+|flags?|options?|arguments?|and|the|for|with|was|when|instead|from|that|not",
        found.value,
    )
    return _opaque(found) or (bool(found.match["strong"]) and _literal(found) and not prose)


class Rule(NamedTuple):
    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[Found], bool] | None = None


# Matched against the text as written. The secret is the group `bare`, `quoted` or `whole`.
_SHAPES = {
    "private key": Rule(
        ("PRIVATE KEY",),
        # Up to the END line or, without one, as far as the text still looks like a key.
        rf"(?P<whole>-{{3,5}} ?BEGIN {_KEY_LABEL}"
        rf"(?:(?:(?!BEGIN |END )[\s\S])*+END {_KEY_LABEL}"
        r"|(?:(?:[\s>\"',+]|\\+[rn]|\d{1,6}[\t→])*+"
        r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]*+|[A-Za-z0-9+/=]{16,}+"
        r"|(?<!\w )[A-Za-z0-9+/=]++(?=[\r\n\\]|\Z)))++))",
    ),
    "PuTTY key": Rule(
        ("Private-Lines:",), r"Private-Lines: \d+\s+(?P<whole>(?:\s?\s?[A-Za-z0-9+/=]{16,}+)++)"
    ),
    "JWT": Rule(("eyJ",), rf"{_START}(?<![_-])(?P<whole>eyJ[\w-]{{5,4000}}+(?:\.[\w-]++){{2,4}})"),
    "AWS key id": Rule(
        ("AKIA", "ASIA"), rf"{_START}(?P<whole>AKIA[A-Z0-9]{{8,}}+|ASIA[A-Z0-9]{{16}})"
    ),
    "AWS secret beside its id": Rule(
        ("AKIA", "ASIA"),
        r"A[KS]IA[A-Z0-9]{12,20}\b[^\r\n]{1,40}?(?<![\w/+])(?P<whole>[A-Za-z0-9/+]{40})(?![\w/+])",
        lambda found: is_random(found.value) and not found.value.islower(),
    ),
    "Azure client secret": Rule(("Q~",), r"(?P<whole>[\w~.-]{3}\dQ~[\w~.-]{20,}+)"),
    "Twilio": Rule(("SK",), r"(?P<whole>SK(?<!\w..)[0-9a-f]{24,}+)"),
    "Databricks": Rule(("dapi",), r"(?P<whole>dapi[0-9a-f]{24,}+)"),
    "Mailgun": Rule(("key-",), r"(?P<whole>key-(?<![\w-]....)[0-9a-f]{32})\b"),
    "Mailchimp": Rule(("-us",), r"\b(?P<whole>[0-9a-f]{32}-us\d\d?)\b"),
    "Telegram": Rule((":AA",), r"(?<!\d)(?P<whole>\d{6,12}:AA[\w-]{16,}+)"),
    "Discord": Rule(
        ("MT", "Mj", "Mz", "ND", "NT", "Nj", "Nz", "OD", "OT"),
        r"(?P<whole>[MNO](?<![\w-].)[DTjz][\w-]{20,26}+\.[\w-]{6}\.[\w-]{20,}+)",
    ),
    "webhook": Rule(
        ("hooks",),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch)/(?P<bare>[\w/@.-]{8,}+)",
        _literal,
    ),
    "Teams webhook": Rule(("/webhookb2/",), r"/webhookb2/(?P<bare>[\w/@-]{8,}+)", _literal),
    "MySQL password": Rule(
        ("mysql", "mariadb"), rf"(?:mysql|mariadb)[^\r\n|;&]{{0,200}}? -p(?!\d+:){_VALUE}", _literal
    ),
    "password option": Rule(
        ("sshpass", " login ", "redis-cli", "mongo"),
        r"(?:sshpass -p ?|(?:(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)? -)"
        rf"[^\r\n|;&]{{0,200}}? -p (?!\d+:)|redis-cli[^\r\n|;&]{{0,200}}? -a ){_VALUE}",
        _literal,
    ),
    "curl user": Rule(
        ("curl",),
        rf"(?<!\S)(?:-u ?|--(?:proxy-)?user[ =]){_QUOTE}?[\w.@+${{}}-]{{0,100}}+:(?P<bare>{_BARE}++)",
        lambda found: _literal(found) and not re.fullmatch(r"\d{1,4}|//.*", found.value),
    ),
}

# Matched against the text in lower case.
_SURROUNDINGS = {
    "URL password": Rule(
        ("://",),
        r"""://[^\s:/"'`\[]{0,200}+:(?!\d{1,5}(?:[/?#,)]|\s))"""
        r"""(?P<whole>[^\s/"`\\]{1,1000}(?=@[\w\[$<{.-])|[^\s@"`\\:]{1,100}+(?=@\w))""",
        _literal,
    ),
    "URL token": Rule(
        ("://",),
        r"://(?P<whole>[\w.~%-]{16,1000}+)(?::|:x-oauth-basic)?@",
        lambda found: is_random(found.value),
    ),
    "URL query": Rule(
        ("sig", "key=", "code="),
        r"[?&;](?:sig|(?:x-amz-|x-goog-)?signature|key|code)=(?P<whole>[\w%.~+/=-]{12,}+)",
        lambda found: is_random(found.value),
    ),
    "Authorization header": Rule(
        ("authorization",),
        rf"authorization{_QUOTE}?\]?[ \t]?[:=,][ \t]{{0,9}}{_QUOTE}?"
        rf"(?:(?P<scheme>bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm) )?(?P<bare>{_BARE}++)",
        lambda found: (
            _opaque(found)
            or (bool(found.match["scheme"]) and _literal(found) and len(found.value) >= 16)
        ),
    ),
    "bearer token": Rule(("bearer ",), r"bearer (?P<bare>[\w.~+/=-]{8,}+)", _opaque),
    "basic credentials": Rule(
        ("basic ",),
        r"basic (?P<whole>[a-z0-9+/]{12,}+={0,2})",
        lambda found: len(found.value) % 4 == 0 and is_random(found.value),
    ),
    "Cookie header": Rule(
        ("cookie",),
        rf"cookie{_QUOTE}?[:=][ \t]{{0,9}}{_QUOTE}?"
        rf"(?P<whole>[\w.-]{{1,100}}+={_BARE}++(?:; ?[\w.-]{{1,100}}+={_BARE}*+)*+)",
        lambda found: any(
            len(value) >= 6 and is_literal(value) and not is_code(value)
            for value in re.findall(r"=([^;]*)", found.value)
        ),
    ),
    "option": Rule(
        ("--",),
        rf"--(?:[a-z]{{1,20}}-){{0,3}}(?:(?P<strong>{_STRONG})|token|pass) {_VALUE}",
        _argument,
    ),
    "SQL password": Rule(
        ("identified ", "password '"),
        rf"(?:identified (?:with \w{{1,40}} )?by|(?:with|login|encrypted) password) (?=['\"]){_VALUE}",
        _literal,
    ),
    "XML element": Rule(("</",), rf"<(?:{_STRONG}|token)>(?P<whole>[^<\s]{{1,400}}+)</", _literal),
    "assignment": Rule(
        _NAME_HINTS,
        rf"(?P<name>{_NAME})(?:{_QUOTE}\]?|\*\*)?(?:: ?&?(?:str|string|secretstr)(?= ?=))?"
        rf"(?P<sign>[ \t]{{0,40}}+(?::=|=>|=(?!=)|:(?!:)|：)(?:\*\*(?= ))?[ \t]{{0,40}}+){_VALUE}",
        _assigned,
    ),
    "statement": Rule(
        _NAME_HINTS[:4],
        rf"(?:(?P<strong>{_STRONG})|token){_SUFFIX}`?(?: (?:for|of|on|to|in)(?: [\w.@'/-]{{1,40}}+){{1,4}}?)?"
        rf"(?: (?:is|was|to|be|=)(?: (?:now|still|just|set to|changed to))?:?|:)? (?:\*\*)?(?={_VALUE})",
        _stated,
    ),
    "Chinese statement": Rule(
        ("密码", "密碼", "口令", "密钥", "秘钥", "令牌", "token", "key", "パスワード"),
        r"(?:(?P<strong>密[码碼钥]|口令|秘钥|パスワード)|令牌|(?:token|key)(?= ?[是为]))"
        rf" ?(?:就?是|为|為|[改设换][成为]|设置[成为]|は)?[:：=]? ?{_VALUE}",
        _stated,
    ),
}


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each secret, in no order. They may overlap."""
    for prefix, sure in _PREFIXES.items():
        if prefix in text:
            for match in _prefixed(prefix).finditer(text):
                rest = match["rest"]
                if is_random(rest) or (is_literal(rest) and (sure or _is_made_up(prefix, rest))):
                    yield match.span()
    # "İ" is the one letter whose lower case is longer, which would shift every offset.
    lowered = text.replace("İ", "i").lower()
    for rules, subject in ((_SHAPES, text), (_SURROUNDINGS, lowered)):
        for rule in rules.values():
            for hint in rule.hints:
                if hint in subject:
                    yield from _apply(rule, subject, text)
                    break


def _is_made_up(prefix: str, rest: str) -> bool:
    """Keys typed by hand, such as `sk-demo-12345`, are too regular to look generated."""
    return prefix in ("sk-", "SG.", "hvs.") and bool(re.search(r"\d\d", rest))


@cache
def _prefixed(prefix: str) -> re.Pattern[str]:
    # Starting with the literal lets the engine skip ahead; the boundary is checked behind it.
    literal = re.escape(prefix)
    rest = r"[\w-]{6,}+(?:\.[\w-]{12,}+)*+=*+"
    return re.compile(rf"{literal}(?<={_START}{literal})(?P<rest>{rest})", re.ASCII)


def _apply(rule: Rule, subject: str, text: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(rule.pattern, subject, re.ASCII):
        groups = match.groupdict()
        group = next(name for name in ("quoted", "bare", "whole") if groups.get(name))
        start, end = match.span(group)
        value = text[start:end]
        if group == "bare":
            value = value.rstrip(".:?)]}>*")
        if not rule.accepts or rule.accepts(Found(value, match, text)):
            yield start, start + len(value)

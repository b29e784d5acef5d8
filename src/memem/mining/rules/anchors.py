"""Ties a finding to the files that it is about and to the error that it explains."""

import re
from pathlib import PurePosixPath

from memem.mining.rules.exchange import Exchange
from memem.mining.rules.finding import Finding
from memem.mining.rules.wording import topic

_MOST_PATHS = 3
_SHORT_SUMMARY = 15
_PATH = re.compile(r"(?<![A-Za-z0-9_./:~@-])(?:\./)?((?:[\w.*-]+/)*[\w.*-]+/?)", re.ASCII)
_SOURCE_FILE = re.compile(
    r"[\w.*-]+\.(?:py|pyi|[cm]?[jt]sx?|go|rs|rb|exs?|java|kt|swift|c|h|cc|cpp|cs|php|sh|sql|vue|css"
    r"|scss|html|mdx?|json|ya?ml|toml|ini|cfg|conf|tf|proto|lock|gradle|xml)|Dockerfile|Makefile"
)
_PRODUCT = re.compile(r"(?i)(?:node|next|nuxt|vue|three|d3|chart|express|nest|react|xterm)\.js")
_TELLING = re.compile(
    r"(?i)error|exception|fatal|panic|fail|cannot|can't|could not|not found|no such|denied"
    r"|refused|undefined|timed out|错误|失败"
)
_SPECIFIC = re.compile(r"(?:Error|Exception|error|fatal|panic)(?:\[[\w-]+\]| TS\d+)?[:)] ?\S")
_PASTED = re.compile(r"[\w.]*(?:Error|Exception|error|fatal|panic)(?:\[\w+\]| TS\d+)?: .+")
_GENERIC = re.compile(
    r"(?i)\W*(?:warn|exit code|traceback|error: (?:command failed|exit)"
    r"|\d+ (?:failed|errors?|tests?)|failures?\W*$|errors?\W*$|total errors"
    r"|raise |found \d+ error|.*FAILED +\[)"
)


def paths(finding: Finding, exchange: Exchange) -> tuple[str, ...]:
    """The files that it names, else the few that were edited for it."""
    edited = list(dict.fromkeys(e.message.text for e in exchange.work if _inside(e.message.text)))
    named = []
    for word in _PATH.findall(f"{finding.title} {finding.body}"):
        word = word.rstrip(".")
        known = [path for path in edited if f"/{path}".endswith(f"/{word}")]
        if known or _looks_like_path(word):
            named += known[:1] or [f"{word}**" if word.endswith("/") else word]
    named = [path for path in named if not any(o.endswith(f"/{path}") for o in named)]
    if named or (finding.by_user and finding.importance > 3):
        return tuple(dict.fromkeys(named))[:_MOST_PATHS]
    if finding.turn is not exchange.closing and not finding.by_user and len(edited) > 1:
        # The edits that came straight after it.
        after = finding.turn.position
        edited = [e.message.text for e in exchange.edits if after < e.position <= after + 2]
    elif len(edited) > _MOST_PATHS or len(finding.turn.sentences) > _SHORT_SUMMARY:
        concerned = [path for path in edited if topic(PurePosixPath(path).stem) <= finding.topic]
        listed = [path for path in edited if PurePosixPath(path).name in finding.turn.message.text]
        edited = concerned or listed
    return tuple(filter(_inside, edited)) if len(edited) <= _MOST_PATHS else ()


def _inside(path: str) -> bool:
    return not re.match(r"[/~\\]|\.\.|[A-Za-z]:|\.git/", path)


def _looks_like_path(word: str) -> bool:
    if not _inside(word) or _PRODUCT.fullmatch(word) or re.match(r"[\w-]+\.\w+/", word):
        return False
    return (word.endswith("/") and word != "./") or bool(
        _SOURCE_FILE.fullmatch(word.rsplit("/", 1)[-1])
    )


def errors(finding: Finding, exchange: Exchange) -> tuple[str, ...]:
    """The telling lines of the failure that a bug fix explains."""
    position = finding.turn.position
    earlier = exchange.previous.errors[-1:] if exchange.previous and not exchange.errors else []
    failures = [*earlier, *(e for e in exchange.errors if e.position < position)][-4:]
    for failure in reversed(failures):
        lines = _telling_lines(failure.message.text)
        adjacent = position - failure.position <= (6 if len(exchange.errors) == 1 else 3)
        related = len(topic(" ".join(lines)) & finding.topic) >= 2
        recent = failure is failures[-1] or position - failure.position <= 6
        if lines and ((related and recent) or (adjacent and not earlier)):
            return lines
    if exchange.prompt and exchange.troubled:
        pasted = _telling_lines(exchange.prompt.message.text)
        return tuple(found[0] for line in pasted if (found := _PASTED.search(line)))
    return ()


def _telling_lines(output: str) -> tuple[str, ...]:
    printed = (line for line in output[:8000].splitlines() if not line.startswith("$ "))
    lines = [line.strip().removeprefix("E  ").strip()[:200] for line in printed]
    lines = [line for line in lines if _TELLING.search(line) and not _GENERIC.match(line)]
    return tuple(dict.fromkeys([line for line in lines if _SPECIFIC.search(line)] or lines))[:2]

"""Splits a message into the sentences its author wrote, without code, logs or pasted pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from memem.mining.rules.cues import Cue, cues_in
from memem.text.terms import CJK

# Of a longer message, only the two ends are read: nobody types what lies between.
_HEAD, _TAIL = 16_000, 3_000
_LONGEST_SENTENCE = 600

_LINE = re.compile(r"[^\n]*\n?")
_MARKER = re.compile(r"\s*(?:(#{1,6}) +|([-*+•] +|\d{1,2}(?:[.)] +|、)|[✅✓✔❌⚠]\ufe0f? *))?")
_FENCE = re.compile(r'\s*(```|~~~|"""|<([a-zA-Z][\w-]*)(?: [^<>]{0,200})?>\s*$)')
_CODE = r"`[^`\n]{1,200}`"
_QUOTED = re.compile(rf'{_CODE}|"[^"\n]{{1,300}}"|“[^”\n]{{1,300}}”|「[^」\n]{{1,300}}」')
_END = re.compile(
    # The opening look-ahead only saves trying every branch at every letter.
    rf"(?=[^\w ]| [-–—:])(?:{_QUOTED.pattern}|\.\.\."
    r"|(?i:(?<=\be\.g|\bi\.e|\betc)|(?<=\bvs)|(?<=approx))\."
    r"|(?P<end>[.!?][*)]{0,2}(?=\s|$)|[。！？]+| :[()](?=\s))"
    # "X is so, so I'll do Y" is a finding and a plan, and each is judged alone.
    r"|(?P<turn>(?:,(?: so)?| [-–—]) (?=I'll |I need to |[Ll]et me )|，(?=让我|我来|我需要|我将)))"
)
_TITLE_LINE = re.compile(r"\*\*[^*]{1,50}\*\*[:：]?|[^\W\d]+(?: \w+){0,2}[:：]")
OPTION_LABEL = re.compile(
    r"(?i)(?:option|approach|方案|选项) ?[1-5a-e一二三四五](?![a-z])[ *:：.)—–-]+"
)
_COMMAND = re.compile(r"\s*```\w*\n\s*([^\n`]{3,100})\n\s*```")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
_DECORATION = re.compile(
    rf"(?=[^\w ]| [(:o])(?:({_CODE})|\*\*|\[Image #\d+\]|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f]"
    r"|(?<!\S)@(?=\S+\.\w)| on line \d+|\\$| :[()](?!\S)"
    r"| ?\((?:lines? [\d, -]{1,20}|`?[\w./-]{1,80}:\d[\d-]{0,12}`?)\))"
)
_MACHINE = re.compile(
    r"""[>|$➜❯{}\[\]<]|//|/\*|@@|\+\+\+|---|===|diff\ --git|Traceback|File\ "|at\ \S+[(:]\S*$
    |at\ \S+\ \(|E\ {2}|\d{4}-\d\d-\d\d[T\ ]\d|\d\d:\d\d:\d\d|npm\ (?:ERR|WARN)
    |(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAILED|FAIL|PASSED)\b|(?:error|warning|fatal|hint)[:\[]
    |[\w.]{0,80}(?:Error|Exception|Warning):|[\w./-]{1,200}:\d+[:\ ]|"[^"]{1,80}":
    |(?:def|class|function|func|fn)\ \w+[(:]|(?:const|let|var)\ \w+\ =|[\w.]{1,80}\ [+:]?=[ ]
    |import\ [\w.]+$|from\ [\w.]+\ import""",
    re.VERBOSE,
)
_PASTE_FOLLOWS = re.compile(
    r"(?i)\b(?:here(?:'s| is| are)|this|these|following|below|pasted?|pasting|copied|from|"
    r"summari[sz]e|translate|review|read|see)\b[^.\n]{0,60}?\b(?:docs?|documentation|page|article|"
    r"post|readme|e-?mail|message|thread|logs?|output|text|guide|ticket|issue|snippet|file|"
    r"transcript|comment|changelog|wiki|blog|plan|report|site|website|manual)\b[^.\n]{0,60}[:?]$"
    r"|\b(?:says?|said|wrote|reads|prints|man page|summari[sz]e this|translate this):$"
    r"|(?:文档|文章|网页|页面|日志|输出|邮件|原文|内容|报错|这段)[^。\n]{0,20}[:：]$"
)
_DOCUMENT = re.compile(r"(?m)^(?:---\r?\n[\w-]{1,40}:|# \S.{0,200}\n(?:.{0,2000}\n){3})")
_QUESTION = re.compile(
    r"(?i)(?:(?:why|how|what|where|which|who|when) (?:is|are|was|do|does|did|can|should|would|if)"
    r"|(?:do|does|did|is|are|should|shall|can|could|would|will) (?:we|you|i|it|there))\b"
    r"|为什么|怎么|如何|能不能|可不可以"
)
_HAS_CJK = re.compile(f"[{CJK}]")


@dataclass(eq=False, slots=True)
class Sentence:
    text: str
    """Without links, emphasis or emoji; code spans keep their backticks."""
    start: int = 0
    end: int = 0
    line: int = 0
    depth: int = 0
    """0 in a paragraph, 1 in a list, 2 in a list within it."""
    heading: str = ""
    bare: str = field(init=False)
    """The text without what it quotes, whose words are not the author's."""
    cues: frozenset[Cue] = field(init=False)
    asks: bool = field(init=False)

    def __post_init__(self) -> None:
        self.bare = _QUOTED.sub("X", self.text)
        self.cues = cues_in(self.bare)
        marked = self.text.rstrip("。!").endswith(("?", "？", "吗", "呢"))
        self.asks = marked or bool(_QUESTION.match(self.text))

    @property
    def introduces(self) -> bool:
        return self.text.endswith((":", "："))

    def has(self, *cues: Cue) -> bool:
        """Whether it has any of these."""
        return not self.cues.isdisjoint(cues)


def is_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAS_CJK.search(text))


def length(text: str) -> int:
    """Roughly in words, so that one threshold serves both languages."""
    return len(text.split()) + (0 if text.isascii() else len(_HAS_CJK.findall(text)) * 2 // 3)


def sentences(text: str, *, typed: bool = False) -> list[Sentence]:
    """The prose of a message. In one that a person `typed`, it ends where a pasted page starts."""
    found: list[Sentence] = []
    heading, page_follows = "", False
    document = _DOCUMENT.search(text, 0, _HEAD) if typed else None
    # After a pasted document, a short last line is the person again.
    last_line = text.rfind("\n", max(len(text) - 200, 0), len(text.rstrip()))
    for number, (offset, line) in enumerate(_lines(text)):
        if document and offset >= document.start() and not 0 <= last_line < offset:
            continue
        marker = _MARKER.match(line)
        assert marker
        content = line[marker.end() :].rstrip()
        if not content and line:
            continue
        if not line or _is_machine_made(content, line, listed=bool(marker[2])):
            # Whatever was announced has come, and it has a visible end.
            page_follows = False
            continue
        if page_follows:
            break
        is_title = not (typed or marker[2]) and _TITLE_LINE.fullmatch(content)
        if (marker[1] or (is_title and length(content) <= 5)) and not OPTION_LABEL.search(content):
            heading = _clean(content[:200]).rstrip(":：")
            continue
        depth = 0 if not marker[2] else 2 if line.startswith(("  ", "\t")) else 1
        if depth and marker[2] > "\u2600" and content.endswith(":"):
            depth = 0
        base = offset + marker.end()
        for start, end in _spans(content):
            if end - start <= _LONGEST_SENTENCE and (words := _clean(content[start:end])):
                found.append(Sentence(words, base + start, base + end, number, depth, heading))
        command = content.endswith((":", "：")) and _COMMAND.match(text, offset + len(line))
        if command and found and found[-1].line == number:
            found[-1] = replace(found[-1], text=f"{found[-1].text[:-1]} `{command[1].strip()}`")
        page_follows = typed and bool(_PASTE_FOLLOWS.search(content[-200:].rstrip("\\ ")))
    return found


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its offset. A line within a fence is given as empty."""
    closer = ""
    for offset, line in _both_ends(text):
        if closer:
            closer = "" if closer in line else closer
            yield offset, ""
        elif fence := _FENCE.match(line):
            closer = f"</{fence[2]}>" if fence[2] else fence[1]
            closer = "" if closer in line[fence.end() :] else closer
            yield offset, ""
        else:
            yield offset, line


def _both_ends(text: str) -> Iterator[tuple[int, str]]:
    whole = len(text) <= _HEAD + _TAIL
    for line in _LINE.finditer(text, 0, len(text) if whole else _HEAD):
        if line[0]:
            yield line.start(), line[0]
    if not whole and (resume := text.find("\n", len(text) - _TAIL)) > 0:
        if text.count("```", _HEAD, resume) % 2:
            yield resume, "```"
        yield from ((line.start(), line[0]) for line in _LINE.finditer(text, resume) if line[0])


def _is_machine_made(content: str, line: str, *, listed: bool) -> bool:
    if content.startswith(("[redacted", "[Image")) or _LINK.match(content):
        return False
    if line.startswith(("    ", "\t")) and not listed:
        return True
    return bool(_MACHINE.match(content)) or content.endswith(("{", "}", ");", "*/"))


def _spans(line: str) -> Iterator[tuple[int, int]]:
    start = 0
    for boundary in _END.finditer(line):
        if boundary.lastgroup:
            yield start, boundary.end() if boundary["end"] else boundary.start()
            start = boundary.end()
            while start < len(line) and line[start].isspace():
                start += 1
    if start < len(line):
        yield start, len(line)


def _clean(text: str) -> str:
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    return " ".join(_DECORATION.sub(lambda found: found[1] or "", text).replace("’", "'").split())

"""What a file in `projects/` says of its project, even after a merge that went wrong."""

import re

from memem.vault.document import Document, body_start, parse_document
from memem.vault.layout import IDENTITY_KEYS, RECORD_KEY

_CONFLICT = re.compile(
    r"^<{7}(?: [^\n]*)?\r?\n(.*?)^(?:\|{7}.*?^)?={7}\r?\n(.*?)^>{7}[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)


def identity_in(text: str) -> dict[str, tuple[str, ...]]:
    """Each property's values, from both sides of any merge markers."""
    sides = [document for side in sides_of(text) for document in _documents(side)]
    found = {key: _union(sides, key) for key in IDENTITY_KEYS}
    for key in ("project", RECORD_KEY):
        names = tuple(dict.fromkeys(filter(None, (side.text(key) for side in sides))))
        found[key] = names[:1]
        found["aliases"] += names[1:]
    return found


def sides_of(text: str) -> tuple[str, ...]:
    """The text as each machine had it: two if it has merge markers, else one."""
    return tuple(dict.fromkeys(_CONFLICT.sub(side, text) for side in (r"\1", r"\2")))


def _documents(text: str) -> list[Document]:
    """A merge that keeps both sides' lines may repeat a key, and YAML would keep only the last."""
    header = text[: body_start(text)]
    keys = re.findall(r"(?m)^\w+(?=:)", header)
    if len(keys) == len(set(keys)):
        return [parse_document(text)]
    entries = re.findall(r"(?m)^\w+:.*\n(?:(?:[ \t]|- ).*\n)*", header)
    return [parse_document(f"---\n{entry}---\n") for entry in entries]


def _union(sides: list[Document], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value for side in sides for value in side.items(key)))

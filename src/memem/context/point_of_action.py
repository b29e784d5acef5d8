"""The notes about a file, and the fix for an error that was seen before."""

import os
import re
from pathlib import Path

from memem.index.filters import Filter
from memem.store import Store
from memem.text.globs import matches, relative
from memem.text.plain import printable
from memem.vault.note import Note

_SCANNED_CHARACTERS = 10_000
_SHORTEST_ERROR = 14
# What differs between two occurrences of one error: folders, line numbers, addresses and times.
_INCIDENTAL = (
    r"(?<![\w.])(?:[a-z]:)?(?:[\w.@~-]*+[/\\])++(?=[\w.-]+\.[a-z])|(?<=[a-z]):\d++(?::\d++)?(?=[:)\s]|$)"
    r"|\bline \d++|\(\d++,\d++\)|\b0x[0-9a-f]++|\bpid[ =:]*+\d++"
    r"|\b\d{4}-\d\d-\d\d[t ]?|\b\d\d:\d\d:\d\d[\d.,]*+z?|\b\d[\d.]*+ ?m?s\b"
)


def in_repository(store: Store, path: str, cwd: Path | None = None) -> str:
    """A path as notes give it: relative to the repository, or absolute when it lies outside."""
    top = store.checkout.top if store.checkout else Path(os.path.realpath(store.cwd))
    full = os.path.abspath((cwd or store.cwd) / path)
    inside = relative(full, str(top))
    inside = relative(os.path.realpath(full), str(top)) if os.path.isabs(inside) else inside
    # An assistant's worktrees lie inside the repository, and hold the same files.
    for worktrees in (".claude/worktrees/", ".worktrees/"):
        if inside.startswith(worktrees):
            inside = inside.removeprefix(worktrees).partition("/")[2]
    return printable(inside)


def why(store: Store, path: str) -> list[Note]:
    """For a person, who may name a folder, or give the path from the top of the repository."""
    from_top = store.checkout and not os.path.lexists(store.cwd / path)
    starts = [store.cwd, store.checkout.top] if store.checkout and from_top else [store.cwd]
    top = os.path.realpath(starts[-1] if not store.checkout else store.checkout.top)
    places = [in_repository(store, path, start) for start in starts]
    places = [
        "." if os.path.realpath(place) == top and os.path.isabs(place) else place
        for place in places
    ]

    def ask() -> list[Note]:
        return next(filter(None, (notes_about(store, place, within=True) for place in places)), [])

    return store.read(ask)


def notes_about(store: Store, path: str, *, within: bool = False) -> list[Note]:
    """The notes in scope whose `paths` cover a path, the most specific first.

    Call it inside `store.read`. With `within`, a folder also brings the notes on its files.
    """
    rows = store.index.db.execute(
        # Only a glob that ends like the path, is a folder of it or has a wildcard can match.
        """SELECT value, number FROM facets WHERE kind = 'path' AND (:within
        OR instr(value, :name) OR instr(:path, trim(value, './')) OR value GLOB '*[*?[\\]*')""",
        {"path": path, "name": path.rpartition("/")[2], "within": within},
    )
    closeness: dict[int, int] = {}
    for glob, number in rows:
        is_inside = within and (path == "." or matches(path, glob))
        # A file of another repository is not this one's file of the same name.
        if is_inside or (matches(glob, path) and (glob[0] == "/" or not os.path.isabs(path))):
            literal = len(glob) if "*" not in glob else len(glob.replace("*", "")) // 2
            closeness[number] = max(literal, closeness.get(number, 0))
    notes = _in_scope(store, list(closeness))
    order = sorted(notes, key=lambda n: (notes[n].stale, -closeness[n], -notes[n].importance))
    return [notes[number] for number in order]


def fixes_for(store: Store, output: str) -> list[Note]:
    """The notes in scope that list or quote an error in a command's output. Inside `store.read`."""
    if len(output) > 2 * _SCANNED_CHARACTERS:
        output = f"{output[:_SCANNED_CHARACTERS]}\n{output[-_SCANNED_CHARACTERS:]}"
    output = printable(output)
    printed = _essence(output)
    words = set(printed.split())
    rows = store.index.db.execute("SELECT value, number FROM facets WHERE kind = 'error'")
    listed = [
        number
        for line, number in rows
        if not words.isdisjoint(re.findall(r"\w{4,}", line.lower())) and _occurs(line, printed)
    ]
    notes = list(_in_scope(store, listed).values()) or _quoting(store, output)
    return sorted(notes, key=lambda note: (note.stale, note.type != "bugfix"))


def _quoting(store: Store, output: str) -> list[Note]:
    """Notes that people write have no `errors`; they quote the message in their text."""
    from memem.text.terms import terms

    signs = r"(?im)^.{0,200}?(?:(?:error|exception|fatal|panic)\S{0,12}:|错误[:：]) *(.{8,200})$"
    messages = re.findall(signs, output)[-3:] or output.strip().split("\n")[-1:]
    numbers: list[int] = []
    for message in messages:
        if _is_telling(said := _essence(message)):
            numbers += (
                number
                for (number,) in store.index.db.execute(
                    "SELECT rowid FROM words WHERE words MATCH ? LIMIT 200",
                    [" ".join(f'"{term}"' for term in terms(said)[:30]) or '""'],
                )
            )
    return [
        note
        for note in _in_scope(store, numbers).values()
        if any(_occurs(message, _essence(note.body[:_SCANNED_CHARACTERS])) for message in messages)
    ]


def _occurs(line: str, text: str) -> bool:
    said = _essence(line)
    # A stored line may have been cut short, or have had a secret taken out.
    return _is_telling(said) and all(part in text for part in said.split(" redacted "))


def _is_telling(said: str) -> bool:
    return len(said.encode()) > _SHORTEST_ERROR and (len(said.split()) > 1 or not said.isascii())


def _essence(text: str) -> str:
    words = re.findall(r"\w+", re.sub(_INCIDENTAL, " ", text.lower()))
    return f" {' '.join(words)} "


def _in_scope(store: Store, numbers: list[int]) -> dict[int, Note]:
    if not numbers:
        return {}
    condition, values = store.index.condition(Filter(projects=store.project().scope))
    among = "number IN (SELECT value FROM json_each(?))"
    return store.index.load(f"{among} AND +{condition}", [str(numbers), *values])

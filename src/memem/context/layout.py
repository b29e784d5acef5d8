"""Fitting whole notes into budgets, each once, and counting what is left out."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from memem.context import render
from memem.text.plain import count
from memem.vault.note import Note

# Claude Code passes on 10,000 UTF-16 code units, and of anything longer only the first 2,000.
MOST_CHARACTERS = 9_500
# After so many entries that did not fit, a budget counts as full.
_MOST_MISSES = 10
_LEFT_OUT = "{} left out; memory_search or `memem recall` finds them."
FRAME_TOKENS = render.tokens(render.wrap([_LEFT_OUT.format("100,000 more notes")]))
"""What the wrapper and the count cost, which a briefing's main budget pays for."""


class Briefing(NamedTuple):
    """What an assistant is told. With nothing to tell, `text` is empty."""

    text: str = ""
    notes: tuple[Note, ...] = ()
    """The notes that the text names, in its order."""
    omitted: int = 0

    @property
    def ids(self) -> list[str]:
        return [note.id for note in self.notes]

    @property
    def tokens(self) -> int:
        return render.tokens(self.text)

    def __str__(self) -> str:
        return self.text


class Entry(NamedTuple):
    text: str = ""
    """Without it, the note is quoted whole."""
    note: Note | None = None


class Layout:
    """Sections are filled in order of priority, and printed in the order of `headings`."""

    def __init__(self, *headings: str) -> None:
        self._sections: dict[str, list[Entry]] = {heading: [] for heading in headings}
        self._room = MOST_CHARACTERS
        self.ids: set[str] = set()

    def fill(self, budget: int, sections: Mapping[str, Iterable[Entry]]) -> int:
        """Sections take turns, so that a long one starves no other. Returns the tokens left."""
        misses = 0
        for turn in zip_longest(*sections.values()):
            for heading, entry in zip(sections, turn, strict=True):
                if entry and not (entry.note and entry.note.id in self.ids):
                    spent = self.add(heading, entry, budget)
                    budget, misses = budget - spent, misses + (not spent)
            if misses > _MOST_MISSES:
                break
        return budget

    def add(self, heading: str, entry: Entry, budget: int) -> int:
        """The tokens that the entry took: none when it is there already, or does not fit."""
        if entry.note and not entry.text:
            if render.tokens(entry.note.body) > budget:  # spares quoting what cannot fit
                return 0
            entry = entry._replace(text=render.whole(entry.note))
        section = self._sections.setdefault(heading, [])
        text = f"{entry.text}\n" if section else f"\n## {heading}\n{entry.text}\n"
        cost, size = render.tokens(text), len(text.encode("utf-16-le")) // 2
        if cost > budget or size > self._room or (entry.note and entry.note.id in self.ids):
            return 0
        section.append(entry)
        self._room -= size
        if entry.note:
            self.ids.add(entry.note.id)
        return cost

    def entries(self) -> list[Entry]:
        return [entry for section in self._sections.values() for entry in section]

    def briefing(self, omitted: int = 0) -> Briefing:
        parts = [
            "\n".join([f"\n## {heading}", *(entry.text for entry in section)])
            for heading, section in self._sections.items()
            if section
        ]
        if omitted:
            parts.append("\n" + _LEFT_OUT.format(count(omitted, "more note" if parts else "note")))
        notes = tuple(entry.note for entry in self.entries() if entry.note)
        return Briefing(render.wrap(parts) if parts else "", notes, omitted)


def listing(heading: str, notes: list[Note], budget: int, *, out_of: int = 0) -> Briefing:
    """Notes under one heading, best first. One that is too long for the budget is only named."""
    layout, whole_budget, budget = Layout(), budget, budget - FRAME_TOKENS
    for note in notes if budget > 0 else ():
        spent = layout.add(heading, Entry(note=note), budget)
        if not spent and (not layout.ids or render.tokens(note.body) > whole_budget // 2):
            pointer = f"{render.headline(note)} (too long to quote; memory_get has it)"
            spent = layout.add(heading, Entry(pointer, note), budget)
        budget -= spent
    return layout.briefing(max(out_of, len(notes)) - len(layout.ids)) if layout.ids else Briefing()

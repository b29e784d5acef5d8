"""What was learned just before and just after a note."""

from dataclasses import dataclass
from itertools import islice

from memem.index.filters import Filter
from memem.store import Store
from memem.upkeep.graph import neighbours
from memem.vault.note import Note

_MOST_LINKS = 500


@dataclass(frozen=True)
class Timeline:
    """Each list is oldest first. Superseded notes are included: they are the history."""

    before: list[Note]
    anchor: Note
    after: list[Note]


def timeline(store: Store, anchor: Note, before: int, after: int) -> Timeline:
    """Among the notes of its project and those linked with it. Call it inside `store.read`."""
    index = store.index
    own = Filter(projects=store.projects.named(anchor.project).names, superseded=True)
    in_project, values = index.condition(own)
    links = [bytes(note.path) for note in islice(neighbours(store, anchor), _MOST_LINKS)]
    near = f"({in_project} OR file IN ({', '.join('?' * len(links))}))"
    # Stamps are whole seconds; within one, the index numbers notes in the order they came.
    place = "(SELECT created, number FROM notes WHERE file = ?)"

    def side(comparison: str, direction: str, limit: int) -> list[Note]:
        rows = index.db.execute(
            f"""SELECT number FROM notes WHERE {near} AND (created, number) {comparison} {place}
            ORDER BY created {direction}, number {direction} LIMIT ?""",
            (*values, *links, bytes(anchor.path), limit),
        )
        numbers = [number for (number,) in rows]
        notes = index.by_number(numbers)
        return [notes[number] for number in numbers]

    return Timeline(side("<", "DESC", before)[::-1], anchor, side(">", "ASC", after))

"""What the index knows from episode notes: positions, captured messages and citations."""

import json
from collections.abc import Iterable

from memem.index.notes import NoteIndex
from memem.vault.note import Note


def episodes_of(index: NoteIndex, session: str) -> list[Note]:
    """A session's episode: one note, or for a huge session its parts in order."""
    notes = index.load("session = ? AND +area = 'episodes' AND NOT shadowed", [session])
    return [notes[n] for n in sorted(notes, key=lambda n: _part(index, n))]


def captured_position(index: NoteIndex, episode: Note) -> str:
    row = index.db.execute("SELECT number FROM notes WHERE file = ?", (bytes(episode.path),))
    return _facet(index, row.fetchone()[0], "captured")


def reached_positions(index: NoteIndex, positions: list[str]) -> set[str]:
    """Which of these positions an episode has been captured up to."""
    rows = index.db.execute(
        """SELECT value FROM facets
        WHERE kind = 'captured' AND value IN (SELECT value FROM json_each(?))""",
        (json.dumps(positions),),
    )
    return {value for (value,) in rows}


def already_captured(index: NoteIndex, ids: Iterable[str], session: str, project: str) -> set[str]:
    """Which of these messages an episode holds. A fork repeats its parent's."""
    rows = index.db.execute(
        """SELECT value FROM facets CROSS JOIN notes USING (number)
        WHERE kind = 'message' AND value IN (SELECT value FROM json_each(?))
        AND (session = ? OR project = ?)""",
        (json.dumps(list(ids)), session, project),
    )
    return {value for (value,) in rows}


def unread_by(index: NoteIndex, reader: str) -> list[Note]:
    """Episodes with messages that `rules` or `model` has not read, oldest first."""
    behind = "number IN (SELECT number FROM facets WHERE kind = 'unread' AND value = ?)"
    notes = index.load(f"{behind} AND NOT shadowed", [reader])
    # The parts of one session may bear the same time.
    order = sorted(notes, key=lambda n: (notes[n].created, _part(index, n)))
    return [notes[number] for number in order]


def entries_given(index: NoteIndex, wordings: Iterable[str], project: str) -> list[str]:
    """The `gave` entries of a project's episodes that start with one of these hashes."""
    rows = index.db.execute(
        """SELECT facets.value, project FROM json_each(?) AS wording
        CROSS JOIN facets CROSS JOIN notes USING (number) WHERE kind = 'gave'
        AND facets.value > wording.value || '-' AND facets.value < wording.value || '.'""",
        (json.dumps(list(wordings)),),
    )
    return [entry for entry, name in rows if name.casefold() == project.casefold()]


def notes_with(index: NoteIndex, short_id: str) -> list[Note]:
    """The note or proposal that an episode gave, whatever its status; none once it is deleted."""
    bounds = [short_id, f"{short_id}\U0010ffff"]
    return index.find(short_id) or list(index.load("id >= ? AND id < ?", bounds).values())


def citation_counts(index: NoteIndex) -> dict[str, int]:
    """For each short id, the number of sessions whose assistant cited it."""
    return dict(
        index.db.execute("SELECT value, count(*) FROM facets WHERE kind = 'cited' GROUP BY value")
    )


def _part(index: NoteIndex, number: int) -> int:
    return int(_facet(index, number, "part") or 1)


def _facet(index: NoteIndex, number: int, kind: str) -> str:
    query = "SELECT value FROM facets WHERE number = ? AND kind = ?"
    row = index.db.execute(query, (number, kind)).fetchone()
    return str(row[0]) if row else ""

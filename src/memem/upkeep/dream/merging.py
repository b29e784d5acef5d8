"""Folding one note into another, so that nothing it had is lost."""

from collections.abc import Iterable
from dataclasses import replace

from memem.notes.notebook import Origin
from memem.upkeep.dream.night import Night
from memem.vault.document import Value, parse_document, set_properties
from memem.vault.note import Note
from memem.vault.note_format import add_evidence, add_related, evidence_of
from memem.vault.profiles import read_profile

_LISTS = ("tags", "keys", "paths", "errors")


def fold_in(night: Night, note: Note, keeper: Note, *, keys: Iterable[str] = ()) -> None:
    """Retire `note`. The keeper takes its evidence, its look-up words, and its links both ways."""
    project = night.project_of(note).name
    bullets = [b for b in read_profile(night.store.root, project) if b.source == note.path.stem]
    if not night.retire(note, keeper, "merge", "merged into"):
        return
    keeper = night.notes[keeper.id]
    if bullets:
        night.notebook(keeper).list_in_profile(replace(keeper, project=project), bullets[0].section)
    if night.may_edit(keeper):
        source = night.changes.require(note.path)
        linked = [night.notes[n.id] for n in _related(night, note) if n.id != keeper.id]
        keeper = night.edit(keeper, lambda text: _absorb(text, source, linked, tuple(keys)))
    for other in _linking_to(night, note):
        if other.id != keeper.id and night.may_edit(other):
            night.edit(other, lambda text: add_related(text, [keeper]))


def origin_of_merged(night: Night, notes: list[Note]) -> Origin:
    """For the model's wording of these notes, oldest first."""
    last = notes[-1]
    # What a person saved must not become something that `purge --mined` removes.
    source = next((note for note in notes if note.source_type != "mined"), last)
    return Origin(
        source.source_type,
        night.project_of(last),
        mined_by="model",
        session=source.source_session,
        commit=last.commit,
        time=last.created,
    )


def _absorb(text: str, source: str, linked: list[Note], keys: tuple[str, ...]) -> str:
    for words, link in evidence_of(source):
        text = add_evidence(text, words, link)
    ours, theirs = parse_document(text), parse_document(source)
    changed: dict[str, Value] = {}
    for key in _LISTS:
        more = (*theirs.items(key), *(keys if key == "keys" else ()))
        if new := [value for value in dict.fromkeys(more) if value not in ours.items(key)]:
            changed[key] = (*ours.items(key), *new)
    if theirs.number("importance", 3) > ours.number("importance", 3):
        changed["importance"] = theirs.number("importance", 3)
    text = set_properties(text, changed)
    return add_related(text, linked) if linked else text


def _related(night: Night, note: Note) -> list[Note]:
    found = (other for name in note.related for other in night.store.index.find(name)[:1])
    return [other for other in found if other.id in night.notes]


def _linking_to(night: Night, note: Note) -> list[Note]:
    rows = night.store.index.db.execute(
        """SELECT DISTINCT id FROM facets CROSS JOIN notes USING (number)
        WHERE kind = 'related' AND value = ? OR kind = 'link' AND value = ?""",
        (note.short_id, note.path.stem.casefold()),
    )
    return [night.notes[other] for (other,) in rows.fetchall() if other in night.notes]

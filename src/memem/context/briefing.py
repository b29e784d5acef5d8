"""What a session is told when it starts, and a briefing on one subject."""

from collections.abc import Iterator, Sequence

from memem.context import render
from memem.context.layout import FRAME_TOKENS, MOST_CHARACTERS, Briefing, Entry, Layout, listing
from memem.context.past_sessions import PastSessions
from memem.context.profile_entries import profile_entries
from memem.index.filters import Filter
from memem.store import Store
from memem.vault.note import GLOBAL, Note

__all__ = ["Briefing", "query_context", "session_context"]

_USER, _PROJECT = "User profile", "Project profile"
_LAST, _DECISIONS, _PROBLEMS = "Last session", "Recent decisions", "Open problems"
_CONVENTIONS, _OTHER = "Conventions", "Other notes"
_RULES, _EPISODES = "Working rules", "Episode index"

# No entry costs less, so a budget never needs more notes to choose from than this allows.
_CHEAPEST_ENTRY = 15
_MOST_OTHER_NOTES = 5
_MOST_HITS = 12


def session_context(store: Store, *, shared: bool = False, without_session: str = "") -> Briefing:
    """The briefing for the store's folder, from this project's notes and global ones.

    `shared` is for text that other people will see: it leaves out global notes, the user's
    profile and everything about sessions. `without_session` leaves out that session's episode.
    """
    return store.read(lambda: _session_context(store, shared, without_session))


def query_context(
    store: Store,
    query: str,
    *,
    paths: Sequence[str] = (),
    project: str | None = None,
    tokens: int | None = None,
    heading: str = "Active Memory Slice",
) -> Briefing:
    """The best notes on a subject that somebody asked about. `paths` are the files in use."""
    from memem.recall.memories import recall

    def ask() -> Briefing:
        scope = (store.project() if project is None else store.projects.named(project)).scope
        hits = recall(store, query, Filter(projects=scope), limit=_MOST_HITS, paths=paths)
        budget = store.settings.working_memory_tokens if tokens is None else tokens
        return listing(heading, list(hits), budget)

    return store.read(ask)


def _session_context(store: Store, shared: bool, without_session: str) -> Briefing:
    settings, project = store.settings, store.project()
    scope = tuple(name for name in project.scope if not (shared and name == GLOBAL))
    layout = Layout(
        _USER, _PROJECT, _LAST, _DECISIONS, _PROBLEMS, _CONVENTIONS, _OTHER, _RULES, _EPISODES
    )
    profiles = {_PROJECT: project.name} if project.name != GLOBAL else {}
    unlisted = 0
    for heading, name in (profiles if shared else {_USER: GLOBAL} | profiles).items():
        bullets = profile_entries(store, name, scope)
        layout.fill(settings.profile_tokens, {heading: bullets})
        unlisted += len({entry for entry in bullets if not entry.note} - set(layout.entries()))

    past = PastSessions(store, () if shared else scope, without=without_session)
    budget = settings.working_memory_tokens - FRAME_TOKENS
    # What a person pinned or marked as important comes first, and then what is newest.
    first = "importance = 5 DESC"
    working = {
        _DECISIONS: _entries(store, scope, ("decision",), first, budget),
        _PROBLEMS: _entries(store, scope, ("problem",), first, budget),
        _CONVENTIONS: _entries(store, scope, ("convention", "preference"), first, budget),
    }
    pinned = store.index.with_facet("pinned", "true", Filter(projects=scope))
    for note in pinned:
        budget -= layout.add(_HEADINGS.get(note.type, _OTHER), _entry(note), budget)
    budget = layout.fill(budget, {**working, _LAST: past.last()})
    layout.fill(budget, {_OTHER: _other_notes(store, scope, layout.ids)})

    cited = "(SELECT count(*) FROM facets WHERE kind = 'cited' AND value = substr(id, 1, 8)) DESC"
    rules = _entries(store, scope, ("procedural",), cited, settings.rules_tokens)
    layout.fill(settings.rules_tokens, {_RULES: rules})
    layout.fill(MOST_CHARACTERS, {_EPISODES: past.index(layout.ids)})

    in_scope = store.index.count(Filter(projects=scope, types=_MEMORY_TYPES)) + past.total
    return layout.briefing(max(0, in_scope - len(layout.ids)) + unlisted)


_HEADINGS = {
    "decision": _DECISIONS,
    "problem": _PROBLEMS,
    "convention": _CONVENTIONS,
    "preference": _CONVENTIONS,
    "procedural": _RULES,
}
_MEMORY_TYPES = (*_HEADINGS, "fact", "insight", "bugfix")


def _other_notes(store: Store, scope: tuple[str, ...], shown: set[str]) -> list[Entry]:
    """A few facts and insights. Those about a file wait until that file is opened."""
    order = "project = 'general', importance DESC"
    notes = _notes(store, scope, ("fact", "insight"), order, len(shown) + 4 * _MOST_OTHER_NOTES)
    others = [note for note in notes if note.id not in shown and not (note.paths or note.errors)]
    return [_entry(note) for note in others[:_MOST_OTHER_NOTES]]


def _entries(
    store: Store, scope: tuple[str, ...], types: tuple[str, ...], order: str, budget: int
) -> Iterator[Entry]:
    limit = min(budget, MOST_CHARACTERS // 4) // _CHEAPEST_ENTRY + 1
    notes = _notes(store, scope, types, order, max(0, limit))
    return map(_entry, sorted(notes, key=lambda note: note.stale))


def _notes(
    store: Store, scope: tuple[str, ...], types: tuple[str, ...], order: str, limit: int
) -> list[Note]:
    condition, values = store.index.condition(Filter(projects=scope, types=types))
    rows = store.index.db.execute(
        f"SELECT number FROM notes WHERE {condition} ORDER BY {order}, created DESC, number DESC "
        "LIMIT ?",
        (*values, limit),
    )
    numbers = [number for (number,) in rows]
    notes = store.index.by_number(numbers)
    return [notes[number] for number in numbers if number in notes]


def _entry(note: Note) -> Entry:
    # A note that cannot fit is not worth the time that quoting it takes.
    return Entry(render.whole(note) if len(note.body) <= MOST_CHARACTERS else note.body, note)

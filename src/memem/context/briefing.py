"""What a session is told when it starts, and a briefing on one subject."""

from collections.abc import Iterator, Sequence
from itertools import islice

from memem.context.layout import FRAME_TOKENS, MOST_CHARACTERS, Briefing, Entry, Layout, listing
from memem.context.past_sessions import PastSessions
from memem.context.profile_entries import profile_entries
from memem.index.filters import Filter
from memem.store import Store
from memem.vault.note import GLOBAL

__all__ = ["Briefing", "query_context", "session_context"]

_USER, _PROJECT = "User profile", "Project profile"
_LAST, _DECISIONS, _PROBLEMS = "Last session", "Recent decisions", "Open problems"
_CONVENTIONS, _OTHER = "Conventions", "Other notes"
_RULES, _EPISODES = "Working rules", "Episode index"

_MOST_CANDIDATES = 150
# The index counts a note's terms: in its title too, and two for a Chinese character.
_MOST_TERMS_A_TOKEN = 3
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
        unlisted += len({entry for entry in bullets if not entry.note}.difference(layout.entries()))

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
        budget -= layout.add(_HEADINGS.get(note.type, _OTHER), Entry(note=note), budget)
    budget = layout.fill(budget, {**working, _LAST: past.last()})
    others = (
        e for e in _other_notes(store, scope, budget) if e.note and e.note.id not in layout.ids
    )
    layout.fill(budget, {_OTHER: islice(others, _MOST_OTHER_NOTES)})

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


def _other_notes(store: Store, scope: tuple[str, ...], budget: int) -> Iterator[Entry]:
    """Facts and insights. Those about a file or an error wait until they are called for."""
    order = "project = 'general', importance DESC"
    entries = _entries(store, scope, ("fact", "insight"), order, budget)
    return (
        entry for entry in entries if entry.note and not (entry.note.paths or entry.note.errors)
    )


def _entries(
    store: Store, scope: tuple[str, ...], types: tuple[str, ...], order: str, budget: int
) -> Iterator[Entry]:
    """The notes that might fit, in an order and then newest first; stale ones last.

    They are read a few at a time, as a budget is usually full after the first few.
    """
    condition, values = store.index.condition(Filter(projects=scope, types=types))
    rows = store.index.db.execute(
        f"""SELECT number FROM notes INDEXED BY by_type WHERE {condition} AND length < ?
        ORDER BY id IN (SELECT id FROM stale), {order}, created DESC, number DESC LIMIT ?""",
        (*values, _MOST_TERMS_A_TOKEN * budget, _MOST_CANDIDATES),
    )
    while numbers := [number for (number,) in rows.fetchmany(6)]:
        notes = store.index.by_number(numbers)
        yield from (Entry(note=notes[number]) for number in numbers if number in notes)

"""Earlier sessions in a briefing: the last one's summary, and an index of the others."""

import json

from memem.context import render
from memem.context.layout import Entry
from memem.index.filters import Filter
from memem.store import Store
from memem.text.terms import content_terms
from memem.vault.note import Note

_OVERLAP = 0.7


class PastSessions:
    """An episode keeps its words when a memory that it gave is corrected. Those are held back."""

    def __init__(self, store: Store, scope: tuple[str, ...], *, without: str = "") -> None:
        index, wanted = store.index, store.settings.episode_index
        condition, values = index.condition(Filter(projects=scope, types=("episode",)))
        self.total = index.count(Filter(projects=scope, types=("episode",)))
        recent = index.load(condition, values, limit=max(wanted, 10) + 2).values()
        self._episodes = [note for note in recent if not without or note.source_session != without]
        self.total -= len(recent) - len(self._episodes)
        self._wanted = wanted
        sessions = json.dumps(
            [note.source_session for note in self._episodes if note.source_session]
        )
        given = "session IN (SELECT value FROM json_each(?)) AND +area = 'memories'"
        self._given: dict[str, list[Note]] = {}
        for note in index.load(given, [sessions]).values():
            self._given.setdefault(note.source_session, []).append(note)

    def last(self) -> list[Entry]:
        """Its summary, less what its memories say: they speak for themselves."""
        sessions = [note for note in self._episodes if note.source_type == "mined-episode"]
        if not sessions:
            return []
        from memem.vault.episode import overview_section

        episode = max(sessions, key=lambda note: note.updated)
        summary = (
            overview_section(episode.body, "Summary") if "## " in episode.body else episode.body
        )
        given = self._given.get(episode.source_session, [])
        lines = [line for line in summary.split("\n") if line and not _repeats(line, given)]
        title = self._title(episode)
        if not (_is_mostly(title, "\n".join(lines)) or (lines and _repeats(episode.title, given))):
            lines.insert(0, title)
        text = render.quote("\n".join(lines))
        return [Entry(f"- {render.label(episode)}\n{text}", episode)]

    def index(self, shown: set[str]) -> list[Entry]:
        others = [note for note in self._episodes if note.id not in shown]
        room = max(0, self._wanted - (len(self._episodes) - len(others)))
        return [Entry(render.headline(n, title=self._title(n)), n) for n in others[:room]]

    def _title(self, episode: Note) -> str:
        given = self._given.get(episode.source_session, [])
        revised = [note for note in given if note.protected or not note.active]
        return (
            "A session whose notes have changed"
            if _repeats(episode.title, revised)
            else episode.title
        )


def _repeats(line: str, notes: list[Note]) -> bool:
    wordings = (words for note in notes for words in (note.title, *(q for q, _ in note.evidence)))
    return any(_is_mostly(line, words) or _is_mostly(words, line) for words in wordings)


def _is_mostly(part: str, whole: str) -> bool:
    words = set(content_terms(part))
    return bool(words) and len(words.intersection(content_terms(whole))) >= _OVERLAP * len(words)

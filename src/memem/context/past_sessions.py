"""Earlier sessions in a briefing: the last one's summary, and an index of the others.

An episode keeps its words when a memory that it gave is edited, superseded or deleted. Those words
are held back here, or the correction would not hold.
"""

from dataclasses import replace

from memem import files
from memem.context import render
from memem.context.layout import Entry
from memem.index.filters import Filter
from memem.store import Store
from memem.text.terms import content_terms
from memem.vault.layout import EPISODES
from memem.vault.note import Note

_OVERLAP = 0.7
_HELD_BACK = "A session whose notes have changed"
_REVISED = """+status != 'active'
OR (SELECT json_extract(record, '$.protected') FROM records WHERE number = notes.number)"""
_FEWEST_RECENT = 10
_LONGEST_MESSAGE = 2000


class PastSessions:
    def __init__(self, store: Store, scope: tuple[str, ...], *, without: str = "") -> None:
        self._index, self._wanted = store.index, store.settings.episode_index
        where = Filter(projects=scope, types=("episode",))
        recent = self._index.select(where, max(self._wanted, _FEWEST_RECENT) + 1)
        self._episodes = [note for note in recent if not without or note.source_session != without]
        self.total = self._index.count(where) - len(recent) + len(self._episodes)

    def last(self) -> list[Entry]:
        """Its summary, less what its memories say: they speak for themselves."""
        sessions = [note for note in self._episodes if note.source_type == "mined-episode"]
        if not sessions:
            return []
        from memem.vault.episode import overview_section

        episode = max(sessions, key=lambda note: note.updated)
        # memem 2.9's episodes are all summary.
        summary = (
            overview_section(episode.body, "Summary") if "## " in episode.body else episode.body
        )
        said = self._wordings(episode, "1") + self._deleted(episode)
        lines = [line for line in summary.split("\n") if line and not _repeats(line, said)]
        if not lines or not (_repeats(episode.title, said) or _is_mostly(episode.title, summary)):
            lines.insert(0, self._title(episode))
        text = render.quote("\n".join(lines))
        return [Entry(f"- {render.label(episode)}\n{text}", episode)]

    def index(self, shown: set[str]) -> list[Entry]:
        others = [note for note in self._episodes if note.id not in shown]
        room = max(0, self._wanted - (len(self._episodes) - len(others)))
        return [Entry(self._headline(episode), episode) for episode in others[:room]]

    def _headline(self, episode: Note) -> str:
        # A captured session's title is made of redacted text, and redacting it again is slow.
        is_ours = episode.source_type == "mined-episode" and episode.path.parent.name == EPISODES
        return render.headline(replace(episode, title=self._title(episode), as_written=is_ours))

    def _title(self, episode: Note) -> str:
        revised = self._wordings(episode, _REVISED)
        is_outdated = _repeats(episode.title, revised + self._deleted(episode))
        return _HELD_BACK if is_outdated else episode.title

    def _wordings(self, episode: Note, condition: str) -> list[str]:
        """The titles and quotes of the session's memories that meet a condition."""
        own = "session = ? AND session != '' AND +area = 'memories' AND +type != 'episode'"
        notes = self._index.load(f"{own} AND ({condition})", [episode.source_session]).values()
        return [words for note in notes for words in (note.title, *(q for q, _ in note.evidence))]

    def _deleted(self, episode: Note) -> list[str]:
        """The messages that gave a memory which is gone. Only the episode's file still has them."""
        rows = self._index.db.execute(
            """SELECT value FROM facets INDEXED BY by_note
            WHERE number = (SELECT number FROM notes WHERE file = ?) AND kind = 'gave'
            AND NOT EXISTS (SELECT 1 FROM notes
                WHERE id >= substr(value, -8) AND id < substr(value, -8) || '~')""",
            [bytes(episode.path)],
        )
        blocks = [f"^{gift.split('-')[1]}" for (gift,) in rows if "-" in gift]
        text = files.decode(files.read_bytes(episode.path) or b"") if blocks else ""
        before = (text.partition(block)[0] for block in blocks if block in text)
        return [part.rpartition("\n> [!")[2][:_LONGEST_MESSAGE] for part in before]


def _repeats(line: str, wordings: list[str]) -> bool:
    return any(_is_mostly(line, words) or _is_mostly(words, line) for words in wordings)


def _is_mostly(part: str, whole: str) -> bool:
    words = set(content_terms(part))
    return bool(words) and len(words.intersection(content_terms(whole))) >= _OVERLAP * len(words)

"""Where a server's calls happen: the vault, the project and the assistant's session."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from memem.api import Memem
from memem.context import render
from memem.context.session import SessionRecord, current_session
from memem.index.episodes import episodes_of
from memem.projects.git import find_checkout
from memem.projects.registry import Project
from memem.recall.log import log_recall, session_in
from memem.settings import Settings
from memem.text.globs import relative
from memem.vault.episode import files_touched
from memem.vault.layout import vault_root
from memem.vault.note import Note

_MOST_PATHS = 20

stated_session: ContextVar[str] = ContextVar("stated_session", default="")
"""The session that the client named with the call in hand, as Codex does."""


class Workplace:
    def __init__(self, environ: Mapping[str, str], folder: Path) -> None:
        self._environ = dict(environ)
        self.folder = Path(environ.get("CLAUDE_PROJECT_DIR") or folder).absolute()
        self._memory: Memem | None = None
        self._opened_for: object = None
        # The SDK runs each call in a thread, and they share one connection to the cache.
        self._one_at_a_time = threading.Lock()

    def is_known(self) -> bool:
        """Whether the way that the server was started already tells the project."""
        home = Path(self._environ.get("HOME") or Path.home())
        return bool(self._environ.get("CLAUDE_PROJECT_DIR") or find_checkout(self.folder, home))

    @contextmanager
    def call(self) -> Iterator["Call"]:
        with self._one_at_a_time:
            yield Call(self._current_memory())

    def close(self) -> None:
        if self._memory:
            self._memory.close()

    def _current_memory(self) -> Memem:
        """A server outlives changes of settings, `git init` and a new remote."""
        settings = Settings.load(self._environ)
        checkout = find_checkout(self.folder, settings.home)
        situation = (settings, self.folder, checkout, vault_root(settings))
        if self._memory is None or situation != self._opened_for:
            self.close()
            self._memory, self._opened_for = Memem(settings, self.folder, source="mcp"), situation
        return self._memory


class Call:
    """One call of a tool. What asks the index must run inside `store.read`."""

    def __init__(self, memory: Memem) -> None:
        self.memory, self.store = memory, memory.store
        self._started = time.perf_counter()

    @cached_property
    def session(self) -> SessionRecord:
        """The hooks know better than the environment, whose id goes stale at `/clear`."""
        settings = self.store.settings
        if stated := stated_session.get():
            return SessionRecord(settings, stated)
        running = current_session(settings, self.store.cwd)
        return running or SessionRecord(settings, session_in(settings.environ))

    def paths(self, given: Sequence[str] | None = None) -> list[str]:
        """The files being worked on, relative to the repository."""
        if given is None:
            given = self.session.files or self._files_in_episode()
        top = self.store.checkout.top if self.store.checkout else self.store.cwd
        return [relative(path, str(top)) for path in given[:_MOST_PATHS] if path.strip()]

    def scope(self, scope_id: str) -> Project | None:
        """The project that a caller named, or None for the one that it is in."""
        name = scope_id.strip()
        if name.lower() in ("", "default"):
            return None
        here, named = self.store.project(), self.store.projects.named(name)
        top = self.store.checkout.top if self.store.checkout else self.store.cwd
        # memem 2.9's callers give their folder, whose project may have a longer name.
        folders = (top.name, str(top), self.store.cwd.name, str(self.store.cwd))
        return here if name in folders and (self.store.checkout or not named.page) else named

    def answer(
        self,
        tool: str,
        query: str,
        notes: Sequence[Note],
        text: str,
        *,
        scope: Mapping[str, object] | None = None,
        exchanges: int = 0,
    ) -> str:
        """Log this recall, and give back its text."""
        log_recall(
            self.store.settings,
            f"tool_{tool}",
            query,
            [note.id for note in notes],
            source="mcp",
            latency_ms=(time.perf_counter() - self._started) * 1000,
            session=self.session.id,
            project=self.store.read(self.store.project, refresh=False).name,
            tokens=render.tokens(text),
            scope=scope,
            exchanges=exchanges,
        )
        return text

    def _files_in_episode(self) -> list[str]:
        """For a client whose hooks do not report tool calls."""
        parts = episodes_of(self.store.index, self.session.id) if self.session.id else []
        return files_touched(parts[-1].body)[::-1] if parts else []

"""A tool event's first step. Most have nothing to say, and end here without loading the vault."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

from memem.context import triggers
from memem.context.session import SessionRecord
from memem.environment import find_state_dir
from memem.integrations.hooks.event import Event


def touched_files(event: Event, record: SessionRecord, folder: Path, top: str) -> list[str]:
    """The event's files as notes name them. They go on the session's record."""
    paths = [triggers.in_repository(str(folder / event.cwd / path), top) for path in event.files]
    if paths and event.cwd:
        record.note(cwd=event.cwd)
    for path in paths:
        record.note(file=path)
    return paths


def has_nothing_to_say(event: Event, environ: Mapping[str, str]) -> bool:
    """Whether no note at all is about this, in the cache that the session's last prompt left."""
    if not (event.error if event.name == "tool-failure" else event.files):
        return True
    state = SimpleNamespace(state_dir=find_state_dir(environ))
    record = SessionRecord(state, event.session, event.agent)
    cache, folder = record.value("cache"), event.folder(environ)
    if not cache or record.folder != str(folder):
        return False
    try:
        db = sqlite3.connect(f"{Path(cache).as_uri()}?mode=ro", uri=True, timeout=0.1)
        if event.name == "tool-failure":
            return not triggers.about_failure(db, event.error)
        paths, told = touched_files(event, record, folder, record.value("top")), record.was_told()
        return not any(path not in told and triggers.about_file(db, path) for path in paths)
    except sqlite3.Error:
        return False

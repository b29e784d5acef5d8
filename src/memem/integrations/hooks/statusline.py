"""One line for a client's status bar."""

from pathlib import Path
from typing import Any

from memem import faults
from memem.context.session import SessionRecord, current_session
from memem.index.filters import Filter
from memem.index.notes import BehindError
from memem.integrations import queue
from memem.integrations.hooks.event import Event
from memem.mining.pause import paused_since
from memem.settings import Settings
from memem.store import Store
from memem.text.plain import count, shorten


def statusline(settings: Settings, payload: dict[str, Any]) -> str:
    """`memem: live · 12 notes`. Live means that hooks are running in this session."""
    if settings.hook_disable:
        return "memem: inactive · hooks are off"
    event = Event.from_payload("", payload)
    workspace = payload.get("workspace")
    launched = workspace.get("project_dir") if isinstance(workspace, dict) else ""
    folder = Path(str(launched or event.cwd or ".")).absolute()
    record = (
        SessionRecord(settings, event.session)
        if event.session
        else current_session(settings, folder)
    )
    store = Store(settings, Path(record.folder or folder) if record else folder)
    store.index.impatient = True
    try:
        here = store.read(lambda: store.index.count(Filter(projects=store.project().scope)))
        parts = [count(here, "note")]
    except BehindError:
        queue.start_miner(settings, store.cwd)
        parts = ["indexing"]
    if paused_since(settings):
        state, parts = "inactive", [*parts, "paused"]
    elif record and record.folder and not record.value("ended"):
        state = "live"
    else:
        state = "ready" if store.root.is_dir() else "inactive"
    parts += [f"fault: {shorten(fault.message, 80)}" for fault in faults.current(settings)[-1:]]
    return " · ".join([f"memem: {state}", *parts])

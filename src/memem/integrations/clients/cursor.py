"""Cursor: `hooks.json` and `mcp.json`, which the editor and its CLI share."""

from collections.abc import Iterator
from pathlib import Path

from memem.integrations.clients import launch
from memem.integrations.clients.client import Client
from memem.integrations.clients.parts import Hooks, Part, Server
from memem.integrations.editing.json_text import JSONC
from memem.settings import Settings
from memem.store import Store
from memem.transcripts.places import editor_folders, folder


def _home(settings: Settings) -> Path:
    return folder(settings, "CURSOR_CONFIG_DIR", ".cursor")


def _parts(store: Store) -> Iterator[Part]:
    home = _home(store.settings)
    events = {
        event: [{"command": command, "timeout": launch.TIMEOUT_SECONDS}]
        for event, command in launch.hook_commands(store.settings, "cursor").items()
    }
    yield Hooks(home / "hooks.json", JSONC, "hooks", events, beside={"version": 1})
    server = {"type": "stdio"} | launch.server(store.settings)
    yield Server(home / "mcp.json", JSONC, "mcpServers", server)


CLIENT = Client(
    name="cursor",
    title="Cursor",
    programs=("cursor", "cursor-agent"),
    folders=lambda settings: [_home(settings), *editor_folders(settings, "Cursor")],
    parts=_parts,
    advice="Open a new chat in Cursor.",
)

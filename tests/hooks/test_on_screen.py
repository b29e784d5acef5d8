"""What a person sees in the real Claude Code's terminal, against a scripted model."""

import json
import os
import shutil

import pytest

from memem import Memem
from support.hooks import PLUGIN, settle, until
from support.model_server import KEY, ModelServer, Step
from support.notes import crowd_the_briefing, put_note
from support.terminal import on_screen

pytestmark = [
    pytest.mark.client,
    pytest.mark.skipif(not shutil.which("tmux"), reason="tmux draws the screen"),
]

QUESTION = "Do you want to proceed?"


@pytest.fixture
def server():
    with ModelServer("Noted.") as server:
        yield server


@pytest.fixture
def claude(clients, server, shop, home):
    """Open Claude Code in the shop, as someone who has used it there before."""

    def start(*options):
        path = home / ".claude/.claude.json"
        path.parent.mkdir(exist_ok=True)
        known = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(shop): {"hasTrustDialogAccepted": True}},
        }
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | known))
        command = [clients / "claude", "--permission-mode", "default", *options]
        return on_screen(command, shop, os.environ | server.client_env("claude"))

    return start


def test_the_lines_are_on_screen_and_reach_neither_the_model_nor_the_vault(
    claude, server, cli, shop, vault, memory
):
    cli("install", "claude")
    put_note(vault, "Names are plural.", memory_type="convention", said_by="user")
    with claude() as screen:
        screen.shows("memem: loaded 1 rule")
        screen.shows("memem: live · 1 note")
        screen.enter("Add refunds to the cart. We decided to store prices as integer cents.")
        screen.shows("Noted.")
        until(lambda: len(memory.notes(project="shop")) == 2)
    settle()
    (learned,) = (note for note in memory.notes(project="shop") if "cents" in note.body)

    crowd_the_briefing(vault)
    fix = put_note(vault, "Refunds skipped the ledger until it was locked.", memory_type="bugfix")
    with claude() as screen:
        shown = screen.shows(f"(memem forget {learned.short_id})")
        assert "stopped at “Add refunds to the cart" in shown
        screen.enter("Do refunds reach the ledger?")
        screen.shows(
            f"memem: recalled “Refunds skipped the ledger until it was locked” [{fix[:8]}]"
        )
        assert screen.shows("Noted.").count("memem forget") == 1
    settle()

    sent = [request.text for request in server.requests]
    kept = [path.read_text() for path in vault.rglob("*.md")]
    assert any("Refunds skipped the ledger" in text for text in sent)
    assert any("Do refunds reach the ledger?" in text for text in kept)
    for words in ("memem: loaded", "memem: recalled", f"memem forget {learned.short_id}"):
        assert not [text for text in (*sent, *kept) if words in text]


@pytest.mark.parametrize("prefix", ["mcp__memem__", "mcp__plugin_memem_memem__"])
def test_a_search_asks_no_permission_and_a_save_does(claude, server, cli, shop, home, prefix):
    Memem.open(cwd=shop).save("Labels are printed at noon.")
    cli("install", "claude")
    options = ()
    if "plugin" in prefix:
        (home / ".claude/.claude.json").unlink()  # the plugin's server is then the one that starts
        options = ("--plugin-dir", PLUGIN)
    calls = [
        (f"{prefix}memory_search", {"query": "labels"}),
        (f"{prefix}memory_save", {"content": "Parcels leave at four."}),
    ]

    def script(request):
        if calls[0][0] not in request.tools:
            return "The server is still starting."
        return Step(tool_calls=[calls[len(request.tool_results)]])

    server.script = script
    with claude(*options) as screen:
        screen.shows("memem: loaded")
        for attempt in range(1, 30):
            screen.enter(f"Look up the labels, try {attempt}.")
            until(
                lambda n=attempt: any(f"try {n}." in r.prompt for r in server.requests if r.tools)
            )
            if any(calls[0][0] in request.tools for request in server.requests):
                break
        assert "Parcels leave at four" in screen.shows(QUESTION)
    (result,) = (text for request in server.requests for text in request.tool_results)
    assert "printed at noon" in result

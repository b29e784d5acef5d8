"""The scripted server carries each real client through a tool call to an answer."""

import os
import subprocess

import pytest

from support.model_server import Step


@pytest.mark.client
@pytest.mark.parametrize(
    ("client", "arguments", "call"),
    [
        ("claude", ["--allowedTools=Bash", "-p"], ("Bash", {"command": "cat fruit.txt"})),
        (
            "codex",
            ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"],
            ("exec_command", {"cmd": "cat fruit.txt"}),
        ),
        ("gemini", ["-p"], ("read_file", {"file_path": "fruit.txt"})),
    ],
)
def test_a_real_client_finishes_a_turn(client, arguments, call, clients, server, home):
    (home / "fruit.txt").write_text("quince")
    server.script = lambda request: "All read." if request.tool_results else Step(tool_calls=[call])
    finished = subprocess.run(
        [clients / client, *arguments, "Read the fruit."],
        env=os.environ | server.client_env(client, home),
        input="",
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert "All read." in finished.stdout, finished.stderr
    assert "Read the fruit." in server.requests[0].prompt
    assert call[0] in server.requests[0].tools
    assert "quince" in server.requests[-1].tool_results[0]

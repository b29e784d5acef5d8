"""Runs an installed memem in an empty home, outside the checkout. `nox -s smoke` calls it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import memem

assert "site-packages" in memem.__file__, f"{memem.__file__} is not an installed build"

with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch)
    programs = Path(sys.executable).parent
    environ = {
        "HOME": scratch,
        "PATH": os.pathsep.join([str(programs), os.defpath]),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "MEMEM_EMBEDDING_MODEL": "none",
        "MEMEM_LLM": "none",
    }

    def run(*arguments):
        command = [programs / "memem", *arguments]
        return subprocess.check_output(command, cwd=home, env=environ, text=True, input="")

    said = "We decided to keep sessions in Postgres instead of Redis, because we already run it."
    record = {"type": "user", "uuid": "u1", "sessionId": "s1", "cwd": str(home / "shop")}
    transcript = home / "s1.jsonl"
    transcript.write_text(
        json.dumps(record | {"message": {"role": "user", "content": said}}) + "\n"
    )

    run("init")
    assert (home / "obsidian-brain" / "memem" / "Home.md").exists()
    run("mine", transcript)
    assert "Postgres" in json.loads(run("recall", "sessions redis", "--json"))[0]["body"]
    assert "## Said in earlier sessions" in run("demo")
    weights = Path(memem.__file__).parent / "index" / "passages" / "weights"
    assert (weights / "NOTICE.md").exists(), "the weights must ship with their credit"
    run("install", "claude")
    assert "memem" in (home / ".claude" / "settings.json").read_text()
    print(f"memem {memem.__version__} works from its installed build")

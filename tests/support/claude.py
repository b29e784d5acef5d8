"""Writes transcripts in Claude Code's format."""

import json
import os
import re
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Transcript:
    """`Transcript(repo).user("…").assistant("…").path`, where `mine --all` looks by default."""

    def __init__(self, cwd, session=None, start=None, folder=None, branch=None):
        self.cwd, self.session = str(cwd), session or str(uuid.uuid4())
        self.time, self.branch = start, branch
        slug = re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        folder = folder or Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / slug
        self.path = folder / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.last = None

    def line(self, kind, **fields):
        if self.time:
            self.time += timedelta(seconds=5)
        record = {
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.last,
            "sessionId": self.session,
            "timestamp": (self.time or datetime.now(UTC)).isoformat(),
            "cwd": self.cwd,
            "isSidechain": False,
            "entrypoint": "cli",
        } | fields
        record |= {"gitBranch": self.branch} if self.branch else {}
        self.last = record["uuid"]
        return json.dumps(record, ensure_ascii=False) + "\n"

    def append(self, text):
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text)
        return self

    def user(self, content):
        return self.append(self.line("user", message={"role": "user", "content": content}))

    def assistant(self, content):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.append(self.line("assistant", message={"role": "assistant", "content": blocks}))

    def tool(self, name, arguments, result="ok", is_error=False):
        call = f"toolu_{uuid.uuid4().hex}"
        self.assistant([{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        return self.user(
            [{"type": "tool_result", "tool_use_id": call, "content": result, "is_error": is_error}]
        )

    def edit(self, path):
        return self.tool("Edit", {"file_path": f"{self.cwd}/{path}"})

    def failure(self, command, output):
        return self.tool("Bash", {"command": command}, f"Exit code 1\n{output}", is_error=True)

    def injected(self, text):
        attachment = {"type": "hook_additional_context", "content": [text]}
        return self.append(self.line("attachment", attachment=attachment))

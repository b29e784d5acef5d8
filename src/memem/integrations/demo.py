"""`demo`: the whole loop on sample conversations, in a folder of its own."""

import json
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from memem.api import Memem
from memem.context.briefing import session_context
from memem.mining.pipeline import MiningReport
from memem.recall.results import Hit
from memem.settings import Settings
from memem.upkeep.setup import initialise
from memem.vault.note import Note

QUERY = "why not Redis for sessions"


@dataclass(frozen=True)
class Demo:
    vault: Path
    report: MiningReport
    notes: list[Note]
    hits: list[Hit]
    context: str


def run_demo(folder: Path) -> Demo:
    """None of the user's settings apply, so nothing outside the folder is read or written."""
    settings = Settings(
        home=folder,
        state_dir=folder / ".state",
        obsidian_vault=folder / "vault",
        llm="none",
        embedding_model="none",
    )
    shop = folder / "shop"
    shop.mkdir(parents=True)
    samples = tomllib.loads(Path(__file__).with_name("demo.toml").read_text(encoding="utf-8"))
    transcripts = [_write(sample, shop) for sample in samples["session"]]
    with Memem(settings, shop) as memory:
        report = memory.mine(transcripts)
        initialise(memory.store)
        hits, context = memory.recall(QUERY, limit=1), session_context(memory.store).text
        return Demo(settings.obsidian_vault, report, memory.notes()[::-1], hits, context)


def _write(sample: dict[str, Any], shop: Path) -> Path:
    """A sample as Claude Code would have recorded it."""
    start = datetime.now(UTC) - timedelta(days=sample["days_ago"])
    path = shop / f"{sample['name']}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for number, (role, content) in enumerate(_messages(sample["turns"], shop)):
            record = {
                "type": role,
                "uuid": f"{sample['name']}-{number}",
                "sessionId": sample["name"],
                "timestamp": (start + timedelta(minutes=number)).isoformat(),
                "cwd": str(shop),
                "message": {"role": role, "content": content},
            }
            file.write(json.dumps(record) + "\n")
    return path


def _messages(turns: list[list[str]], shop: Path) -> list[tuple[str, object]]:
    messages: list[tuple[str, object]] = []
    for kind, text in turns:
        if kind in ("user", "assistant"):
            messages.append((kind, [{"type": "text", "text": text}]))
            continue
        call, failed = f"call-{len(messages)}", kind == "failure"
        name, given = ("Bash", {}) if failed else ("Edit", {"file_path": str(shop / text)})
        result = {"type": "tool_result", "tool_use_id": call, "is_error": failed, "content": text}
        messages += [
            ("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}]),
            ("user", [result]),
        ]
    return messages

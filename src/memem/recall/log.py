"""`.recall_log.jsonl`: each recall with its session, and each citation. memem 2.9's format."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from memem import files
from memem.settings import Settings
from memem.text.plain import printable
from memem.text.redact import redact

LOG_NAME = ".recall_log.jsonl"
# At this size the log becomes `.1`, replacing the one before, so the two stay bounded.
ROLL_OVER_BYTES = 1_000_000


def log_recall(
    settings: Settings,
    call_type: str,
    query: str,
    ids: Sequence[str],
    *,
    source: str,
    latency_ms: float,
    session: str = "",
    project: str = "",
    tokens: int = 0,
) -> None:
    row = {
        "call_type": call_type,
        "query": redact(printable(query[:5000]))[:500],
        "returned_ids": [note_id[:8] for note_id in ids[:20]],
        "latency_ms": round(latency_ms),
        "source": source,
    }
    optional = {"session_id": session, "project": project, "tokens": tokens}
    _append(settings, row | {key: value for key, value in optional.items() if value})


def log_citation(settings: Settings, session: str, ids: Sequence[str]) -> None:
    row = {"type": "citation", "session_id": session, "cited_ids": ids, "source": "mine_delta"}
    _append(settings, row)


def read_log(settings: Settings) -> Iterator[dict[str, Any]]:
    """Oldest first. A line that is not a JSON object is passed over."""
    for name in (f"{LOG_NAME}.1", LOG_NAME):
        for line in (files.read_bytes(settings.state_dir / name) or b"").splitlines():
            with suppress(ValueError):
                if isinstance(row := json.loads(line), dict):
                    yield row


def _append(settings: Settings, row: dict[str, Any]) -> None:
    line = json.dumps({"ts": datetime.now(UTC).isoformat(), **row}, ensure_ascii=False)
    with suppress(OSError):  # a recall that cannot be logged is still answered
        path = settings.state_path(LOG_NAME)
        with path.open("ab") as log:
            log.write(f"{printable(line)}\n".encode())
            is_full = log.tell() > ROLL_OVER_BYTES
        if is_full:
            os.replace(path, f"{path}.1")

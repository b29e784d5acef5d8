"""How time and memory grow with the data: `python benchmarks/scale.py DATA`.

Recall at 1,000, 10,000 and 100,000 notes; then mining, one more turn and `search`, at one and at
ten times the real transcripts. Figures are multiples of a bare Python start.
"""

import argparse
import json
import re
import shutil
import uuid
from pathlib import Path

from harness import MEMEM, MODEL, Scratch, scratch
from speed import queries_in, report, running_server

_UUID = r"[0-9a-f]{2}(?=[0-9a-f]{6}-[0-9a-f]{4}-)"


def notes_at(data: Path, size: int, model: str) -> None:
    with scratch() as place:
        place.seed(data, size)
        env, queries = place.fetch(model), queries_in(data)
        recall = [*MEMEM, "recall", next(queries)]
        report(f"{size:,} notes: building the cache", place.time(recall, env=env, rounds=1))
        report(f"{size:,} notes: recall, lexical", place.time(recall, rounds=5))
        report(f"{size:,} notes: recall, with embeddings", place.time(recall, env=env, rounds=5))
        with running_server(place, env) as search:
            search(next(queries))
            timing = place.time_call(lambda: search(next(queries)), rounds=11)
        report(f"{size:,} notes: a search in the server", f"{timing.ratio:7.1f} x")


def copy_transcripts(source: Path, target: Path, copies: int) -> None:
    """Each copy has its own sessions, messages and projects, so nothing is skipped as a repeat."""
    for copy in range(copies):
        folder = target / f"copy-{copy}"
        for path in source.rglob("*.jsonl"):
            text = re.sub(_UUID, f"{copy:02x}", path.read_text(encoding="utf-8"))
            text = re.sub(r'("cwd": ?"|"file_path": ?")/', rf"\1/copy{copy}/", text)
            renamed = folder / re.sub(_UUID, f"{copy:02x}", str(path.relative_to(source)))
            renamed.parent.mkdir(parents=True, exist_ok=True)
            renamed.write_text(text, encoding="utf-8")


def add_turn(place: Scratch, transcript: Path) -> None:
    with transcript.open("a", encoding="utf-8") as lines:
        for role, text in (("user", "And the next file?"), ("assistant", "It reads as expected.")):
            name = str(uuid.uuid4())
            record = {
                "type": role,
                "uuid": name,
                "sessionId": transcript.stem,
                "cwd": str(place.home),
            }
            content = [{"type": "text", "text": f"{text} ({name[:8]})"}]
            print(json.dumps(record | {"message": {"role": role, "content": content}}), file=lines)


def history_at(data: Path, copies: int, model: str) -> None:
    with scratch() as place:
        history, label = place.folder / "history", f"{copies} x transcripts"
        copy_transcripts(data / "real/transcripts/claude", history, copies)
        mined = place.time([*MEMEM, "mine", history], rounds=1)
        sessions = len(list((place.vault / "episodes").rglob("*.md")))
        report(f"{label}: mining {sessions} sessions", mined)
        shutil.rmtree(history)

        live = place.folder / f"{uuid.uuid4()}.jsonl"
        turn = place.time([*MEMEM, "mine", live], before=lambda: add_turn(place, live))
        report(f"{label}: mining one more turn", turn)
        env, search = place.fetch(model), [*MEMEM, "search", "why the timeline colours differ"]
        report(f"{label}: the first search", place.time(search, env=env, rounds=1))
        report(f"{label}: a later search", place.time(search, env=env, rounds=5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("--notes", type=int, nargs="*", default=[1_000, 10_000, 100_000])
    parser.add_argument("--copies", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--model", default=MODEL, help="a hub name or a folder")
    arguments = parser.parse_args()
    for size in arguments.notes:
        notes_at(arguments.data, size, arguments.model)
    for copies in arguments.copies:
        history_at(arguments.data, copies, arguments.model)


if __name__ == "__main__":
    main()

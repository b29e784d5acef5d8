"""How many labelled lessons mining keeps, and at the price of how many notes.

python benchmarks/lessons.py DATA_FOLDER [--llm NAME] [--sample 40]

DATA_FOLDER holds `real/transcripts/claude` and `real/labels.jsonl`. The vault and the state folder
are thrown away. A model back end takes its address, name and key from the environment.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from memem import Memem, MememError, Note

OPENING = 300
"""A lesson's terms must all be within this many characters of a note's title and body."""


def mine(transcripts: Path, llm: str) -> tuple[list[Note], float]:
    """The memories, and the CPU seconds that they took."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Memem.open(
            state_dir=Path(scratch, "state"),
            obsidian_vault=str(Path(scratch, "vault")),
            embedding_model="none",
            llm=llm,
            llm_consent=llm != "none",
        ) as memory,
    ):
        start = time.process_time()
        report = memory.mine(transcripts)
        seconds = time.process_time() - start
        for problem in report.problems:
            print(problem, file=sys.stderr)
        return memory.notes(), seconds


def parsing_seconds(transcripts: Path) -> float:
    start = time.process_time()
    for path in transcripts.rglob("*.jsonl"):
        with path.open("rb") as file:
            for line in filter(bytes.strip, file):
                json.loads(line)
    return time.process_time() - start


def session_of(label: dict[str, Any]) -> str:
    return Path(label["file"]).stem


def holds(note: Note, label: dict[str, Any]) -> bool:
    opening = f"{note.title} {note.body}"[:OPENING].lower()
    return all(term.lower() in opening for term in label["must_contain"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--llm", default="none", metavar="NAME", help="the `llm` setting")
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="print N random notes")
    parser.add_argument("--seed", type=int, default=0, help="for the sample")
    options = parser.parse_args()
    transcripts = options.data / "real/transcripts/claude"
    try:
        rows = (options.data / "real/labels.jsonl").read_text(encoding="utf-8").splitlines()
        notes, seconds = mine(transcripts, options.llm)
    except (MememError, OSError) as error:
        sys.exit(str(error))

    labels = [json.loads(row) for row in rows if row.strip()]
    lessons = [label for label in labels if label["kind"] != "none"]
    barren = {session_of(label) for label in labels if label["kind"] == "none"}
    by_session = defaultdict(list)
    for note in notes:
        by_session[note.source_session].append(note)
    kept = sum(any(holds(n, label) for n in by_session[session_of(label)]) for label in lessons)
    noise = sum(len(by_session[session]) for session in barren)
    baseline = min(parsing_seconds(transcripts) for _ in range(3))

    notes.sort(key=lambda note: (note.source_session, note.title))
    for note in random.Random(options.seed).sample(notes, min(options.sample, len(notes))):
        print(f"[{note.type}] {note.title}\n    {note.body}\n")
    print(f"lessons kept:                {kept} of {len(lessons)} ({kept / len(lessons):.0%})")
    print(f"memories a lesson:           {len(notes) / len(lessons):.2f} ({len(notes)} memories)")
    print(f"memories a session of none:  {noise / len(barren):.2f} ({len(barren)} sessions)")
    print(f"CPU time:                    {seconds / baseline:.1f} x json.loads ({seconds:.2f} s)")


if __name__ == "__main__":
    main()

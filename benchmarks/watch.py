"""`memem watch`: how soon a turn is captured and mined, and what it costs while idle.

python benchmarks/watch.py DATA [NOTES] [TRANSCRIPTS]

The vault has that many notes (default 10,000), and the history that many old transcripts (default
2,000). CPU time is read from /proc, so this runs on Linux.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from harness import BARE, MEMEM, Scratch, scratch

IDLE_SECONDS = 60
CHOICES = (
    ("Postgres", "carts"),
    ("Kafka", "receipts"),
    ("Vite", "bundling"),
    ("Terraform", "networks"),
    ("Argon2", "passwords"),
    ("Parquet", "exports"),
    ("Caddy", "certificates"),
)


def say(transcript: Path, folder: Path, text: str) -> None:
    record = {
        "type": "user",
        "uuid": str(uuid.uuid4()),
        "sessionId": transcript.stem,
        "timestamp": datetime.now(UTC).isoformat(),
        "cwd": str(folder),
        "message": {"role": "user", "content": text},
    }
    transcript.parent.mkdir(parents=True, exist_ok=True)
    with transcript.open("a") as file:
        file.write(json.dumps(record) + "\n")


def wait_for(events: IO[str], kind: str) -> None:
    for line in events:
        event = json.loads(line)
        if event["kind"] == kind:
            return
        if event["kind"] == "problem":
            sys.exit(event["text"])
    sys.exit("The watch ended.")


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def seconds_to_mine(place: Scratch, live: Path, events: IO[str], text: str) -> tuple[float, float]:
    """Until the turn is in the episode note, and until its memory is reported."""
    started = time.perf_counter()
    say(live, place.home / "shop", text)
    while not any(text in path.read_text() for path in place.vault.glob("episodes/*.md")):
        if time.perf_counter() - started > 60:
            sys.exit("The turn was not captured.")
        time.sleep(0.01)
    captured = time.perf_counter() - started
    wait_for(events, "memory")
    return captured, time.perf_counter() - started


def main(data: str, notes: str = "10000", transcripts: str = "2000") -> None:
    with scratch() as place:
        place.seed(Path(data), int(notes))
        history = place.home / ".claude/projects"
        for number in range(int(transcripts)):
            say(old := history / f"p{number % 100}/s{number}.jsonl", place.home, "An old prompt")
            os.utime(old, (1e9, 1e9))
        command = [*MEMEM, "watch", "--json"]
        with subprocess.Popen(command, env=place.environ, stdout=subprocess.PIPE, text=True) as run:
            try:
                assert run.stdout
                wait_for(run.stdout, "watching")
                before = cpu_seconds(run.pid)
                time.sleep(IDLE_SECONDS)
                idle = (cpu_seconds(run.pid) - before) / IDLE_SECONDS
                rounds, bare = [], []
                for tool, job in CHOICES:
                    text = f"We decided to use {tool} for {job}, because the team knows it."
                    rounds.append(
                        seconds_to_mine(place, history / "p0/live.jsonl", run.stdout, text)
                    )
                    time.sleep(5)  # the miner runs between turns, as it would in use
                    bare.append(place.run(BARE).seconds)
            finally:
                run.terminate()
    print(f"idle: {idle:.2%} of a core (target: under 1%)")
    for name, target, times in zip(
        ("captured", "mined"), (2, 15), zip(*rounds, strict=True), strict=True
    ):
        middle = statistics.median(times)
        print(
            f"{name}: median {middle:.2f} s, {middle / statistics.median(bare):.0f} x bare; "
            f"slowest {max(times):.2f} s (target: {target} s)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])

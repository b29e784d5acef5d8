"""What the benchmarks share: a scratch home, a seeded vault, and timing against a bare Python."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from memem import Memem, Settings
from memem.recall import embeddings
from memem.vault.layout import file_name
from memem.vault.note_format import compose

sys.path.append(str(Path(__file__).parents[1] / "training"))
from conversations import Conversation as Conversation
from conversations import Label as Label
from conversations import read_conversations as read_conversations
from train import train as train

MODEL = embeddings.SECOND_CHOICE
BARE = [sys.executable, "-c", "pass"]
# The console script, as a user runs it.
MEMEM = [str(Path(sys.executable).with_name("memem"))]

# All that a download needs from the caller's environment.
_DOWNLOAD_VARIABLES = ("HF_HUB_CACHE", "HF_HUB_OFFLINE")

# A child's peak memory starts at its parent's, so a small process has to be the parent.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Timing:
    """Medians. `ratio` is by the clock; `cpu_ratio` suffers less on a busy machine."""

    ratio: float
    cpu_ratio: float
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.ratio:7.1f} x ({self.cpu_ratio:.1f} x by CPU time), "
            f"{self.seconds * 1000:,.0f} ms, {self.megabytes:.0f} MB"
        )


class Scratch:
    """A home, vault and state folder of its own. Nothing of the caller's is read or changed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.vault, self.state = folder / "vault" / "memem", folder / "state"
        self.environ = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "MEMEM_DIR": str(self.state),
            "MEMEM_OBSIDIAN_VAULT": str(self.vault.parent),
            "MEMEM_EMBEDDING_MODEL": "none",
            "MEMEM_LLM": "none",
        }

    def open(self, **overrides: Any) -> Memem:
        return Memem(Settings.load(self.environ, **overrides), self.home)

    def fetch(self, model: str = MODEL, *, deep: bool = False) -> dict[str, str]:
        """Get a model ready, as `memem init` does. Returns the variables that turn it on."""
        turned_on = {"MEMEM_EMBEDDING_MODEL": model, "MEMEM_DEEP": str(int(deep))}
        hub = {name: os.environ[name] for name in _DOWNLOAD_VARIABLES if name in os.environ}
        embeddings.fetch(Settings.load(self.environ | hub | turned_on))
        return turned_on

    def write_note(self, number: int, text: str, **properties: Any) -> Path:
        """One note as memem writes them, titled by the start of its first line."""
        title = text.strip().partition("\n")[0][:60]
        path = self.vault / "memories" / f"{file_name(title)} {number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        defaults = {
            "id": f"a{number:07x}{number:08x}",
            "title": title,
            "memory_type": "fact",
            "project": "general",
            "source_type": "user",
        }
        path.write_text(compose(defaults | properties, text, path), encoding="utf-8")
        return path

    def seed(self, data: Path, size: int, **properties: Any) -> list[Path]:
        """CoSQA's texts, repeated to `size` notes. No two are equal, so no cache is flattered."""
        texts = [row["text"] for row in read_rows(data / "retrieval/cosqa/corpus.jsonl")]
        paths = []
        for number in range(size):
            repeat, place = divmod(number, len(texts))
            created = datetime(2024, 1, 1) + timedelta(minutes=7 * number)
            text = texts[place] + (f"\n# copy {repeat}" if repeat else "")
            stamped = {"created": created.isoformat()} | properties
            paths.append(self.write_note(number, text, **stamped))
        return paths

    def transcript(self, conversation: Conversation) -> Path:
        """The conversation as Claude Code would have recorded it, a minute to a turn."""
        session = str(uuid.uuid5(uuid.NAMESPACE_URL, conversation.name))
        start, path = datetime.fromisoformat(conversation.date), self.folder / session
        records = (
            {
                "type": message.role,
                "uuid": f"{session}-{place}",
                "sessionId": session,
                "timestamp": f"{(start + timedelta(minutes=place)).isoformat()[:19]}Z",
                "cwd": str(self.home / conversation.project),
                "message": {"role": message.role, "content": message.text},
            }
            for place, message in enumerate(conversation.messages)
        )
        path = path.with_suffix(".jsonl")
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        return path

    def run(
        self,
        command: Sequence[object],
        *,
        env: Mapping[str, str] | None = None,
        input: str = "",
        cwd: Path | None = None,
    ) -> Run:
        """One whole process. It must succeed."""
        result = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            env=self.environ | dict(env or {}),
            cwd=cwd or self.home,
            input=input,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
        seconds, cpu_seconds, peak = map(float, result.stdout.split())
        return Run(seconds, cpu_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))

    def time(
        self,
        command: Sequence[object],
        *,
        rounds: int = 11,
        before: Callable[[], object] = lambda: None,
        baseline: Sequence[object] = BARE,
        **options: Any,
    ) -> Timing:
        """A command in turn with the baseline. `before` runs, untimed, ahead of each round."""
        pairs = []
        for _ in range(rounds):
            before()
            run = self.run(command, **options)
            # With few rounds, one odd run of the baseline would decide the ratio.
            repeats = range(max(1, 9 // rounds))
            pairs += [(run, self.run(baseline, env=options.get("env"))) for _ in repeats]
        return _medians(pairs)

    def time_call(self, call: Callable[[], object], *, rounds: int = 21) -> Timing:
        """A call in this process, in turn with a bare Python start. Memory is not measured."""
        pairs = []
        for _ in range(rounds):
            started, cpu_started = time.perf_counter(), time.process_time()
            call()
            run = Run(time.perf_counter() - started, time.process_time() - cpu_started, 0)
            pairs.append((run, self.run(BARE)))
        return _medians(pairs)


@contextmanager
def scratch() -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="memem-benchmark-") as folder:
        yield Scratch(Path(folder))


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _medians(pairs: list[tuple[Run, Run]]) -> Timing:
    return Timing(
        ratio=statistics.median(run.seconds / bare.seconds for run, bare in pairs),
        cpu_ratio=statistics.median(run.cpu_seconds / bare.cpu_seconds for run, bare in pairs),
        seconds=statistics.median(run.seconds for run, _ in pairs),
        megabytes=statistics.median(run.megabytes for run, _ in pairs),
    )

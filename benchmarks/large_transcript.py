"""Peak memory of the whole of `memem mine` on one huge transcript.

python benchmarks/large_transcript.py FOLDER_OF_TRANSCRIPTS [MEGABYTES]

Claude Code transcripts are repeated into one session of that size (default 1,024). Each copy gets
new message ids, so that all of it is captured and read by the rules.
"""

import json
import resource
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path


def build(path: Path, sources: list[Path], size: int) -> None:
    with path.open("wb") as file:
        for copy in count():
            for source in sources:
                if file.tell() >= size:
                    return
                for line in source.read_bytes().splitlines():
                    record = json.loads(line) | {"sessionId": "large"}
                    for key in ("uuid", "parentUuid"):
                        record[key] = record.get(key) and f"{copy}-{record[key]}"
                    file.write(json.dumps(record).encode() + b"\n")


def main(folder: str, megabytes: str = "1024") -> None:
    sources = sorted(p for p in Path(folder).rglob("*.jsonl") if not p.name.startswith("agent-"))
    if not sources:
        sys.exit(f"No transcripts in {folder}.")
    with tempfile.TemporaryDirectory() as home:
        build(path := Path(home, "large.jsonl"), sources, int(megabytes) << 20)
        environ = {"HOME": home, "MEMEM_LLM": "none", "MEMEM_EMBEDDING_MODEL": "none"}
        command = [sys.executable, "-m", "memem_cli", "mine", str(path), "--json"]
        mined = subprocess.run(command, env=environ, cwd=home, check=True, capture_output=True)
        episodes = list(Path(home).glob("*/memem/episodes/*.md"))
        print(f"{json.loads(mined.stdout)['messages']:,} messages in {len(episodes)} episode notes")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"processor time: {usage.ru_utime + usage.ru_stime:.0f} s")
    print(f"peak memory: {usage.ru_maxrss >> (20 if sys.platform == 'darwin' else 10)} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

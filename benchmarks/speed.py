"""Recall and mining against the clock: `python benchmarks/speed.py DATA [--notes 10000]`.

Whole processes run in turn with `python -c pass`, and the median ratio is reported. Run it with
the Python of an installed build whose bytecode is compiled.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path

from harness import MEMEM, MODEL, Scratch, Timing, read_rows, scratch

PARSE_ONLY = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    for line in path.open("rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def report(work: str, timing: Timing | str) -> None:
    print(f"{work:50}{timing}", flush=True)


def queries_in(data: Path) -> Iterator[str]:
    return cycle(row["text"] for row in read_rows(data / "retrieval/cosqa/queries.jsonl"))


@contextmanager
def running_server(place: Scratch, env: dict[str, str]) -> Iterator[Callable[[str], None]]:
    """`memem serve`, and a function that searches in it over stdio."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    numbers = count()
    with subprocess.Popen(
        [*MEMEM, "serve"], env=place.environ | env, cwd=place.home, **pipes
    ) as it:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=it.stdin, flush=True)

        def ask(method: str, **params: object) -> None:
            send(id=next(numbers), method=method, params=params)
            answer = json.loads(it.stdout.readline())
            if "error" in answer or answer["result"].get("isError"):
                raise SystemExit(f"The server refused {method}: {answer}")

        client = {"name": "benchmark", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield lambda query: ask("tools/call", name="memory_search", arguments={"query": query})


def time_recall(place: Scratch, data: Path, note: Path, tier: str, env: dict[str, str]) -> None:
    queries = queries_in(data)
    recall = [*MEMEM, "recall", next(queries)]

    def forget() -> None:
        shutil.rmtree(place.state / "cache", ignore_errors=True)

    def edit() -> None:
        note.write_text(note.read_text(encoding="utf-8") + "One more line.\n", encoding="utf-8")

    if tier == "deep":  # each search encodes for a bounded time, so it takes several
        seconds = 0.0
        while (run := place.run(recall, env=env)).seconds > 10:
            seconds += run.seconds
        report("deep: encoding every note", f"{seconds + run.seconds:7.1f} s")
    else:
        cold = place.time(recall, env=env, before=forget, rounds=3)
        report(f"{tier}: building the cache from nothing", cold)
    report(f"{tier}: memem recall", place.time(recall, env=env, rounds=21))
    edited = place.time(recall, env=env, before=edit, baseline=recall, rounds=21)
    report(f"{tier}: after one edit, in warm recalls", f"{edited.ratio:7.2f} x")
    with running_server(place, env) as search:
        search(next(queries))
        timing = place.time_call(lambda: search(next(queries)), rounds=51)
    report(f"{tier}: a search in the running server", f"{timing.ratio:7.1f} x")


def time_mining(transcripts: Path, rounds: int = 5) -> Timing:
    """Into an empty vault, against a process that only parses the lines."""
    with scratch() as place:

        def empty() -> None:
            for folder in (place.vault, place.state):
                shutil.rmtree(folder, ignore_errors=True)

        parse = [sys.executable, "-c", PARSE_ONLY, transcripts]
        return place.time(
            [*MEMEM, "mine", transcripts], before=empty, baseline=parse, rounds=rounds
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--model", default=MODEL, help="a hub name or a folder")
    parser.add_argument("--deep", action="store_true", help="the deep tier too; minutes longer")
    arguments = parser.parse_args()

    with scratch() as place:
        note = place.seed(arguments.data, arguments.notes)[0]
        tiers = {"lexical": {}, "static": place.fetch(arguments.model)}
        if arguments.deep:
            tiers["deep"] = place.fetch(arguments.model, deep=True)
        print(f"{arguments.notes:,} notes, in multiples of a bare Python start")
        for tier, env in tiers.items():
            time_recall(place, arguments.data, note, tier, env)
    mining = time_mining(arguments.data / "real/transcripts/claude")
    report("mining, in multiples of json.loads alone", mining)


if __name__ == "__main__":
    main()

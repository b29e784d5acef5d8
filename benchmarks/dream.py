"""A dream with no model over a large vault, in bare Python starts and megabytes.

python benchmarks/dream.py DATA [--notes 10000]

The notes are CoSQA's texts in one project. In the second vault they are repeated exactly, so
that about a third of them have to be merged.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    arguments = parser.parse_args()
    for name, seed in (("distinct", _distinct), ("repeated", _repeated)):
        with harness.scratch() as scratch:
            print(f"{arguments.notes:,} {name} notes")
            _measure(scratch, partial(seed, scratch, arguments.data, arguments.notes))


def _distinct(scratch: harness.Scratch, data: Path, size: int) -> None:
    scratch.seed(data, size, project="shop")


def _repeated(scratch: harness.Scratch, data: Path, size: int) -> None:
    rows = harness.read_rows(data / "retrieval/cosqa/corpus.jsonl")
    for number, row in zip(range(size), cycle(rows)):
        scratch.write_note(number, row["text"], project="shop", created="2024-01-01")


def _measure(scratch: harness.Scratch, seed: Callable[[], None]) -> None:
    seed()
    scratch.run([*harness.MEMEM, "list", "-n", "1"])
    for name, flags in (("preview", []), ("apply", ["--apply"]), ("apply again", ["--apply"])):
        run = scratch.run([*harness.MEMEM, "dream", *flags])
        bare = [scratch.run(harness.BARE) for _ in range(11)]
        ratio = run.seconds / median(start.seconds for start in bare)
        cpu_ratio = run.cpu_seconds / median(start.cpu_seconds for start in bare)
        print(f"  {name:12}", harness.Timing(ratio, cpu_ratio, run.seconds, run.megabytes))
    with scratch.open() as memory:
        for operation in memory.log():
            print(f"  {operation.summary}")


if __name__ == "__main__":
    main()

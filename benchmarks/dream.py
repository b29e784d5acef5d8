"""A dream with no model over a large vault, in bare Python starts and megabytes.

python benchmarks/dream.py DATA [--notes 10000]

The notes are CoSQA's texts in one project. They are all old and unused, so the first dream
rewrites nearly every file.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    dream = [*harness.MEMEM, "dream"]

    with harness.scratch() as scratch:

        def start_afresh() -> None:
            for folder in (scratch.vault, scratch.state):
                shutil.rmtree(folder, ignore_errors=True)
            scratch.seed(arguments.data, arguments.notes, project="shop")
            scratch.run([*harness.MEMEM, "list", "-n", "1"])

        start_afresh()
        with scratch.open() as memory:
            found = Counter(finding.kind for finding in memory.dream().findings)
        print(f"{arguments.notes:,} notes: {dict(found)}")
        print("preview      ", scratch.time(dream, rounds=arguments.rounds))
        applied = scratch.time([*dream, "--apply"], rounds=arguments.rounds, before=start_afresh)
        print("apply        ", applied)
        print("apply again  ", scratch.time([*dream, "--apply"], rounds=arguments.rounds))
        with scratch.open() as memory:
            print(f"left to do    {len(memory.dream().findings)}")


if __name__ == "__main__":
    main()

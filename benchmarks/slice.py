"""How often the prompt hook speaks when it should, and stays silent when it should.

python benchmarks/slice.py DATA [--show]
"""

import argparse
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import read_rows, scratch
from memem import Memem, Note
from memem.context.layout import listing
from memem.context.relevance import relevant_notes
from memem.index.filters import Filter
from memem.integrations.hooks.telling import MOST_NOTES
from memem.vault.episode import parse_episode
from memem.vault.layout import EPISODES

Rows = list[dict[str, Any]]
Ask = Callable[[str], set[str]]


def told(memory: Memem, prompt: str, where: Filter) -> tuple[Note, ...]:
    """What the hook would inject on a session's first prompt."""
    found = relevant_notes(memory.store.index, prompt, where).notes
    return listing("Active Memory Slice", found[:MOST_NOTES], memory.settings.slice_tokens).notes


@contextmanager
def vault_of(corpus: Rows) -> Iterator[Ask]:
    with scratch() as place, place.open() as memory:
        ids = {place.write_note(n, row["text"]): row["id"] for n, row in enumerate(corpus)}
        memory.store.read(lambda: None)
        yield lambda prompt: {ids[note.path] for note in told(memory, prompt, Filter())}


def measure(name: str, trials: list[tuple[Rows, Rows, Rows]]) -> None:
    """Each trial is a vault's notes, queries that they answer, and queries about other things."""
    found, silent, sizes = [], [], []
    for corpus, own, other in trials:
        with vault_of(corpus) as ask:
            answers = [ask(query["text"]) for query in own]
            found += [bool(a & set(q["relevant"])) for a, q in zip(answers, own, strict=True)]
            sizes += [len(answer) for answer in answers if answer]
            silent += [not ask(query["text"]) for query in other]
    print(
        f"{name:36} relevant {_share(found)}, silent {_share(silent)}, "
        f"{sum(sizes) / max(1, len(sizes)):.1f} notes a slice"
    )


def five_notes(corpus: Rows, queries: Rows, other: Rows, seed: int) -> tuple[Rows, Rows, Rows]:
    chance = random.Random(seed)
    own = chance.sample(queries, 5)
    wanted = {query["relevant"][0] for query in own}
    return [row for row in corpus if row["id"] in wanted], own, chance.sample(other, 50)


def real_prompts(data: Path, other: Rows, show: bool) -> None:
    """There are no labels here: `--show` prints each slice, to be read."""
    with scratch() as place, place.open() as memory:
        memory.mine(data / "real/transcripts/claude")
        own, foreign = [], []
        episodes = memory.store.read(lambda: memory.store.index.in_area(EPISODES))
        projects = sorted({note.project for note in memory.notes()})
        for episode in episodes:
            messages = parse_episode(episode.path.read_text("utf-8"), episode.path).messages
            for prompt in (message for message in messages if message.role == "user"):
                # Only what was known before the prompt, which includes no note made from it.
                earlier = prompt.time[:-1] or episode.created[:-1]
                notes = told(
                    memory, prompt.text, Filter(projects=(episode.project,), until=earlier)
                )
                own.append(bool(notes))
                if show and notes:
                    print(f"\n{prompt.text[:300]!r}", *(f"  - {n.title}" for n in notes), sep="\n")
                foreign += [
                    not told(memory, prompt.text, Filter(projects=(name,)))
                    for name in projects
                    if name not in episode.project and episode.project not in name
                ]
        silent = [not told(memory, query["text"], Filter()) for query in other]
    print(f"{'real prompts, their project so far':36} speaks   {_share(own)}")
    print(f"{'real prompts, each other project':36} silent   {_share(foreign)}")
    print(f"{'CoSQA, all the real notes':36} silent   {_share(silent)}")


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / max(1, len(outcomes)):6.1%} of {len(outcomes):4}"


def _load(folder: Path) -> tuple[Rows, Rows]:
    return read_rows(folder / "corpus.jsonl"), read_rows(folder / "queries.jsonl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print the real prompts' slices")
    arguments = parser.parse_args()
    sets = arguments.data / "retrieval"
    cosqa = read_rows(sets / "cosqa/queries.jsonl")
    locomo = [_load(folder) for folder in sorted((sets / "locomo-notes").iterdir())]
    measure("locomo-notes, against CoSQA", [(*vault, cosqa) for vault in locomo])
    measure("five of those notes", [five_notes(*locomo[n % 5], cosqa, n) for n in range(40)])

    # Half of the articles are the vault; questions on the others are about other things.
    corpus, queries = _load(sets / "cmrc-zh")

    def is_kept(row_id: str) -> bool:
        return int(row_id.removeprefix("DEV_").partition("-")[0]) % 2 == 0

    kept = [row for row in corpus if is_kept(row["id"])]
    own = [query for query in queries if is_kept(query["relevant"][0])]
    other = [query for query in queries if query not in own]
    measure("cmrc-zh, against its other half", [(kept, own, other)])
    measure("five of those notes", [five_notes(kept, own, other, n) for n in range(40)])
    real_prompts(arguments.data, cosqa, arguments.show)


if __name__ == "__main__":
    main()

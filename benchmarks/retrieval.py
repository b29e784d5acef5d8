"""Retrieval quality, through the public API: `python benchmarks/retrieval.py DATA`.

DATA holds `retrieval/`. Each set is scored for plain FTS5 BM25, then for memem with no model,
with static embeddings, and with the deep tier. The weights were chosen on the even queries.
"""

import argparse
import json
import math
import re
import sqlite3
import statistics
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from chart import draw
from harness import MODEL, Scratch, read_rows, scratch
from memem import Memem

SETS = ("locomo-notes", "cosqa", "cmrc-zh", "locomo-sessions")
TIERS = ("fts5", "lexical", "static", "deep")

Row = dict[str, Any]
Ranker = Callable[[str], list[Any]]


def ndcg(ranking: Sequence[Any], relevant: Sequence[Any]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    got = sum(gain for gain, item in zip(gains, ranking, strict=False) if item in relevant)
    return got / sum(gains[: len(set(relevant))])


def measures(name: str, ranking: Sequence[Any], relevant: Sequence[Any]) -> dict[str, float]:
    if name != "locomo-sessions":
        return {f"{name} nDCG@10": ndcg(ranking, relevant)}
    sessions = list(dict.fromkeys(ranking))
    return {f"{name} hit@{k}": any(it in relevant for it in sessions[:k]) for k in (1, 5)}


def plain_fts5(rows: list[Row], label: str) -> Ranker:
    """SQLite as it comes: its Porter stemmer, its BM25, and any word of the query."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(text, tokenize = 'porter unicode61')")
    db.executemany("INSERT INTO docs VALUES (?)", [(row["text"],) for row in rows])

    def rank(query: str) -> list[Any]:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        found = db.execute("SELECT rowid FROM docs(?) ORDER BY rank LIMIT 50", (any_word,))
        return [rows[rowid - 1][label] for (rowid,) in found]

    return rank


def write_notes(place: Scratch, rows: list[Row]) -> Callable[[Memem], Ranker]:
    ids = {
        place.write_note(number, row["text"], created=row.get("date", "2024-01-01")): row["id"]
        for number, row in enumerate(rows)
    }
    return lambda memory: lambda query: [ids[hit.path] for hit in memory.recall(query, limit=10)]


def write_sessions(place: Scratch, rows: list[Row]) -> Callable[[Memem], Ranker]:
    """Each session as a Claude Code transcript, mined."""
    folder = place.folder / "transcripts"
    folder.mkdir()
    numbers = {}
    for number, turns in groupby(rows, key=lambda row: row["session"]):
        session = str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))
        numbers[session] = number
        lines = "".join(json.dumps(record) + "\n" for record in _records(session, turns, place))
        (folder / f"{session}.jsonl").write_text(lines)
    with place.open() as memory:
        memory.mine(folder)
    return lambda memory: (
        lambda query: [
            numbers[exchange.session] for exchange in memory.search_conversations(query, limit=50)
        ]
    )


def _records(session: str, turns: Iterator[Row], place: Scratch) -> Iterator[Row]:
    parent = None
    for turn in turns:
        role, name = turn["role"], str(uuid.uuid5(uuid.NAMESPACE_OID, turn["id"]))
        content = turn["text"] if role == "user" else [{"type": "text", "text": turn["text"]}]
        yield {
            "type": role,
            "uuid": name,
            "parentUuid": parent,
            "sessionId": session,
            "timestamp": turn["date"] + "Z",
            "cwd": str(place.home),
            "message": {"role": role, "content": content},
        }
        parent = name


def score(arguments: argparse.Namespace, models: Scratch) -> dict[str, dict[str, float]]:
    """The mean of each measure for each tier, times 100."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    part = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
    for name in arguments.sets:
        for corpus in sorted((arguments.data / "retrieval" / name).rglob("corpus.jsonl")):
            rows = read_rows(corpus)
            queries = read_rows(corpus.with_name("queries.jsonl"))[part[arguments.queries]]
            is_sessions = name == "locomo-sessions"
            with scratch() as place:
                place.environ["MEMEM_DIR"] = str(models.state)
                ranker_of = (write_sessions if is_sessions else write_notes)(place, rows)
                for tier in arguments.tiers:
                    model = "none" if tier in ("fts5", "lexical") else arguments.model
                    chosen = {"deep": tier == "deep", "fusion": arguments.fusion}
                    with place.open(embedding_model=model, **chosen) as memory:
                        rank = ranker_of(memory)
                        if tier == "fts5":
                            rank = plain_fts5(rows, "session" if is_sessions else "id")
                        for query in queries:
                            got = measures(name, rank(query["text"]), query["relevant"])
                            for measure, value in got.items():
                                scores[measure][tier].append(value)
    return {
        measure: {tier: 100 * statistics.fmean(values) for tier, values in by_tier.items()}
        for measure, by_tier in scores.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--tiers", nargs="+", choices=TIERS, default=TIERS)
    parser.add_argument("--queries", choices=("all", "even", "odd"), default="all")
    parser.add_argument("--fusion", choices=("weighted", "rrf"), default="weighted")
    parser.add_argument("--model", default=MODEL, help="a hub name or a folder")
    parser.add_argument("--chart", type=Path, help="also draw the figures into this SVG file")
    arguments = parser.parse_args()

    with scratch() as models:
        if {"static", "deep"} & set(arguments.tiers):
            models.fetch(arguments.model, deep="deep" in arguments.tiers)
        table = score(arguments, models)
    print(f"{'':24}" + "".join(f"{tier:>9}" for tier in arguments.tiers))
    for measure, by_tier in table.items():
        print(f"{measure:24}" + "".join(f"{value:9.1f}" for value in by_tier.values()))
    if arguments.chart:
        arguments.chart.parent.mkdir(parents=True, exist_ok=True)
        arguments.chart.write_text(draw(table), encoding="utf-8")


if __name__ == "__main__":
    main()

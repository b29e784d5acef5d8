"""What the rest of a conversation says for a passage. A question is seldom all in one turn."""

import sqlite3
from collections import defaultdict

import numpy as np

from memem.index.notes import match_expression
from memem.recall.fusion import Channel, scaled
from memem.recall.lexical import Scores, bm25
from memem.recall.passages import PLACE_BITS
from memem.recall.query import Query, rarity
from memem.recall.relevance import Candidates, coverage

WEIGHTS = {"neighbours": 1.5, "session_words": 1.5, "session_bm25": 0.5}
# BM25 has all but stopped counting by then.
_MOST_REPEATS = 50


def surroundings(db: sqlite3.Connection, query: Query, found: Candidates) -> dict[str, Channel]:
    """How much of the query is in or next to each candidate, and how much in its session."""
    places = {number: place for place, number in enumerate(found.numbers)}
    nearby = found.matches
    for step in (-1, 1):
        beside = [places.get(number + step, place) for number, place in places.items()]
        nearby = np.maximum(nearby, found.matches[:, beside])

    episodes, of_candidate = np.unique(np.array(found.numbers) >> PLACE_BITS, return_inverse=True)
    anywhere = np.zeros((len(episodes), len(query.weights)))
    np.maximum.at(anywhere, of_candidate, found.matches.T)
    scores = {
        "neighbours": coverage(query, nearby),
        "session_words": coverage(query, anywhere.T)[of_candidate],
        "session_bm25": scaled(_as_documents(db, query, episodes.tolist()))[of_candidate],
    }
    return {name: Channel(WEIGHTS[name], values) for name, values in scores.items()}


def _as_documents(db: sqlite3.Connection, query: Query, episodes: list[int]) -> Scores:
    """BM25 of whole episodes, in which a term counts once for each passage that has it."""
    lengths = dict(db.execute("SELECT episode, length FROM episodes"))
    held: dict[int, list[str]] = defaultdict(list)
    weights = {}
    for term in query.weights:
        counts = db.execute(
            f"SELECT rowid >> {PLACE_BITS}, count(*) FROM words WHERE words MATCH ? GROUP BY 1",
            (match_expression([term]),),
        ).fetchall()
        weights[term] = rarity(len(counts), len(lengths))
        for episode, count in counts:
            held[episode] += [term] * min(count, _MOST_REPEATS)
    mean_length = sum(lengths.values()) / len(lengths) or 1
    return bm25(
        [held[it] for it in episodes], [lengths[it] for it in episodes], weights, mean_length
    )

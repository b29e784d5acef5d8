"""Finding memories for a query."""

from collections.abc import Sequence

from memem.index.filters import Filter
from memem.recall.results import Hit
from memem.store import Store
from memem.text.globs import matches
from memem.text.terms import query_terms


def recall(
    store: Store, query: str, where: Filter, *, limit: int, paths: Sequence[str] = ()
) -> list[Hit]:
    """Best first. Call it inside `store.read`. `paths` are the files being worked on."""
    scores = store.index.match(query_terms(query), where, max(100, limit))
    here = store.project().names
    hits = []
    for number, note in store.index.by_number(scores).items():
        on_path = any(matches(glob, path) for glob in note.paths for path in paths)
        boost = 1 + 0.1 * (note.project in here) + 0.2 * on_path
        hits.append(Hit(**vars(note), score=scores[number] * boost))
    return sorted(hits, key=lambda hit: -hit.score)[:limit]

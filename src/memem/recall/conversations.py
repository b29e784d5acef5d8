"""Finding past exchanges for a query."""

import os
from contextlib import closing
from pathlib import Path

from memem.index.filters import Filter
from memem.index.notes import match_expression
from memem.recall import passages
from memem.recall.results import Exchange
from memem.store import Store
from memem.text.terms import query_terms


def search_conversations(store: Store, query: str, where: Filter, *, limit: int) -> list[Exchange]:
    """Best first. Call it inside `store.read`."""
    if not (wanted := query_terms(query)):
        return []
    with closing(passages.open_cache(store)) as cache:
        passages.refresh(cache, store)
        db = cache.connection
        rows = db.execute(
            f"""SELECT exchange, session, date, project, file, block, -rank, text FROM words
            JOIN passages ON passages.number = words.rowid JOIN texts USING (number)
            JOIN episodes ON episode = number >> {passages.PLACE_BITS}
            WHERE words MATCH ? ORDER BY rank""",
            (match_expression(wanted),),
        )
        found: dict[int, Exchange] = {}
        for first, session, date, project, file, block, score, excerpt in rows:
            if len(found) == limit:
                break
            if first in found or (where.projects is not None and project not in where.projects):
                continue
            if date < where.since or (where.until and date > where.until):
                continue
            whole = "SELECT text FROM passages JOIN texts USING (number) WHERE exchange = ?"
            found[first] = Exchange(
                session=session,
                text="".join(text for (text,) in db.execute(whole, (first,))),
                excerpt=excerpt.strip(),
                date=date,
                project=project,
                path=Path(os.fsdecode(file)),
                block=block,
                score=score,
            )
        return list(found.values())

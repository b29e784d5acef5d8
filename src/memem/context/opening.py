"""An episode as an assistant reads it when it follows a quotation's id."""

from memem.context.held_back import HeldBack
from memem.context.quotations import Quoter
from memem.index.passages import queries
from memem.store import Store
from memem.vault.note import Note

_MOST_PASSAGES = 20


def opened_episode(store: Store, episode: Note) -> str:
    """Its overview, then its best passages in order, all without what is held back."""
    held_back = HeldBack(store, store.projects.named(episode.project))
    lines = episode.body.split("\n")
    overview = [line for line in lines if not held_back.covers_line(line, episode)]
    passages = queries.of_file(store.index.db, bytes(episode.path))
    passages.sort(key=lambda passage: (-passage.score, passage.order))
    entries = list(Quoter(held_back, (), ()).entries(passages, set()))[:_MOST_PASSAGES]
    said = [text for _, text in sorted((e.quoted, e.text) for e in entries if e.quoted)]
    unquoted = (line.removeprefix("  > ") for text in said for line in text.split("\n"))
    return "\n".join([*overview, *(["## Conversation"] if said else []), *unquoted])

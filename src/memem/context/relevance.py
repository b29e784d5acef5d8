"""Whether the vault knows something about a prompt."""

from memem.index.filters import Filter
from memem.store import Store
from memem.text.terms import content_terms
from memem.vault.note import Note


def relevant_notes(store: Store, prompt: str, where: Filter) -> tuple[list[Note], list[str]]:
    asked = set(content_terms(prompt[:2000]))
    scores = store.index.match(sorted(asked), where, 10)
    notes = store.index.by_number(scores)
    found = [notes[n] for n in scores]
    return [
        n for n in found if len(asked & set(content_terms(n.body))) >= max(2, len(asked) / 2)
    ], []

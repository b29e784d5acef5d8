"""An open problem is closed by a later note that reports its fix."""

from memem.index.filters import Filter
from memem.notes.compare import closes
from memem.text.terms import query_terms
from memem.upkeep.dream.night import Night

_CANDIDATES = 20


def run(night: Night) -> None:
    index = night.store.index
    for problem in [note for note in night.notes.values() if note.type == "problem"]:
        # A problem that was reported again after its fix is still open.
        later = Filter(projects=night.project_of(problem).names, since=night.last_said(problem))
        scores = index.match(query_terms(problem.title), later, _CANDIDATES)
        found = index.by_number(scores)
        for fix in filter(None, (night.notes.get(found[number].id) for number in scores)):
            if closes(fix, problem):
                night.retire(problem, fix, "close", "solved by")
                break

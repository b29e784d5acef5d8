"""Finds memories in a conversation without a language model.

Each exchange is judged by itself, so reading a session turn by turn gives the same notes as reading
it whole. `stated`, `corrections`, `choices` and `steering` read the user; `diagnoses` and
`outcomes` the assistant; `problems` both. The `ledger` settles repeats and retractions.
"""

from collections.abc import Sequence

from memem.mining.candidate import Candidate
from memem.mining.rules.cues import Cue, may_have
from memem.mining.rules.exchange import exchanges
from memem.mining.rules.finding import Finding
from memem.mining.rules.ledger import LOOK_BACK, standing
from memem.mining.rules.problems import problems
from memem.mining.rules.wording import overlap
from memem.transcripts.model import Message

__all__ = ["extract", "open_problems", "withdrawn"]


def extract(messages: Sequence[Message], start: int = 0) -> list[Candidate]:
    """The memories that `messages[start:]` adds to those of the messages before."""
    if start >= len(messages):
        return []
    first, resumed = _prompt_before(messages, start - LOOK_BACK), _prompt_before(messages, start)
    found = [f for f in standing(messages, first, resumed) if f.turn.position >= resumed]
    if resumed < start:
        given = standing(messages[:start], first, resumed)
        found = _revised(found, [f for f in given if f.turn.position >= resumed])
    return [
        Candidate(
            title=finding.title,
            body=finding.body,
            type=finding.type,
            quote=finding.quote,
            message_id=finding.turn.message.id,
            paths=finding.paths,
            errors=finding.errors,
            importance=finding.importance,
            general=finding.general,
            replaces=finding.replaces,
            solves=finding.solves,
        )
        for finding in found
    ]


def withdrawn(messages: Sequence[Message], start: int) -> list[Finding]:
    """What the assistant said before `start` that held until then, and has not held up since."""
    first = _prompt_before(messages, start - LOOK_BACK)
    given = [f for f in standing(messages[:start], first) if not f.by_user and f.type != "problem"]
    holding = {(f.turn.position, f.quote) for f in standing(messages, first)} if given else set()
    return [finding for finding in given if (finding.turn.position, finding.quote) not in holding]


def open_problems(messages: Sequence[Message]) -> list[str]:
    """The problems that the conversation raises and does not solve."""
    for exchange in exchanges(messages):
        turns = [turn for turn in (exchange.prompt, *exchange.replies[-2:]) if turn]
        likely = any(may_have(turn.message.text, Cue.UNSOLVED, Cue.DEFERRED) for turn in turns)
        if likely and any(problems(exchange)):
            found = standing(messages, turns[0].position)
            return list(dict.fromkeys(f.title for f in found if f.type == "problem"))
    return []


def _prompt_before(messages: Sequence[Message], position: int) -> int:
    """Where the exchange that holds `position` begins."""
    return next((p for p in range(position, 0, -1) if messages[p].role == "user"), 0)


def _revised(found: list[Finding], given: list[Finding]) -> list[Finding]:
    """What is new since an exchange was read half way. It replaces what has not held up."""
    before, now = {f.body for f in given}, {f.body for f in found}
    new = [finding for finding in found if finding.body not in before]
    vacant = list(new)
    for old in (finding for finding in given if finding.body not in now):
        if vacant:
            heir = max(vacant, key=lambda f: (f.quote == old.quote, overlap(f.body, old.body)))
            heir.replaces = old.quote
            vacant.remove(heir)
    return new

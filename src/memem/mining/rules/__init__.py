"""Finds memories in a conversation without a language model.

Each exchange is judged by itself, so reading a session turn by turn gives about the same notes
as reading it whole. `stated`, `corrections` and `choices` read the user; `diagnoses` and
`outcomes` the assistant; `problems` both. The `ledger` settles repeats and retractions.
"""

from collections.abc import Sequence

from memem.mining.candidate import Candidate
from memem.mining.rules.exchange import exchanges
from memem.mining.rules.ledger import LOOK_BACK, Ledger
from memem.transcripts.model import Message

__all__ = ["extract"]


def extract(messages: Sequence[Message], start: int = 0) -> list[Candidate]:
    """The memories in `messages[start:]`. Earlier messages are context."""
    if start >= len(messages):
        return []
    ledger = Ledger(start)
    for exchange in exchanges(messages, max(start - LOOK_BACK, 0)):
        ledger.read(exchange)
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
        for finding in ledger.findings
        if finding.turn.position >= start
    ]

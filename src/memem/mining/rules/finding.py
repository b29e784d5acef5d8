"""A lesson as a rule found it, before it is weighed against the rest of the conversation."""

from dataclasses import dataclass
from functools import cached_property

from memem.mining.rules.exchange import Turn
from memem.mining.rules.wording import topic


@dataclass(eq=False, kw_only=True)
class Finding:
    type: str
    title: str
    body: str
    turn: Turn
    quote: str
    importance: int = 3
    score: float = 0
    """Decides between two findings of one exchange that say the same."""
    general: bool = False
    refutable: bool = False
    """It is a diagnosis, which a later one of the same trouble shows to be wrong."""
    remedied: bool = False
    symptom: str = ""
    retracts: bool = False
    """It says that an earlier diagnosis was wrong."""
    replaces: str = ""
    solves: str = ""
    paths: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()

    @property
    def by_user(self) -> bool:
        return self.turn.message.role == "user"

    @cached_property
    def topic(self) -> frozenset[str]:
        return topic(f"{self.title} {self.body}")

"""What a search gives back."""

from dataclasses import dataclass, field
from pathlib import Path

from memem.vault.note import Note


@dataclass(frozen=True, kw_only=True)
class Hit(Note):
    score: float
    signals: dict[str, float] = field(default_factory=dict, hash=False)
    """What each signal gave to the score."""


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """A prompt and the replies to it."""

    session: str
    text: str
    excerpt: str
    """The passage of `text` that matches best; at most 900 characters."""
    date: str
    project: str
    path: Path
    """The episode note."""
    block: str
    """The block id of its first message in that note."""
    score: float

"""A note as the rest of memem sees it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memem import clock
from memem.errors import MememError

GLOBAL = "general"
NOTE_TYPES = (
    "decision",
    "convention",
    "bugfix",
    "preference",
    "fact",
    "procedural",
    "problem",
    "insight",
    "episode",
)


@dataclass(frozen=True, kw_only=True)
class Note:
    """A memory or an episode, as its file was when it was read."""

    id: str
    title: str
    body: str
    """Its text, without the evidence and link sections."""
    path: Path
    type: str = "fact"
    project: str = GLOBAL
    tags: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    importance: int = 3
    created: str = ""
    updated: str = ""
    valid_at: str = ""
    invalid_at: str = ""
    replaced_by: str = ""
    status: str = "active"
    """`active`, `superseded`, `solved` or `deprecated`."""
    source_type: str = ""
    source_session: str = ""
    mined_by: str = ""
    """`rules` or `model`."""
    said_by: str = ""
    """`user` or `assistant`, where that is known."""
    commit: str = ""
    pinned: bool = False
    protected: bool = False
    as_written: bool = False
    """Its checksum shows that the text is still memem's own, and so has been redacted."""
    related: tuple[str, ...] = ()
    """Ids, or the starts of ids."""
    links: tuple[str, ...] = ()
    """The file names that it links to."""
    evidence: tuple[tuple[str, str], ...] = ()
    """Each a quote, and the id of the message that it comes from."""
    team: bool = False
    stale_reason: str = ""

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def date(self) -> str:
        """The local day on which it was created."""
        return clock.day(self.created)

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def stale(self) -> bool:
        return bool(self.stale_reason)

    def to_json(self) -> dict[str, Any]:
        evidence = [{"quote": quote, "message": message} for quote, message in self.evidence]
        shown = {key: value for key, value in vars(self).items() if key != "as_written"}
        return shown | {"path": str(self.path), "stale": self.stale, "evidence": evidence}


def note_type(name: str) -> str:
    """A type as a person typed it, singular or plural."""
    name = name.strip().lower()
    for spelling in (name, name.removesuffix("s"), name.removesuffix("es")):
        if spelling in NOTE_TYPES:
            return spelling
    raise MememError(f"Unknown note type {name!r}; use one of {', '.join(NOTE_TYPES)}.")


def project_name(name: str) -> str:
    """`general` for each way of saying global, else the name."""
    return GLOBAL if name.strip().lower() in ("", GLOBAL, "default", "global") else name.strip()

"""A memory that has been found or stated, and is not yet in the vault."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Candidate:
    title: str
    body: str
    type: str = "fact"
    quote: str = ""
    """Words that really stand in the message `message_id`. A mined memory must have them."""
    message_id: str = ""
    paths: tuple[str, ...] = ()
    """Globs relative to the repository."""
    keys: tuple[str, ...] = ()
    """Other words that a person might search by."""
    errors: tuple[str, ...] = ()
    """For a bug fix: the lines that a failing command printed."""
    tags: tuple[str, ...] = ()
    importance: int = 3
    general: bool = False
    """A preference that the user stated for every project."""
    profile_section: str = ""
    """The heading to list it under in a profile, where its type does not decide that."""
    replaces: str = ""
    """The quote of an earlier statement in this session that this one corrects or retracts."""
    solves: str = ""
    """The quote of an open problem in this session that this one closes."""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}"

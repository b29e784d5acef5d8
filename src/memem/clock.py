"""Times as the vault stores them: UTC, to the second, in Obsidian's date-time form."""

from datetime import UTC, datetime


def stamp(moment: datetime) -> str:
    """`2026-01-02T10:30:00`. Stamps sort as text; a moment with no zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None).isoformat(timespec="seconds")


def now() -> str:
    return stamp(datetime.now(UTC))


def from_epoch(seconds: float) -> str:
    return stamp(datetime.fromtimestamp(seconds, UTC))


def normalise(text: str) -> str:
    """The stamp for any ISO 8601 date or time, or "" when the text is not one."""
    try:
        return stamp(datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        return ""


def days_since(earlier: str) -> float:
    """Days from a stamp until now; never negative, even when the clock went back."""
    elapsed = datetime.now(UTC) - datetime.fromisoformat(earlier).replace(tzinfo=UTC)
    return max(0.0, elapsed.total_seconds() / 86400)

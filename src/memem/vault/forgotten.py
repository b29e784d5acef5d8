"""`forgotten.md`: hashes, and no text, of what must not be mined again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memem import clock, files
from memem.text.markdown import newline_of
from memem.text.plain import digest
from memem.text.terms import terms
from memem.transcripts.model import Message
from memem.vault.changes import Changes
from memem.vault.layout import FORGOTTEN

_INTRODUCTION = """# Forgotten

Hashes of the sessions, messages and memories that were purged, rejected, undone or said during a
pause. memem does not mine them again. Delete a line to allow it.

"""
_HASHES_A_LINE = 40


def session_hash(session: str) -> str:
    return digest("session", session)


def fingerprint(body: str) -> str:
    """A memory's wording, whatever its case, punctuation and inflection."""
    return digest(*terms(body))


@dataclass(frozen=True)
class Forgotten:
    hashes: set[str]
    """Session hashes, message ids and fingerprints, all in one set."""
    periods: list[tuple[str, str]]

    def covers(self, message: Message) -> bool:
        paused = any(since <= message.time < until for since, until in self.periods)
        return paused or message.id in self.hashes


def read_forgotten(root: Path) -> Forgotten:
    return _parse(files.read_bytes(root / FORGOTTEN) or b"")


def forget(changes: Changes, reason: str, hashes: Iterable[str]) -> None:
    new = sorted(set(hashes) - _parse(changes.read_bytes(changes.root / FORGOTTEN) or b"").hashes)
    groups = (new[start : start + _HASHES_A_LINE] for start in range(0, len(new), _HASHES_A_LINE))
    _append(changes, [f"- {clock.now()[:10]} {reason}: {' '.join(group)}" for group in groups])


def forget_period(changes: Changes, since: str, until: str) -> None:
    _append(changes, [f"- paused from {since} until {until}"])


def _append(changes: Changes, lines: list[str]) -> None:
    if lines:
        path = changes.root / FORGOTTEN
        text = changes.read(path) or _INTRODUCTION
        lines = lines if text.endswith("\n") else ["", *lines]
        changes.write(path, text + "".join(line + newline_of(text) for line in lines))


@lru_cache(maxsize=1)
def _parse(data: bytes) -> Forgotten:
    text = files.decode(data)
    periods = re.findall(r"paused from (\S+) until (\S+)", text)
    return Forgotten(set(re.findall(r"\b[0-9a-f]{12}\b", text)), periods)

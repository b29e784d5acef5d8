"""How far a note speaks for the user. An assistant follows their rules, and consults the rest."""

import os
from collections.abc import Mapping
from enum import IntEnum

from memem.vault.note import Note

INSTRUCTING = ("convention", "preference", "procedural")
"""The types that say how to work."""

# What clients set in the shell that they give their model.
_SHELL_MARKERS = (
    *("AI_AGENT", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLINE_ACTIVE"),
    *("CODEX_CI", "CODEX_SANDBOX", "CODEX_THREAD_ID", "COPILOT_AGENT", "COPILOT_CLI"),
    *("CURSOR_AGENT", "GEMINI_CLI", "OPENCODE"),
)


class Authority(IntEnum):
    REMARK = 0
    """An assistant's finding that rules picked up, and that nobody has judged."""
    NOTE = 1
    RULE = 2


def is_assistant(environ: Mapping[str, str]) -> bool:
    """Whether an assistant started this process, so that what it says is not the user's word."""
    if any(environ.get(name) for name in _SHELL_MARKERS):
        return True
    # Claude Code's editor extensions set this one in the person's own terminals too.
    return bool(environ.get("CLAUDECODE")) and not any(map(os.isatty, (0, 1, 2)))


def authority_of(note: Note) -> Authority:
    if is_standing_rule(note):
        return Authority.RULE
    # Where the speaker is not recorded, rules gave the user's own statements more importance.
    is_remark = note.said_by == "assistant" if note.said_by else note.importance <= 3
    is_picked_up = note.mined_by == "rules" and not note.protected and note.type != "problem"
    return Authority.REMARK if is_remark and is_picked_up else Authority.NOTE


def is_standing_rule(note: Note) -> bool:
    """Whether the user typed it, saved it from a terminal, or wrote or edited it in the vault."""
    if note.type not in INSTRUCTING or note.team:
        return False
    if note.protected or note.said_by:
        return note.protected or note.said_by == "user"
    # Mining gives these types only to the user's own words; other tools made no such promise.
    was_typed = note.source_type == "mined" and bool(note.mined_by and note.source_session)
    return was_typed or (note.source_type == "user" and not note.source_session)

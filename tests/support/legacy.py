"""Writes a vault and a state folder in memem 2.9's formats."""

import json
import re
import sqlite3
import uuid
from contextlib import closing

import yaml

from support.vaults import write


def old_note(vault, title, body, related=(), **properties):
    """Returns the note's file. The end of its name is the short id."""
    note_id = str(uuid.uuid5(uuid.NAMESPACE_URL, title))
    stamp = "2026-03-02T09:30:00.123456+00:00"
    header = {"id": note_id, "schema_version": 1, "title": title, "project": "mill", "tags": []}
    header |= {"related": [path.stem[-8:] for path in related]} if related else {}
    header |= {"created": stamp, "updated": stamp, "source_type": "user", "source_session": ""}
    header |= {"importance": 3, "status": "active", "valid_to": "", "decay_immune": False}
    slug = re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")[:60] or note_id[:8]
    links = "\n\n## Related\n" + "\n".join(f"- [[{p.stem}]]" for p in related) if related else ""
    front = yaml.safe_dump(header | properties, sort_keys=False, allow_unicode=True)
    path = vault / "memories" / f"{slug}-{note_id[:8]}.md"
    return write(path, f"---\n{front}\n---\n\n{body}{links}")


def old_conversations(state, rows, *, by_session=False):
    """Rows are (session, prompt, reply); in the older schema, (session, text)."""
    state.mkdir(exist_ok=True)
    said = "" if by_session else "user_text UNINDEXED, assistant_text UNINDEXED, "
    with closing(sqlite3.connect(state / "transcript_fts.db")) as db, db:
        db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS transcripts USING fts5(session_id UNINDEXED, "
            f"session_date UNINDEXED, project UNINDEXED, {said}content)"
        )
        for session, *texts in rows:
            cells = [session, "2026-03-02", "mill", *texts] + [" ".join(texts)] * (not by_session)
            db.execute(f"INSERT INTO transcripts VALUES ({', '.join('?' * len(cells))})", cells)


def old_offset(state, transcript):
    write(state / ".offsets" / transcript.session, str(transcript.path.stat().st_size))


def old_citation(state, session, *notes):
    row = {"ts": "2026-03-02T09:31:00+00:00", "type": "citation", "session_id": session}
    row |= {"cited_ids": [path.stem[-8:] for path in notes], "source": "mine_delta"}
    with (state / ".recall_log.jsonl").open("a") as log:
        log.write(json.dumps(row) + "\n")

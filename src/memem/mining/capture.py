"""Capture: a session's new turns go into its episode note, each exactly once. No model is used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from memem import clock
from memem.errors import MememError
from memem.index.episodes import already_captured, captured_position, episodes_of
from memem.mining.citations import Citations
from memem.mining.echoes import Echoes
from memem.mining.exclusion import Exclusions
from memem.mining.naming import free_path, new_id
from memem.mining.summary import summarise
from memem.mining.takeover import Takeover, from_offset
from memem.projects import pages
from memem.projects.git import find_checkout
from memem.projects.registry import Project
from memem.recall.log import log_citation
from memem.store import Store
from memem.text.globs import relative
from memem.text.plain import one_line, printable
from memem.text.redact import redact
from memem.transcripts.jsonl import is_further
from memem.transcripts.model import Message, Reading, Session
from memem.vault import episode as episode_format
from memem.vault.changes import Changes
from memem.vault.document import render, set_properties
from memem.vault.episode import Episode, parse_episode
from memem.vault.forgotten import read_forgotten, session_hash
from memem.vault.journal import Operation
from memem.vault.layout import EPISODES
from memem.vault.note_format import hub_link

MAX_MESSAGE_CHARACTERS = 200_000
# Past this a session goes on in a further note: Obsidian and our own memory use both need that.
PART_CHARACTERS = 1_000_000
_MOST_FILES_LISTED = 100
# Parts a model's summary from the rules' account of what the model has not read yet.
SINCE_SUMMARY = "\n\nSince then:\n\n"
# How memem 2.9's calls to a model began. They left transcripts, which hold no new conversation.
OLD_PROMPT_MARKERS = ("=== BEGIN CONVERSATION ===", "Below is a coding conversation")


@dataclass
class Captured:
    messages: int = 0
    skipped: str = ""
    """Why the whole session was left out, if it was."""
    problems: list[str] = field(default_factory=list)


def capture(
    store: Store, operation: Operation, session: Session, takeover: Takeover | None = None
) -> Captured:
    session = replace(session, id=one_line(redact(session.id)), cwd=printable(session.cwd))
    project, position, refusal = store.read(partial(_standing, store, session), refresh=False)
    exclusions = Exclusions(store.settings, session, project)
    if refusal or exclusions.reason:
        return Captured(skipped=refusal or exclusions.reason)

    reading = Reading(position)
    takeover = takeover or (Takeover() if position else from_offset(store.settings, session))
    result, citations = Captured(problems=reading.problems), Citations(store, session)
    for batch, is_last in _batches(store, session, reading, exclusions):
        if not is_last or batch or (position and reading.position != position):
            reached = reading.position if is_last else ""
            stage = partial(_stage, store, session, citations, takeover, batch, reached)
            added, cited = store.commit(operation, stage)
            result.messages += added
            if cited:
                log_citation(store.settings, session.id, cited)
    return result


def uncaptured(store: Store, session: Session) -> Iterator[list[Message]]:
    """The messages that `capture` would add, a stretch at a time, without adding them."""
    session = replace(session, id=one_line(redact(session.id)), cwd=printable(session.cwd))
    project, position, refusal = store.read(partial(_standing, store, session), refresh=False)
    exclusions = Exclusions(store.settings, session, project)
    if refusal or exclusions.reason:
        return
    for batch, _ in _batches(store, session, Reading(position), exclusions):
        ids = [message.id for message in batch]
        ask = partial(already_captured, store.index, ids, session.id, project.name)
        cancelled = {message.id for message in batch if message.role == "cancelled"}
        yield _without_repeats(batch, store.read(ask, refresh=False) | cancelled, None)


def refresh_overview(text: str, messages: list[Message]) -> str:
    """Write an episode's summary, open problems and files anew, from these messages alone."""
    summary = summarise(messages)
    text = episode_format.set_overview(text, summary.text, summary.open_problems, _edited(messages))
    return set_properties(text, {"summary_by": ""})


def extend_overview(text: str, episode: Episode) -> str:
    """Bring the overview up to date, keeping what a model has written of it."""
    if episode.head.text("summary_by") != "model":
        return refresh_overview(text, episode.messages)
    summary = episode_format.overview_section(episode.head.body, "Summary")
    since = summarise(episode.messages[episode.read_by_model :])
    summary = summary.partition(SINCE_SUMMARY)[0] + (since.text and SINCE_SUMMARY + since.text)
    known = episode_format.overview_items(episode.head.body, "Open problems")
    problems = list(dict.fromkeys([*known, *since.open_problems]))
    return episode_format.set_overview(text, summary, problems, _edited(episode.messages))


def _edited(messages: list[Message]) -> list[str]:
    paths = dict.fromkeys(message.text for message in messages if message.role == "edit")
    return list(paths)[:_MOST_FILES_LISTED]


def _standing(store: Store, session: Session) -> tuple[Project, str, str]:
    """The session's project, how far it has been captured, and any reason to leave it out."""
    project = _project_of(store, session)
    if session_hash(session.id) in read_forgotten(store.root).hashes:
        return project, "", "it was purged"
    if episodes := episodes_of(store.index, session.id):
        return project, captured_position(store.index, episodes[-1]), ""
    gave = store.index.load("session = ? AND +area = 'memories' AND +checkout = ''", [session.id])
    deleted = any(note.mined_by for note in gave.values())
    return project, "", "its episode note was deleted" if deleted else ""


def _project_of(store: Store, session: Session) -> Project:
    return store.projects.of_folder(redact(session.cwd), session.remote)


def _batches(
    store: Store, session: Session, reading: Reading, exclusions: Exclusions
) -> Iterator[tuple[list[Message], bool]]:
    """The messages that may be stored, cleaned, in batches of bounded size."""
    forgotten, echoes = read_forgotten(store.root), Echoes(store.settings, session.id)
    checkout = find_checkout(Path(session.cwd), store.settings.home) if session.cwd else None
    top = str(checkout.top) if checkout else session.cwd
    batch: list[Message] = []
    size = 0
    for message in _read(session, reading):
        if message.role == "injected":
            echoes.note_injected([message.text])
        elif session.unattended and any(mark in message.text for mark in OLD_PROMPT_MARKERS):
            return
        elif message.role == "cancelled":
            batch.append(message)
        elif not (forgotten.covers(message) or exclusions.hides(message)) and (
            text := _storable(message, top)
        ):
            batch.append(replace(message, text=forgotten.conceal(text)))
            size += len(text) + 100
        if size > PART_CHARACTERS // 2:
            yield batch, False
            batch, size = [], 0
    yield batch, True


def _read(session: Session, reading: Reading) -> Iterator[Message]:
    """A file that fails half way is reported, and what it gave so far is kept."""
    position = reading.position
    try:
        yield from session.read(reading)
    except (MememError, OSError) as error:
        reading.problems.append(f"Cannot read all of {session.source}: {error}")
        reading.position = position


def _storable(message: Message, top: str) -> str:
    text = redact(printable(message.text)).strip()
    if message.role == "edit":
        path = one_line(relative(text, top)).replace("`", "'")
        is_elsewhere = re.match(r"/|~|\.\./|\w:", path) or ".git" in path.split("/")
        return "" if is_elsewhere else path
    if (excess := len(text) - MAX_MESSAGE_CHARACTERS) > 0:
        half = MAX_MESSAGE_CHARACTERS // 2
        return f"{text[:half]}\n\n[{excess:,} characters left out]\n\n{text[-half:]}"
    return text


def _stage(
    store: Store,
    session: Session,
    citations: Citations,
    takeover: Takeover,
    batch: list[Message],
    position: str,
    changes: Changes,
) -> tuple[int, list[str]]:
    forgotten = read_forgotten(store.root)  # a purge may have come since the batch was read
    if session_hash(session.id) in forgotten.hashes:
        return 0, []
    batch = [m for m in batch if m.role == "cancelled" or not forgotten.covers(m)]
    parts = episodes_of(store.index, session.id)
    project = store.projects.named(parts[-1].project) if parts else _project_of(store, session)
    project = project if parts else takeover.project or project
    text = changes.require(parts[-1].path) if parts else ""
    earlier = parse_episode(text, parts[-1].path) if parts else None
    cancelled = {message.id for message in batch if message.role == "cancelled"}
    known = already_captured(store.index, (m.id for m in batch), session.id, project.name)
    new = _without_repeats(batch, known | cancelled, earlier)

    if new and (not earlier or len(text) > PART_CHARACTERS):
        project = pages.record(changes, store.settings, store.projects, project)
        path, text = _start_episode(store, changes, session, project, new, part=len(parts) + 1)
    elif not earlier or not (
        new or cancelled or is_further(position, earlier.head.text("captured"))
    ):
        return 0, []
    else:
        path = earlier.path
        text = episode_format.leave_out(text, cancelled)
    text = episode_format.append_messages(text, new)
    episode = parse_episode(text, path)
    unmined = (message for message in new if message.id not in takeover.mined)
    cited = citations.among(unmined, known=episode.head.items("cited"))
    properties = {
        "updated": max(episode.head.stamp("updated"), *_times(session, new), ""),
        "captured": position,
        "cited": (*episode.head.items("cited"), *cited),
    }
    if new or cancelled:
        text = extend_overview(text, episode)
    changes.write(path, takeover.applied_to(set_properties(text, properties)))
    return len(new), cited


def _without_repeats(
    batch: list[Message], known: set[str], earlier: Episode | None
) -> list[Message]:
    """Drop what is stored already, and further edits of a file within one exchange."""
    last_exchange = episode_format.exchanges(earlier.messages)[-1:] if earlier else []
    edited = {m.text for exchange in last_exchange for m in exchange if m.role == "edit"}
    new = []
    for message in batch:
        if message.role == "user":
            edited = set()
        if message.id not in known and not (message.role == "edit" and message.text in edited):
            new.append(message)
        known.add(message.id)
        if message.role == "edit":
            edited.add(message.text)
    return new


def _start_episode(
    store: Store,
    changes: Changes,
    session: Session,
    project: Project,
    new: list[Message],
    part: int,
) -> tuple[Path, str]:
    created = _times(session, new)[0]
    # A title quotes the first prompt, which an evidence-only vault must not keep.
    title = summarise(new).title if store.settings.episodes == "full" else ""
    title = title or f"Session {session.id[:8]}"
    if part > 1:
        title = f"{title} (part {part})"
    properties = {
        "id": new_id(store.index, "episode", session.id, str(part)),
        "title": title,
        "memory_type": "episode",
        "project": project.name,
        "hub": hub_link(project.name),
        "client": session.client,
        "created": created,
        "updated": created,
        "source_type": "mined-episode",
        "source_session": session.id,
        "part": part if part > 1 else None,
    }
    path = free_path(store.index, changes, EPISODES, f"{clock.day(created)} {title}")
    return path, render(properties, "").rstrip() + "\n"


def _times(session: Session, messages: list[Message]) -> list[str]:
    """When these were said. Where the client keeps no times, its file's is the best there is."""
    times = [message.time for message in messages if message.time]
    if times or not messages:
        return times
    try:
        return [min(clock.from_epoch(max(0, session.source.stat().st_mtime)), clock.now())]
    except OSError:
        return [clock.now()]

"""memem 2.9's six tools. Each docstring is a description that every session pays for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, Field

from memem.context import render
from memem.context.layout import Briefing
from memem.context.opening import opened_episode
from memem.context.slice import ASKED, slice_for
from memem.errors import MememError
from memem.index.filters import Filter
from memem.integrations.mcp import replies
from memem.integrations.mcp.workplace import Call, Workplace
from memem.recall.conversations import search_conversations
from memem.recall.log import scope_of
from memem.recall.memories import recall
from memem.store import Store
from memem.upkeep.graph import neighbours
from memem.vault.note import NOTE_TYPES, Note

_MOST_RELATED = 5
_TYPE_TAGS = {name: name for name in NOTE_TYPES if name != "episode"} | {"skill": "procedural"}


def _as_list(value: object) -> object:
    """Models often send a list as one string."""
    return [part.strip() for part in re.split("[,\n]", value)] if isinstance(value, str) else value


Query = Annotated[str, Field(max_length=500)]
Depth = Annotated[int, Field(ge=0, le=20)]
Paths = Annotated[list[str] | None, BeforeValidator(_as_list)]


class MememTools:
    NAMES = (
        *("memory_search", "memory_get", "memory_timeline", "memory_save"),
        *("active_memory_slice", "transcript_search"),
    )
    ALWAYS_LOADED = ("memory_search", "memory_get", "memory_save")
    INSTRUCTIONS = (
        "Memory from earlier sessions. Search it before deciding or debugging something that may "
        "have come up before. Cite a note's [id] when you use it."
    )

    def __init__(self, workplace: Workplace) -> None:
        self._workplace = workplace

    def memory_search(
        self,
        query: Query,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        scope_id: str = "default",
    ) -> str:
        """Find past decisions, conventions and bug fixes, this project's first. Gives ids and
        previews. scope_id: a project's name, to search only it and global notes.
        """
        with self._workplace.call() as call:
            return search(call, "memory_search", query, limit, scope_id)

    def memory_get(
        self,
        ids: Annotated[list[str], Field(min_length=1, max_length=50), BeforeValidator(_as_list)],
        scope_id: str = "default",
    ) -> str:
        """Read whole notes, or the session behind a quotation, by 8-character ids."""
        with self._workplace.call() as call:
            store = call.store

            def ask() -> tuple[str, list[Note]]:
                notes, faults = _look_up(store, ids)
                here = call.scope(scope_id) or store.project()
                notes = [_opened(store, n) if n.type == "episode" else n for n in notes]
                return replies.get(notes, faults, _related(store, notes, None), here)

            text, shown = store.read(ask)
            return call.answer("memory_get", " ".join(ids), shown, text)

    def memory_timeline(
        self,
        memory_id: str,
        depth_before: Depth = 5,
        depth_after: Depth = 5,
        scope_id: str = "default",
    ) -> str:
        """What was learned just before and after a note, superseded notes included."""
        with self._workplace.call() as call:
            found = call.memory.timeline(memory_id, depth_before, depth_after)
            here = call.store.read(
                lambda: call.scope(scope_id) or call.store.project(), refresh=False
            )
            notes = [*found.before, found.anchor, *found.after]
            return call.answer("memory_timeline", memory_id, notes, replies.timeline(found, here))

    def memory_save(
        self,
        content: Annotated[str, Field(min_length=10, max_length=5000)],
        title: Annotated[str, Field(max_length=120)] = "",
        scope_id: str = "default",
        tags: str = "",
        layer: Annotated[int | None, Field(ge=0, le=3)] = None,
        paths: Paths = None,
    ) -> str:
        """Keep one lasting lesson, with its reason, in words that stand alone. tags:
        comma-separated; include its kind (decision, convention, bugfix, preference, procedural,
        problem). scope_id: "general" for all projects. paths: globs of the files it is about.
        layer: deprecated.
        """
        given = [tag for part in tags.split(",") if (tag := part.strip().lstrip("#"))]
        kinds = {tag: _TYPE_TAGS.get(tag.lower().removeprefix("type:")) for tag in given}
        with self._workplace.call() as call:
            project = call.store.read(lambda: call.scope(scope_id), refresh=False)
            note = call.memory.save(
                content,
                title=title,
                type=next(filter(None, kinds.values()), "fact"),
                project=project.name if project else None,
                tags=[tag for tag in given if not (kinds[tag] and ":" in tag)],
                paths=filter(None, paths or ()),
                importance=3 if layer is None else 5 - layer,
                session=call.session.id,
            )
            return replies.saved(note)

    def active_memory_slice(
        self,
        query: Annotated[str, Field(max_length=2000)],
        task_mode: str | None = None,
        scope_id: str = "",
        paths_context: Paths = None,
    ) -> str:
        """The notes and earlier words that matter for a task, from this project and global notes.
        paths_context: the files involved; by default, those this session touched.
        task_mode: unused.
        """
        with self._workplace.call() as call:

            def ask() -> Briefing:
                project, paths = call.scope(scope_id), call.paths(paths_context)
                return slice_for(call.store, query, ASKED, project=project, paths=paths).briefing

            briefing = call.store.read(ask)
            text = briefing.text or replies.nothing_found(query)
            return call.answer("active_slice", query, briefing.notes, text)

    def transcript_search(self, query: Query, limit: Annotated[int, Field(ge=1, le=20)] = 5) -> str:
        """Find what was actually said in past conversations, when no note has it."""
        with self._workplace.call() as call:
            store = call.store
            found = store.read(lambda: search_conversations(store, query, Filter(), limit=limit))
            nothing = f"No conversations found for: {replies.echo(query)}"
            text = replies.conversations(found) if found else nothing
            return call.answer("transcript_search", query, [], text, exchanges=len(found))


def search(
    call: Call, tool: str, query: str, limit: int, scope_id: str = "", *, whole: bool = False
) -> str:
    """`whole` is for a caller that has no tool to read on from a preview."""
    store = call.store

    def ask() -> tuple[Sequence[Note], str, dict[str, object]]:
        project, paths = call.scope(scope_id), call.paths()
        # A model may invent a project's name, and that must not hide every note.
        is_real = project and (project.page or store.index.count(Filter(projects=project.names)))
        where = Filter(projects=project.scope if project and is_real else None)
        hits = recall(store, query, where, limit=limit, paths=paths)
        if not hits:
            text = replies.nothing_found(query)
        elif whole:
            text = render.wrap(replies.whole("Memory Search", hits, store.project())[0])
        else:
            text = replies.search(hits, _related(store, hits, where.projects), store.project())
        return hits, text, scope_of(where, limit, paths)

    hits, text, scope = store.read(ask)
    return call.answer(tool, query, hits, text, scope=scope)


def _look_up(store: Store, ids: list[str]) -> tuple[list[Note], list[str]]:
    notes, faults = {}, []
    for name in dict.fromkeys(filter(None, ids)):
        try:
            note = store.index.get(name)
            notes[note.id] = note
        except MememError:
            several = name.strip() and len(store.index.find(name.strip())) > 1
            fault = "Several ids start like this" if several else "Not found"
            faults.append(f"{fault}: {replies.echo(name)}")
    return list(notes.values()), faults


def _opened(store: Store, episode: Note) -> Note:
    """With its passages, since that is where a quotation's id leads."""
    return replace(episode, body=opened_episode(store, episode))


def _related(store: Store, notes: Sequence[Note], scope: tuple[str, ...] | None) -> list[Note]:
    """Current memories that are linked with the first few of these."""
    known = {note.id for note in notes}
    allowed = {name.casefold() for name in scope or ()}
    linked = {other.id: other for note in notes[:3] for other in neighbours(store, note)}
    return [
        other
        for other in linked.values()
        if other.active and other.type != "episode" and other.id not in known
        if not allowed or other.project.casefold() in allowed
    ][:_MOST_RELATED]

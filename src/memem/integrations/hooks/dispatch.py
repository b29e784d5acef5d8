"""From a hook's arguments and input to its output. Nothing raised here reaches the client."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from memem import files
from memem.errors import MememError
from memem.integrations.hooks.event import EVENTS, QUEUEING, Event, Reply, event_named
from memem.settings import Settings, parse

# A fault in how a hook was called is over once it has been shown.
_CALL_FAULT = "hook-call"
_FAULT = "hook"
_SHOWING = ("session-start", "prompt")


class _BadCallError(MememError):
    pass


def respond(arguments: Sequence[str], read_input: Callable[[], bytes]) -> str:
    """What `memem hook ARGUMENTS` prints."""
    name, client, unknown = _arguments(arguments)
    settings, reply, event = None, Reply(), Event(event_named(name))
    try:
        data = read_input() if name != "drain" else b""
        if parse("hook_disable", os.environ.get("MEMEM_HOOK_DISABLE") or "0", "the environment"):
            settings = replace(Settings.defaults(), hook_disable=True)
        settings = settings or Settings.load()
        if name == "statusline":
            from memem.integrations.hooks.statusline import statusline

            return statusline(settings, _payload(data) if data.strip() else {})
        if name == "drain":
            from memem.integrations.miner import drain

            drain(settings, handed_over=unknown)
            return ""
        if not event.name:
            raise _BadCallError(f"There is no hook event {name!r}; use one of {', '.join(EVENTS)}.")
        event = Event.from_payload(event.name, _translated(client, _payload(data)))
        if settings.hook_disable:
            _note_disabled(settings, event)
        else:
            reply = _handle(settings, event)
            if unknown:
                raise _BadCallError(f"`memem hook` ignored {' '.join(unknown)}; remove that.")
    except Exception as error:
        if settings and settings.hook_disable and name != "statusline":
            return ""
        settings = settings or Settings.defaults()
        message = _record(settings, error)
        if name == "statusline":
            return f"memem: inactive · fault: {message}"
        if isinstance(error, _BadCallError):
            return _printed(client, event, reply)
    if event.name in _SHOWING and not settings.hook_disable and _is_watched(settings, client):
        reply = reply._replace(notice=_notice(settings))
    return _printed(client, event, reply)


def _handle(settings: Settings, event: Event) -> Reply:
    from memem import faults

    # The launch folder: a payload's `cwd` follows the model's `cd`.
    folder = Path(settings.environ.get("CLAUDE_PROJECT_DIR") or event.cwd or ".").absolute()
    if event.name in QUEUEING:
        from memem.integrations import queue

        if queue.add(settings, event, folder):
            queue.start_miner(settings, folder)
        return Reply()

    from memem.integrations.hooks.telling import Teller

    if event.name in _SHOWING:
        teller = Teller(settings, event, folder)
        context = teller.prompt() if event.name == "prompt" else teller.session_start()
        faults.clear(settings, _FAULT)
        return Reply(context)
    if event.name == "tool-failure":
        return Reply(event.error and Teller(settings, event, folder).command_failed())
    return Reply(Teller(settings, event, folder).file_opened() if event.files else "")


def _note_disabled(settings: Settings, event: Event) -> None:
    """Otherwise a later start would take this session for one that was interrupted."""
    if event.name == "session-start":
        from memem.context.session import SessionRecord

        SessionRecord(settings, event.session).note(disabled="yes")


def _arguments(arguments: Sequence[str]) -> tuple[str, str, list[str]]:
    """The event, the client, and whatever else was given."""
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    client = "claude"
    if "--client" in words[:-1]:
        place = words.index("--client")
        client = words[place + 1]
        del words[place : place + 2]
    name = next((word for word in words if not word.startswith("-")), "")
    return name, client, [word for word in words if word != name]


def _payload(data: bytes) -> dict[str, Any]:
    try:
        payload = json.loads(files.decode(data))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise _BadCallError(
            "A hook's input was not a JSON object; `memem doctor` checks the hooks."
        )
    return payload


def _translated(client: str, payload: dict[str, Any]) -> dict[str, Any]:
    if client == "claude":
        return payload
    from memem.integrations.hooks import dialects

    return dialects.read(client, payload)


def _printed(client: str, event: Event, reply: Reply) -> str:
    payload: dict[str, Any] | None = reply.to_payload(event.name)
    if client != "claude" and event.name:
        from memem.integrations.hooks import dialects

        payload = dialects.write(client, EVENTS[event.name], payload)
    return json.dumps(payload) if payload else ""


def _is_watched(settings: Settings, client: str) -> bool:
    """Whether a person would see a notice: it is given only once."""
    unattended = settings.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return not unattended and client not in ("cursor", "cline")


def _notice(settings: Settings) -> str:
    from memem import faults

    unseen = faults.take_unseen(settings)
    if any(fault.kind == _CALL_FAULT for fault in unseen):
        faults.clear(settings, _CALL_FAULT)
    return "\n".join(f"memem: {fault.message}" for fault in unseen)


def _record(settings: Settings, error: Exception) -> str:
    from memem import faults

    return faults.record_error(
        settings, _CALL_FAULT if isinstance(error, _BadCallError) else _FAULT, error
    )

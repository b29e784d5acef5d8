"""Claude Code: one append-only file a session. iFlow writes the same records."""

from collections.abc import Iterator
from pathlib import Path

from memem.settings import Settings
from memem.transcripts import claude_text, jsonl, tools
from memem.transcripts.fields import Messages, Record, Said, first, joined, mapping, records, string
from memem.transcripts.model import Message, Session
from memem.transcripts.places import folder
from memem.transcripts.reader import Probe, Reader, appended

_BOOKKEEPING = (
    *("summary", "file-history-snapshot", "queue-operation", "last-prompt", "permission-mode"),
    *("custom-title", "ai-title", "agent-name", "api-request", "cost-state", "mode", "atis-latch"),
)
_ASKING_TOOLS = ("AskUserQuestion", "ExitPlanMode", "TaskOutput")
_NOT_REPLIES = ("No response requested.", "(no content)")
_API_ERRORS = ("API Error:", "API Error (", "Claude AI usage limit reached|", "Invalid API key ·")


class _Parser:
    fresh = False

    def __init__(self, session: str) -> None:
        self._messages = Messages(session)
        self._calls: dict[str, tools.Call] = {}
        self._queued: set[str] = set()
        # The last prompt while it has no reply: its uuid, its parent's, and its messages.
        self._unanswered: tuple[str, object, list[Message]] | None = None

    def feed(self, record: Record) -> list[Message]:
        kind = record.get("type")
        if kind == "assistant":
            said = self._assistant(record)
        elif kind == "attachment":
            said = self._attachment(mapping(record.get("attachment")))
        elif kind == "user":
            content = mapping(record.get("message")).get("content")
            results = [block for block in records(content) if block.get("type") == "tool_result"]
            if not results:
                return self._prompt(record, content)
            said = self._results(record, results)
        else:
            return []
        return self._make(record, said) if said else []

    def _make(self, record: Record, said: list[Said]) -> list[Message]:
        if record.get("isSidechain"):
            said = [item for item in said if item[0] == "edit"]
        uuid, time = string(record.get("uuid")), record.get("timestamp")
        return self._messages.make(said, time, *((uuid, string(time)) if uuid else ()))

    def _assistant(self, record: Record) -> list[Said]:
        message = mapping(record.get("message"))
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return []
        self._unanswered = None
        for block in records(message.get("content")):
            if block.get("type") == "tool_use":
                call = tools.call(string(block.get("name")), block.get("input"))
                if call.kind != "other" or call.name in _ASKING_TOOLS:
                    self._calls[string(block.get("id"))] = call
        text = joined(message.get("content")).strip()
        if not text or text in _NOT_REPLIES or text.startswith(_API_ERRORS):
            return []
        return [("assistant", text)]

    def _attachment(self, attachment: Record) -> list[Said]:
        if attachment.get("type") != "queued_command":
            return claude_text.injected(attachment)
        said = claude_text.prompt(attachment.get("prompt"))
        if not _by_a_person(attachment) or attachment.get("commandMode") not in (None, "prompt"):
            return [item for item in said if item[0] != "user"]
        if source := string(attachment.get("source_uuid")):
            if source in self._queued:
                return []
            self._queued.add(source)
        return said

    def _results(self, record: Record, results: list[Record]) -> list[Said]:
        said: list[Said] = []
        for block in results:
            call = self._calls.pop(string(block.get("tool_use_id")), None)
            said += claude_text.tool_result(call, block, record)
        # Feedback typed while approving a call comes as text beside its result.
        beside = claude_text.prompt(mapping(record.get("message")).get("content"))
        return said + [item for item in beside if item[1] and _by_a_person(record)]

    def _prompt(self, record: Record, content: object) -> list[Message]:
        uuid = string(record.get("uuid"))
        if record.get("isSidechain") or record.get("isCompactSummary") or uuid in self._queued:
            return []
        said = claude_text.prompt(content)
        if not _by_a_person(record):
            return self._make(record, [item for item in said if item[0] != "user"])
        messages = self._make(record, said)
        typed = [message for message in messages if message.role == "user"]
        withdrawn = self._withdrawn(record)
        if typed:
            self._unanswered = (uuid, record.get("parentUuid", uuid), typed)
            self._calls.clear()
            self._queued.clear()
            self.fresh = not self._messages.counting
        return withdrawn + messages

    def _withdrawn(self, record: Record) -> list[Message]:
        """The last prompt, if this record takes its place under the same parent."""
        if not self._unanswered or "parentUuid" not in record:
            return []
        uuid, parent, messages = self._unanswered
        if not uuid or uuid == record.get("uuid") or parent != record["parentUuid"]:
            return []
        self._unanswered = None
        return [Message(old.id, "cancelled", old.text, old.time) for old in messages]


def _by_a_person(record: Record) -> bool:
    origin = mapping(record.get("origin")).get("kind")
    return origin in (None, "human") and not record.get("isMeta")


def _is_turn(record: Record) -> bool:
    said = mapping(record.get("message"))
    return record.get("type") in ("user", "assistant") and "content" in said


def _is_ours(record: Record) -> bool:
    return _is_turn(record) or record.get("type") in _BOOKKEEPING or "isSidechain" in record


def _sessions(probe: Probe) -> list[Session] | None:
    is_ours = any(map(_is_ours, probe.head))
    if not is_ours and not any("sessionId" in r and "type" in r for r in probe.head):
        return None
    path, cwd = probe.path, ""
    for record in jsonl.records(path):
        cwd = cwd or first(record, "cwd")
        if record.get("isSidechain"):
            if record.get("agentId") and path.stem != record.get("sessionId"):
                break
        elif _is_turn(record) or mapping(record.get("attachment")).get("type") == "queued_command":
            return [_session(path, record, cwd)]
    return [] if is_ours else None


def _session(path: Path, opening: Record, cwd: str) -> Session:
    name = first(opening, "sessionId", "session_id") or path.stem

    read = appended(path, lambda: _Parser(name))
    client = "iflow" if name.startswith("session-") and opening.get("version") == "1.0.0" else ""
    unattended = string(opening.get("entrypoint")).startswith("sdk")
    return Session(client or "claude", name, path, read, cwd, unattended=unattended)


def _history(settings: Settings) -> Iterator[tuple[Path, str]]:
    yield folder(settings, "CLAUDE_CONFIG_DIR", ".claude") / "projects", "*/*.jsonl"
    if not settings.environ.get("CLAUDE_CONFIG_DIR"):
        yield folder(settings, "XDG_CONFIG_HOME", ".config") / "claude/projects", "*/*.jsonl"
    yield settings.home / ".iflow/projects", "*/session-*.jsonl"


READER = Reader("Claude Code", _sessions, _history)

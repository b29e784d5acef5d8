"""What a client's module gives the catalog, and what it gets to recognise a file by."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from memem import files
from memem.settings import Settings
from memem.text.plain import digest
from memem.transcripts import jsonl
from memem.transcripts.fields import Record
from memem.transcripts.model import Message, Reading, Session

_HEAD_RECORDS = 12
_HEAD_LINES = 1000


class Probe:
    """A file being recognised. Each view of it is read once, and only if a reader asks."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def start(self) -> bytes:
        with jsonl.opened(self.path) as file:
            return file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()

    @property
    def is_database(self) -> bool:
        return self.start.startswith(b"SQLite format 3\0")

    @cached_property
    def head(self) -> list[Record]:
        """The first records, taking the file as JSON lines."""
        if self.is_database:
            return []
        with jsonl.opened(self.path) as file:
            found = (line.record for line in islice(jsonl.lines(file), _HEAD_LINES))
            return list(islice(filter(None, found), _HEAD_RECORDS))

    @cached_property
    def document(self) -> object:
        """The file as one JSON value, or None."""
        if len(self.head) == _HEAD_RECORDS and self.start.startswith(b'{"'):
            return None if self.path.suffix != ".json" else self._parsed()
        return self._parsed() if self.start.startswith((b"{", b"[")) else None

    def _parsed(self) -> object:
        with jsonl.opened(self.path) as file:
            return jsonl.parse(files.decode(jsonl.whole(file, self.path)))


@dataclass(frozen=True)
class Reader:
    name: str
    sessions: Callable[[Probe], list[Session] | None]
    """The file's sessions, or None when it is not in this client's format."""
    history: Callable[[Settings], Iterable[tuple[Path, str]]]
    """Each folder where the client may keep transcripts, with a glob for them."""


def folder(settings: Settings, variable: str, default: str) -> Path:
    """The folder that an environment variable names, else `default` in the home folder."""
    value = settings.environ.get(variable) or default
    return settings.home / value.removeprefix("~/")


def rewritten(messages: Callable[[], Iterable[Message]]) -> Callable[[Reading], Iterator[Message]]:
    """`Session.read` for a client that rewrites its sessions: all messages, if any changed."""

    def read(reading: Reading) -> Iterator[Message]:
        found = list(messages())
        position = digest(*(message.id for message in found))
        if position != reading.position:
            yield from found
            reading.position = position

    return read

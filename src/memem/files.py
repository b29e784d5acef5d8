"""File plumbing shared by the vault, the state folder and clients' settings."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

TEMPORARY_SUFFIX = ".memem-tmp"


def decode(data: bytes, errors: str = "replace") -> str:
    """Text from UTF-8, or from any Unicode encoding that a byte-order mark names."""
    return data.decode(json.detect_encoding(data), errors)


def encode_like(text: str, original: bytes | None) -> bytes:
    """The inverse of `decode(original, "surrogateescape")`, for writing an edited file back."""
    return text.encode(json.detect_encoding(original or b""), "surrogateescape")


def read_bytes(path: Path) -> bytes | None:
    """The file's bytes, or None when there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_atomic(
    path: Path,
    data: bytes,
    *,
    mode: int = 0o666,
    durable: bool = True,
    last_check: Callable[[], None] | None = None,
) -> None:
    """Replace a file whole. An existing file keeps its permissions, and a symlink its target.

    `last_check` runs just before the new file takes the old one's place, and may raise.
    """
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(path.stat().st_mode)
        if last_check:
            last_check()
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def read_state(path: Path) -> dict[str, Any]:
    """A JSON object of ours from the state folder; missing or damaged reads as empty."""
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def write_state(path: Path, state: dict[str, Any]) -> None:
    write_atomic(path, json.dumps(state).encode(), mode=0o600, durable=False)


def bundled(name: str) -> Path:
    """A data folder that ships with memem: inside the wheel, or at the top of a checkout."""
    package = Path(__file__).parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / name

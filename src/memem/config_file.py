"""Edits to `config.toml` that keep the rest of the file as its owner wrote it."""

import tomlkit

from memem import files
from memem.settings import Settings, parse, read_config


def set_option(settings: Settings, name: str, raw: object) -> None:
    value = parse(name, raw, "the command")
    document = _document(settings)
    document[name] = list(value) if isinstance(value, tuple) else value
    _write(settings, document)


def unset_option(settings: Settings, name: str) -> bool:
    """Remove a line, even one that is no setting. Returns whether there was one."""
    document = _document(settings)
    if document.pop(name, None) is None:
        return False
    _write(settings, document)
    return True


def _document(settings: Settings) -> tomlkit.TOMLDocument:
    read_config(settings.config_file)  # a file that does not parse is reported, not overwritten
    return tomlkit.parse(files.decode(files.read_bytes(settings.config_file) or b""))


def _write(settings: Settings, document: tomlkit.TOMLDocument) -> None:
    files.write_atomic(settings.state_path("config.toml"), document.as_string().encode())

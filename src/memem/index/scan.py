"""Listing the vault's files. This runs before every read, so it does as little as it can."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from zlib import crc32

Listing = dict[str, int]

_CHANGES = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")


def file_signature(status: os.stat_result) -> int:
    """Any difference counts. ctime catches an edit that kept the size and restored the mtime."""
    return hash(_CHANGES(status))


def scan(folders: Iterable[Path], *, follow_links: bool) -> Listing:
    """Each Markdown file under the folders, with its signature. Dot files are not notes."""
    listing: Listing = {}
    pending, seen = [str(folder) for folder in folders], set()
    while pending:
        folder = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            identity = os.stat(folder)[stat.ST_INO : stat.ST_DEV + 1]
            if identity not in seen:
                seen.add(identity)
                pending += _list(folder, listing, follow_links)
    return listing


def _list(folder: str, listing: Listing, follow_links: bool) -> list[str]:
    """Add one folder's notes to the listing, and return its subfolders."""
    prefix, subfolders = os.path.join(folder, ""), []
    with _entries(folder) as entries:
        for entry in entries:
            name = entry.name
            try:
                if name[0] == ".":
                    continue
                if name.endswith((".md", ".MD")) and entry.is_file(follow_symlinks=follow_links):
                    listing[prefix + name] = hash(_CHANGES(entry.stat()))
                elif entry.is_dir(follow_symlinks=follow_links):
                    subfolders.append(prefix + name)
            except OSError:  # deleted just now, or a link that leads nowhere
                continue
    return subfolders


@contextmanager
def _entries(folder: str) -> Iterator[Iterable[os.DirEntry[str]]]:
    """Through a descriptor where the system allows, so that no stat walks the whole path again."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if os.scandir in os.supports_fd else None
    try:
        with os.scandir(folder if handle is None else handle) as entries:
            yield entries
    finally:
        if handle is not None:
            os.close(handle)


def listing_signature(listing: Listing) -> str:
    """Equal for equal listings, so that an unchanged vault is recognised without a diff."""
    return f"{crc32(os.fsencode(''.join(listing)))}:{hash(tuple(listing.values()))}"

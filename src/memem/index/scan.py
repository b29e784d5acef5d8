"""Listing the vault's files. This runs before every read, so it does as little as it can."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

Listing = dict[str, int]


def file_signature(status: os.stat_result) -> int:
    """Any difference counts. ctime catches an edit that kept the size and restored the mtime."""
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def scan(folders: Iterable[Path], *, follow_links: bool) -> Listing:
    """Each Markdown file under the folders, with its signature. Dot files are not notes."""
    listing: Listing = {}
    pending, seen = [str(folder) for folder in folders], set()
    while pending:
        folder = pending.pop()
        try:
            identity = os.stat(folder)[stat.ST_INO : stat.ST_DEV + 1]
            entries = [] if identity in seen else list(os.scandir(folder))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        seen.add(identity)
        for entry in entries:
            name = entry.name
            try:
                if name[0] == ".":
                    continue
                if entry.is_dir(follow_symlinks=follow_links):
                    pending.append(entry.path)
                elif name.endswith((".md", ".MD")) and entry.is_file(follow_symlinks=follow_links):
                    listing[entry.path] = file_signature(entry.stat())
            except OSError:  # deleted just now, or a link that leads nowhere
                continue
    return listing


def listing_signature(listing: Listing) -> str:
    """Equal for equal listings, so that an unchanged vault is recognised without a diff."""
    return f"{crc32(os.fsencode(''.join(listing)))}:{hash(tuple(listing.values()))}"

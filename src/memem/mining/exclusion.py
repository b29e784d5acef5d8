"""What a person has asked to keep out: `exclude` globs and `.mememignore`."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from memem import files
from memem.projects.git import find_checkout
from memem.projects.registry import Project
from memem.settings import Settings
from memem.text.globs import relative
from memem.transcripts.model import Message, Session

IGNORE_FILE = ".mememignore"


class Exclusions:
    """The rules that hold for one session."""

    def __init__(self, settings: Settings, session: Session, project: Project) -> None:
        self._ignored = None
        self.reason = ""
        """Why the whole session is kept out, if it is."""
        if glob := _matching_glob(settings, session, project):
            self.reason = f"it matches the exclude glob {glob}"
        elif ignore_file := _find_ignore_file(settings, session.cwd):
            from pathspec import GitIgnoreSpec

            self._top = str(ignore_file.parent)
            lines = files.decode(ignore_file.read_bytes()).splitlines()
            try:
                self._ignored = GitIgnoreSpec.from_lines(
                    [*filter(None, map(_pattern, lines))] or ["*"]
                )
            except (ValueError, re.error) as error:
                self.reason = f"{ignore_file} has a line that cannot be read ({error}); correct it"
                return
            folder = relative(f"{os.path.realpath(session.cwd)}/", self._top)
            # A name that no pattern spells out is matched only when the whole folder is.
            if self._ignored.match_file(f"{folder}\N{SNOWMAN}"):
                self.reason = f"{ignore_file} excludes it"

    def hides(self, message: Message) -> bool:
        """Whether the message names a file that `.mememignore` lists."""
        if self._ignored is None:
            return False
        words = [message.text] if message.role == "edit" else re.findall(r"[\w./-]+", message.text)
        paths = {relative(word.rstrip("."), self._top) for word in words if re.search("[./]", word)}
        return any(self._ignored.match_file(path) for path in paths if len(path) < 500)


def _pattern(line: str) -> str:
    """Git matches nothing with an indent, a trailing comment, `./` or `\\`, which would leak."""
    line = re.sub(r"(?:^|\s)#.*", "", line).strip()
    return re.sub(r"^(!?)\./", r"\1/", re.sub(r"\\(?![#! \[\]])", "/", line))


def _matching_glob(settings: Settings, session: Session, project: Project) -> str:
    """A glob is tried on the project's names, and on the session's folder, file and parents."""
    places = [PurePosixPath(session.cwd.replace("\\", "/")), PurePosixPath(session.source)]
    folders = [str(folder) for place in places for folder in (place, *place.parents)]
    folders += [f"{folder}/" for folder in folders]
    names = [*project.names, *project.remotes, *places[0].parts, session.source.parent.name]
    for glob in settings.exclude:
        pattern = re.sub("^~(?=/)", lambda _: settings.home.as_posix(), glob.replace("\\", "/"))
        if not pattern.startswith(("/", "*")) and "/" in pattern:
            pattern = f"*/{pattern}"
        if any(fnmatchcase(name, glob) for name in names):
            return glob
        if any(fnmatchcase(folder, pattern) for folder in folders):
            return glob
    return ""


def _find_ignore_file(settings: Settings, cwd: str) -> Path | None:
    """The nearest one at or above the folder, else the main working tree's."""
    if not os.path.isabs(cwd):
        return None
    folder = Path(os.path.realpath(cwd))
    checkout = find_checkout(folder, settings.home)
    places = (folder, *folder.parents, *([checkout.main] if checkout else []))
    return next((p / IGNORE_FILE for p in places if os.path.isfile(p / IGNORE_FILE)), None)

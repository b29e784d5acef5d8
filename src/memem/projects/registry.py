"""Projects as their pages in `projects/` describe them, and the project that a folder is in."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memem.index.filters import Filter
from memem.index.notes import NoteIndex
from memem.projects.git import Checkout, find_checkout, normalise_remote, root_commit
from memem.settings import Settings
from memem.text.plain import printable
from memem.vault.layout import file_name
from memem.vault.note import GLOBAL, project_name

IDENTITY_KEYS = ("aliases", "remotes", "repositories", "folders", "overrides", "root_commit")
# Where tools put worktrees. Once one is deleted, its path is all that tells whose it was.
_WORKTREE = r"(.+?)(?:/\.claude/worktrees|/\.worktrees|[.-]worktrees)/[^/]+"


@dataclass(frozen=True)
class Project:
    """A name, and all that a folder can be recognised by."""

    name: str
    page: Path | None = None
    aliases: tuple[str, ...] = ()
    remotes: tuple[str, ...] = ()
    repositories: tuple[str, ...] = ()
    """Main working trees, with `~` for the home folder."""
    folders: tuple[str, ...] = ()
    """Folders that are not repositories."""
    overrides: tuple[str, ...] = ()
    """Folders that belong here whatever repository they are in."""
    root_commit: tuple[str, ...] = ()
    """Recognises a repository with no remote after it has been moved."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    @property
    def scope(self) -> tuple[str, ...]:
        """What may be injected here: this project's notes, and global ones."""
        return (*self.names, GLOBAL)

    def including(self, key: str, *values: str) -> "Project":
        merged = tuple(dict.fromkeys(filter(None, (*getattr(self, key), *values))))
        return replace(self, **{key: merged})  # type: ignore[arg-type]


class Projects:
    """Answers from the index, and writes nothing: a new project has no `page` yet."""

    def __init__(self, settings: Settings, index: NoteIndex) -> None:
        self._settings, self._index = settings, index
        self._known: tuple[object, list[Project]] = (None, [])

    def all(self) -> list[Project]:
        """Read again only after the index has changed: pages ask once for each project."""
        db = self._index.db
        state = (db, db.total_changes, db.execute("PRAGMA data_version").fetchone())
        if self._known[0] != state:
            self._known = (state, self._read())
        return list(self._known[1])

    def _read(self) -> list[Project]:
        rows = self._index.db.execute(
            """SELECT file, kind, value FROM notes LEFT JOIN facets USING (number)
            WHERE area = 'projects' ORDER BY file"""
        )
        pages: dict[bytes, Project] = {}
        for file, kind, value in rows:
            if file not in pages:
                page = Path(os.fsdecode(file))
                pages[file] = Project(printable(page.stem), page)
            if kind in IDENTITY_KEYS:
                # People paste the address that `git remote -v` prints.
                value = normalise_remote(value) if kind == "remotes" else value
                pages[file] = pages[file].including(kind, value)
        return list(pages.values())

    def named(self, name: str) -> Project:
        """The project with this name or alias, or a new one of that name."""
        name = project_name(printable(name))
        if name == GLOBAL:
            return Project(GLOBAL)
        return _with_name(self.all(), name) or Project(file_name(name))

    def of_folder(self, folder: str | Path, remote: str = "") -> Project:
        """The project of a folder, which may be gone, with what the folder adds to its identity."""
        if self._settings.project:
            return self.named(self._settings.project)
        known = self.all()
        text = str(folder).replace("\\", "/")
        exists = os.path.isdir(text)
        if not exists and (worktree := re.match(_WORKTREE, text)):
            text = worktree[1]
        place = self.portable(text)
        if overridden := _innermost(known, "overrides", place):
            return overridden
        checkout = find_checkout(Path(text), self._settings.home) if os.path.isabs(text) else None
        if checkout:
            return self._of_checkout(known, checkout)
        remotes = (normalise_remote(remote),) if remote else ()
        project = (
            _holding(known, "remotes", *remotes)
            or _holding([p for p in known if not (remotes and p.remotes)], "folders", place)
            or (None if exists or remotes else _innermost(known, "repositories", place))
            or self._new(known, place, remotes)
        )
        if not project.repositories:
            project = project.including("folders", place)
        return project.including("remotes", *remotes)

    def checkouts(self, project: Project) -> list[Path]:
        """The project's working trees that exist on this machine."""
        places = (*project.repositories, *project.folders, *project.overrides)
        home = str(self._settings.home)
        paths = (Path(home + place[1:] if place.startswith("~") else place) for place in places)
        return [path for path in paths if path.is_absolute() and os.path.isdir(path)]

    def portable(self, folder: str | Path) -> str:
        """A folder as pages store it: the same on each of a person's machines, where it can be."""
        text = str(folder)
        text = Path(os.path.realpath(text)).as_posix() if os.path.isabs(text) else text
        home = Path(os.path.realpath(self._settings.home)).as_posix()
        return printable(f"~{text[len(home) :]}" if f"{text}/".startswith(f"{home}/") else text)

    def portable_files(self, *paths: Path) -> list[str]:
        """The same for files. One that is a link is known by its own place."""
        folders = {folder: self.portable(folder) for folder in {path.parent for path in paths}}
        return [f"{folders[path.parent]}/{printable(path.name)}" for path in paths]

    def _of_checkout(self, known: list[Project], checkout: Checkout) -> Project:
        place, remotes = self.portable(checkout.main), checkout.remotes
        # A folder that now holds a different repository is not the project that it once was.
        here = [p for p in known if not (remotes and p.remotes) or set(remotes) & set(p.remotes)]
        project = (
            _holding(known, "remotes", *remotes[:1])
            or _holding(here, "repositories", place)
            or _holding(here, "folders", place)
            or self._moved(known, checkout)
            or self._new(known, place, remotes)
        )
        return project.including("remotes", *remotes[:1]).including("repositories", place)

    def _moved(self, known: list[Project], checkout: Checkout) -> Project | None:
        lost = [p for p in known if p.root_commit and not p.remotes and not self.checkouts(p)]
        if not lost:
            return None
        return _holding(lost, "root_commit", root_commit(self._settings, checkout.top))

    def _new(self, known: list[Project], place: str, remotes: tuple[str, ...]) -> Project:
        folder_name = "home" if place == "~" else place.rstrip("/").rpartition("/")[2]
        names = _names(remotes[0] if remotes else "home" if place == "~" else place)
        # memem 2.9 named projects by folder, and such notes have no page to say whose they are.
        unclaimed = self._index.select(Filter(projects=(folder_name,)), 1) if folder_name else []
        if unclaimed and project_name(folder_name) != GLOBAL:
            names = iter((folder_name, *(next(names) for _ in range(50))))
        for name in names:
            holder = _with_name(known, name)
            if holder and not any(getattr(holder, key) for key in IDENTITY_KEYS[1:]):
                return holder  # made by `save --project`, and tied to no folder so far
            if not holder and project_name(name) != GLOBAL:
                return Project(name)
        raise AssertionError("the names do not run out")


def _names(identity: str) -> Iterator[str]:
    """`shop`, then `acme-shop`, then `acme-shop-2` and so on."""
    parts = [part for part in identity.split("/") if part.strip(" .~")] or ["unknown"]
    short, long = (file_name("-".join(parts[-size:])).replace(" ", "-") for size in (1, 2))
    yield from (short, long)
    yield from (f"{long}-{number}" for number in range(2, 1_000_000))


def _with_name(known: list[Project], name: str) -> Project | None:
    wanted = {name.casefold(), file_name(name).casefold()}
    exact = (project for project in known if project.name.casefold() in wanted)
    aliased = (project for project in known if wanted & {a.casefold() for a in project.aliases})
    return next(exact, None) or next(aliased, None)


def _holding(known: list[Project], key: str, *values: str) -> Project | None:
    return next((p for p in known if any(value in getattr(p, key) for value in values)), None)


def _innermost(known: list[Project], key: str, place: str) -> Project | None:
    around = [
        (len(folder), project)
        for project in known
        for folder in getattr(project, key)
        if folder != "~" and f"{place}/".startswith(f"{folder}/")
    ]
    return max(around, key=lambda pair: pair[0])[1] if around else None

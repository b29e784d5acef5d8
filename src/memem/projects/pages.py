"""Writing a project's identity to its page."""

import re
from dataclasses import replace
from pathlib import Path

from memem.projects.git import root_commit
from memem.projects.registry import IDENTITY_KEYS, Project, Projects
from memem.settings import Settings
from memem.text.markdown import defuse, newline_of
from memem.vault.changes import Changes
from memem.vault.document import parse_document, render, set_properties
from memem.vault.layout import PROJECTS, file_name
from memem.vault.note import GLOBAL

GENERATED_START = "<!-- memem:start -->"
GENERATED_END = "<!-- memem:end -->"
# From the last start before an end, so that a marker left alone never swallows a person's text.
_GENERATED = re.compile(
    rf"{GENERATED_START}(?:(?!{GENERATED_START}).)*?{GENERATED_END}", flags=re.DOTALL
)


def page_path(root: Path, project: Project) -> Path:
    return project.page or root / PROJECTS / f"{file_name(project.name)}.md"


def record(changes: Changes, settings: Settings, projects: Projects, project: Project) -> Project:
    """Make sure that the project has a page, and that the page has all of its identity."""
    if project.name == GLOBAL:
        return project
    if project.repositories and not project.remotes and not project.root_commit:
        for checkout in projects.checkouts(project)[:1]:
            project = project.including("root_commit", root_commit(settings, checkout))
    path = page_path(changes.root, project)
    text = changes.read(path) or render({"project": project.name}, f"# {defuse(project.name)}")
    page = parse_document(text)
    missing = {
        key: (*page.items(key), *new)
        for key in IDENTITY_KEYS
        if (new := [value for value in getattr(project, key) if value not in page.items(key)])
    }
    changes.write(path, set_properties(text, missing) if missing else text)
    return replace(project, page=path)


def written_by_hand(page: str) -> str:
    """A page's body without its title and without the part that memem generates."""
    return re.sub(r"\A# .*", "", without_generated(parse_document(page).body)).strip()


def with_generated(page: str, content: str) -> str:
    """The page with new text between the markers. Every byte outside them stays."""
    newline = newline_of(page)
    content = content.replace("<!-- memem:", "&lt;!-- memem:")  # a note may quote a marker
    block = f"{GENERATED_START}\n{content.strip()}\n{GENERATED_END}".replace("\n", newline)
    if found := _GENERATED.search(page):
        return page[: found.start()] + block + page[found.end() :]
    return page + newline * (1 if page.endswith("\n") else 2) + block + newline


def without_generated(page: str) -> str:
    return _GENERATED.sub("", page).rstrip()

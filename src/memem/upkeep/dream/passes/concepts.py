"""A page for each concept that recurs in a project. One that a person deleted stays deleted."""

from memem.projects.pages import page_path, record
from memem.text.plain import count
from memem.upkeep.dream import concept_pages
from memem.upkeep.dream.concept_finding import Concepts, key_of
from memem.upkeep.dream.concept_pages import ConceptPage
from memem.upkeep.dream.night import Night
from memem.vault.note import Note


def run(night: Night) -> None:
    existing = concept_pages.read_pages(night.changes)
    for project, notes in night.by_project():
        hub_path = page_path(night.store.root, project)
        if night.changes.read(hub_path) is None or not night.is_writable(hub_path):
            continue
        concepts, names = Concepts(project, notes), set(map(str.casefold, project.names))
        pages = [page for page in existing if page.project.casefold() in names]
        known = {key_of(name) for name in (*project.concepts, *(page.name for page in pages))}
        new = [
            concept_pages.new_page(night.store.root, project.name, name)
            for name in concepts.recurring()
            if key_of(name) not in known
        ]
        new = [page for page in new if night.changes.read_bytes(page.path) is None]
        if new := [page for page in new if night.is_writable(page.path)]:
            made = project.including("concepts", *(page.name for page in new))
            record(night.changes, night.store.settings, night.store.projects, made)
        members = {page: concepts.about(page.name) for page in (*pages, *new)}
        for page in members:
            if night.is_writable(page.path):
                _write(night, page, project.name, members)


def _write(
    night: Night, page: ConceptPage, project: str, members: dict[ConceptPage, list[Note]]
) -> None:
    night.concepts[page] = members[page]
    before = night.changes.read(page.path)
    text = concept_pages.page_text(before, page, project, members)
    if text != before:
        night.changes.write(page.path, text)
        summary = f"{page.name} in {project}: {count(len(members[page]), 'note')}"
        night.report("concept", summary if before else f"{summary}, on a new page")

"""Every project that has notes gets a page. Its lists are filled in when the dream is applied."""

from memem.projects import pages
from memem.upkeep.dream.night import Night
from memem.vault.layout import file_name
from memem.vault.note import GLOBAL


def run(night: Night) -> None:
    for project, _ in night.by_project():
        path = pages.page_path(night.store.root, project)
        is_missing = project.name != GLOBAL and night.changes.read_bytes(path) is None
        if is_missing and file_name(project.name) == project.name and night.is_writable(path):
            pages.record(night.changes, night.store.settings, night.store.projects, project)
            night.report("hub", f"{project.name}: a page for the project")

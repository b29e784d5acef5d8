"""The upkeep that follows background mining, so that nobody has to remember it."""

from collections.abc import Iterable
from functools import partial
from os import PathLike
from pathlib import Path

from memem.mining.pipeline import MiningReport
from memem.store import Store
from memem.upkeep.pages import refresh_pages
from memem.upkeep.verify import VerifyReport, verify_folders
from memem.vault.journal import Operation


def after_mining(
    store: Store, report: MiningReport, folders: Iterable[str | PathLike[str]]
) -> list[str]:
    """Verify these working folders, dream when it is due, and refresh the generated pages.

    Returns what could not be done, for the log.
    """
    if not store.root.is_dir():
        return []
    verified = VerifyReport()
    verify_folders(store, (Path(folder) for folder in folders if folder), verified)
    operation = Operation("pages", "Refresh the generated pages", background=True)
    store.commit(operation, partial(refresh_pages, store))
    return verified.problems

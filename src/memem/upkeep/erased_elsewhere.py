"""What `purge --forever` erased on another machine, or was killed while erasing, goes here too."""

from contextlib import suppress

from memem.errors import MememError
from memem.store import Store
from memem.vault.erasures import unheeded


def heed_erasures(store: Store) -> None:
    """A state folder that cannot be written is tried again by the next run."""
    with suppress(MememError, OSError):
        if unheeded(store.settings, store.root):
            from memem.upkeep.purge.history import catch_up

            catch_up(store)

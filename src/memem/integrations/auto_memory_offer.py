"""Finding Claude Code's auto memory, and asking once whether to follow it."""

from collections.abc import Iterator
from contextlib import closing

from memem import config_file
from memem.integrations.checks import Check
from memem.projects.claude_memory import sources_in
from memem.settings import Settings
from memem.store import Store
from memem.text.plain import count
from memem.upkeep.following import Followed, follow, memory_folders
from memem.upkeep.pages import refresh_as_part_of

TURN_ON = "memem config set follow_auto_memory true"


def finding(store: Store) -> str:
    """What there is to follow, as a sentence. Empty when there is nothing."""
    if not (folders := memory_folders(store)):
        return ""
    total = sum(len(sources_in(folder.path)) for folder in folders)
    held = f"{count(total, 'file')} for {count(len(folders), 'project')}"
    return f"Claude Code keeps its own auto memory: {held}."


def is_answered(settings: Settings) -> bool:
    return bool(config_file.origins(settings)["follow_auto_memory"])


def answer(store: Store, *, agreed: bool) -> Followed:
    """Keep the answer, and after a yes take the files in at once."""
    config_file.set_option(store.settings, "follow_auto_memory", agreed)
    with closing(Store(Settings.load(store.settings.environ), store.cwd)) as agreeing:
        followed = follow(agreeing, everything=True)
        refresh_as_part_of(agreeing, followed.operation)
    return followed


def examine_auto_memory(store: Store) -> Iterator[Check]:
    if not (found := finding(store)):
        return
    if store.settings.follow_auto_memory:
        yield Check("auto memory", "ok", f"{found} memem follows it.")
    elif is_answered(store.settings):
        yield Check("auto memory", "ok", f"{found} You chose not to follow it.")
    else:
        remedy = f"Run `{TURN_ON}` to follow it, or set that to false."
        yield Check("auto memory", "warning", f"{found} Other assistants do not know it.", remedy)

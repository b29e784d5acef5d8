from memem import Memem
from memem_cli.corrections_view import report
from memem_cli.options import Group, Json, NoteName

GROUP = Group.CORRECT


def command(name: NoteName, as_json: Json = False) -> None:
    """Tell a note at the start of every session, and let only you change it.

    Example: `memem pin a1b2c3d4`
    """
    report(Memem.open().pin(" ".join(name)), as_json, "pinned")

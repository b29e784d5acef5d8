from memem import Memem
from memem_cli.corrections_view import report
from memem_cli.options import Group, Json, NoteName

GROUP = Group.CORRECT


def command(name: NoteName, as_json: Json = False) -> None:
    """Make a pinned note an ordinary one again.

    Example: `memem unpin a1b2c3d4`
    """
    report(Memem.open().unpin(" ".join(name)), as_json, "unpinned")

from memem import Memem
from memem_cli.corrections_view import report
from memem_cli.options import Group, Json, NoteName

GROUP = Group.CORRECT


def command(name: NoteName, as_json: Json = False) -> None:
    """Close an open problem, so that it is no longer told.

    Example: `memem solve a1b2c3d4`
    """
    report(Memem.open().solve(" ".join(name)), as_json, "closed")

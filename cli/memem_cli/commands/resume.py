from memem import Memem
from memem.mining.pause import resume
from memem_cli.options import Group
from memem_cli.output import say

GROUP = Group.SETTINGS


def command() -> None:
    """Start capturing again after `pause`.

    Example: `memem resume`
    """
    say("Capture is on again." if resume(Memem.open().store) else "Capture was not paused.")

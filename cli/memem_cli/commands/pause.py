from memem import Settings
from memem.mining.pause import pause
from memem_cli.options import Group
from memem_cli.output import say

GROUP = Group.START


def command() -> None:
    """Stop capturing. What is said until `resume` is never captured, even later.

    Example: `memem pause`
    """
    paused = pause(Settings.load())
    say(f"Capture is {'paused' if paused else 'already paused'}; `memem resume` turns it back on.")

"""Runs the real command on a pseudo-terminal."""

import os
import subprocess
import sys
from contextlib import suppress


def on_terminal(arguments, *lines):
    """All that it printed, after these lines were typed. It must succeed."""
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "memem_cli", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        # Ends of input follow, so that a question too many fails and does not hang.
        os.write(ours, "".join(f"{line}\n" for line in lines).encode() + b"\x04" * 3)
        output = b""
        with suppress(OSError):
            while data := os.read(ours, 65536):
                output += data
    os.close(ours)
    assert process.returncode == 0, output.decode()
    return output.decode()

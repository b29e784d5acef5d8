"""Runs the real command on a pseudo-terminal, and a real client on a screen that can be read."""

import os
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory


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


class Screen:
    """A program in a tmux of its own, which draws it as a person's terminal would."""

    def __init__(self, tmux):
        self._tmux = tmux

    def read(self):
        """The words on the screen and above it, however they were wrapped."""
        return " ".join(self._tmux("capture-pane", "-p", "-S", "-").split())

    def shows(self, *texts):
        """Wait for one of these, and return the whole screen."""
        deadline = time.monotonic() + 90
        while not any(text in (shown := self.read()) for text in texts):
            assert time.monotonic() < deadline, f"{texts} never appeared in: {shown}"
            time.sleep(0.1)
        return shown

    def enter(self, line):
        self._tmux("send-keys", "-l", line)
        self.shows(line)
        time.sleep(0.3)  # or the key that sends it counts as part of a paste
        self._tmux("send-keys", "Enter")


@contextmanager
def on_screen(command, cwd, env):
    # A socket's path has to be short.
    with TemporaryDirectory() as folder:
        start = ["tmux", "-u", "-f", os.devnull, "-S", f"{folder}/tmux"]

        def tmux(*arguments):
            return subprocess.check_output([*start, *arguments], env=env, text=True, timeout=60)

        with subprocess.Popen([*start, "-D"], env=env, stdin=subprocess.DEVNULL) as server:
            try:
                while not os.path.exists(f"{folder}/tmux") and server.poll() is None:
                    time.sleep(0.02)
                size = ("-x", "150", "-y", "60")
                tmux("new-session", "-d", *size, "-c", cwd, f"exec {shlex.join(map(str, command))}")
                yield Screen(tmux)
            finally:
                server.terminate()

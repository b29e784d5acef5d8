"""Draws `demo.svg`, the README's picture, from what `memem demo` really prints."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

WIDTH = 124

printed = subprocess.run(
    [sys.executable, "-m", "memem_cli", "demo"],
    env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(WIDTH)},
    capture_output=True,
    text=True,
    check=True,
).stdout
console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(Text.from_ansi(printed))
# Without the web fonts, so that the picture fetches nothing.
picture = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="memem demo"), flags=re.DOTALL)
Path(__file__).with_name("demo.svg").write_text(picture, encoding="utf-8")

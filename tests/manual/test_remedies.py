"""Every command that memem's own messages name exists, those of `status` and `doctor` above all."""

import ast
import json
import re
from pathlib import Path

import pytest

from memem import Memem
from support import command_tree
from support.notes import put_note
from support.repos import commit, make_repo

ROOT = Path(__file__).parents[2]
TREE = dict(command_tree.commands())


def named_in(text):
    return re.findall(r"`(memem [a-z][^`]*)`", text)


def exists(line):
    words = line.split()
    command = TREE.get(" ".join(words[:2]))
    if hasattr(command, "commands") and len(words) > 2 and words[2][0].islower():
        return all(" ".join([*words[:2], each]) in TREE for each in words[2].split("|"))
    flags = {name for p in command.params for name in p.opts + p.secondary_opts} if command else ()
    return bool(command) and {*re.findall(r"(?<= )--[a-z-]+", line)} <= {*flags, "--help"}


def strings_in(path):
    """A value that is filled in reads as `X`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.JoinedStr):
            yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_every_command_that_a_message_names_exists():
    sources = [path for top in ("src", "cli") for path in (ROOT / top).rglob("*.py")]
    texts = [text for path in sources for text in strings_in(path)]
    texts += [path.read_text() for path in (ROOT / ".claude-plugin" / "commands").iterdir()]
    named = {line for text in texts for line in named_in(text)}
    assert {"memem resume", "memem hook drain", "memem edit X"} <= named
    assert not exists("memem delete X")
    assert sorted(line for line in named if not exists(line)) == []


@pytest.mark.parametrize("command", ["status", "doctor"])
def test_each_remedy_in_a_neglected_vault_is_a_command(home, vault, cli, command):
    shop = make_repo(home / "shop", files={"cart.py": "a = 0\n", "tax.py": "b = 0\n"})
    with Memem.open(cwd=shop) as memory:
        memory.save("Rates live in tax.py.")
        (shop / "tax.py").unlink()
        commit(shop)
        memory.verify()
    put_note(vault, "We chose Postgres.", memory_type="decision")
    cli("pause")
    shown = json.loads(cli(command, "--json", cwd=shop, check=False).stdout)
    remedies = re.findall(r'"(?:fix|remedy)": "((?:[^"\\]|\\.)+)"', json.dumps(shown))
    assert len(remedies) > 1
    for remedy in remedies:
        assert named_in(remedy), remedy
        assert all(map(exists, named_in(remedy))), remedy


def test_help_has_a_few_panels_and_opens_with_the_daily_commands(cli):
    panels = re.split(r"╭─ ", cli("--help").stdout)[2:]
    assert len(panels) == 5
    assert all(f" {name} " in panels[0] for name in ("recall", "save", "status"))
    assert all(f" {name} " in panels[1] for name in ("forget", "edit", "undo"))

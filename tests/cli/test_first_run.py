"""What `mine --all` shows, and going through it on a real terminal."""

import json
import os
import select
import subprocess
import sys
import termios
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from support.claude import Transcript
from support.repos import make_repo
from support.terminal import on_terminal

RULES = (
    "Always run the linter before you commit.",
    "Never use floats for money.",
    "Always name tests after behaviour.",
)
OFFER, KEYS = "[y/N]", "[q]uit"


def said(folder, day, *prompts):
    chat = Transcript(folder, start=datetime(2026, 3, 1, tzinfo=UTC).replace(hour=day))
    for prompt in prompts:
        chat.user(prompt).assistant("Understood.")
    return chat


@pytest.fixture
def history(home):
    said(make_repo(home / "shop"), 2, *reversed(RULES))
    said(make_repo(home / "blog"), 1, "We decided to use Hugo for the site, because it is quick.")


class Screen:
    def __init__(self, terminal):
        self.terminal, self.text, self._seen = terminal, "", 0

    def wait_for(self, words):
        while words not in self.text[self._seen :]:
            assert select.select([self.terminal], [], [], 90)[0], self.text
            self.text += os.read(self.terminal, 65536).decode(errors="replace")
        self._seen = self.text.index(words, self._seen) + len(words)

    def press(self, *keys, after=KEYS):
        for key in keys:
            self.wait_for(after)
            os.write(self.terminal, key.encode())


@contextmanager
def mining():
    """It must end well, and leave the terminal as it was."""
    ours, theirs = os.openpty()
    before, command = termios.tcgetattr(theirs), [sys.executable, "-m", "memem_cli"]
    process = subprocess.Popen([*command, "mine", "--all"], stdin=theirs, stdout=theirs)
    try:
        yield Screen(ours)
        assert process.wait(90) == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def bodies(memory):
    return {note.body for note in memory.notes(project="shop")}


def test_a_pipe_gets_the_overview_and_no_question(history, cli):
    printed = cli("mine", "--all", input="y\nd\n").stdout
    assert printed.index("blog · 1 session, 1 note") < printed.index("shop · 1 session, 3 rules")
    assert all(words in printed for words in (*RULES, "Hugo"))
    assert OFFER not in printed
    assert "\x1b" not in printed
    assert cli("mine", "--all").stdout == "Nothing new.\n"


def test_json_and_an_assistants_shell_are_never_asked(history, monkeypatch):
    printed = on_terminal(["mine", "--all", "--json"])
    assert len(json.loads(printed[printed.index("{") :])["added"]) == 4
    assert OFFER in on_terminal(["mine", "--all"])
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert OFFER not in on_terminal(["mine", "--all"])


def test_keep_edit_and_drop(history, memory, cli):
    with mining() as screen:
        screen.press("y", after=OFFER)
        screen.press("\x1b[Dx\nk", "e")  # an arrow and stray keys do nothing
        screen.press("\n", after="New text")
        screen.press("e")
        screen.press("Money is whole cents.\n", after="New text")
        screen.press("d", "q")
        screen.wait_for("1 kept, 1 edited, 1 dropped.")
    assert bodies(memory) == {RULES[0], "Money is whole cents."}
    cli("undo")
    assert bodies(memory) == {RULES[0], "Money is whole cents.", RULES[2]}
    cli("undo")
    assert bodies(memory) == set(RULES)


def test_undoing_skipping_and_an_editor(history, memory, monkeypatch):
    monkeypatch.setenv("EDITOR", "sed -i s/Hugo/Zola/")
    with mining() as screen:
        screen.press("y", after=OFFER)
        screen.press("d", "d", "u", "u", "s", "e")
        screen.wait_for("1 edited.")
    assert bodies(memory) == set(RULES)
    assert "Zola" in memory.notes(project="blog")[0].body


@pytest.mark.parametrize("keys", ["n", "\n", "y\x03", "y\x04"])
def test_ways_out(history, memory, keys):
    with mining() as screen:
        screen.press(keys, after=OFFER)
    assert bodies(memory) == set(RULES)


def test_many_projects_stay_readable(home, memory, cli):
    for number in range(45):
        for rule in (*RULES, "Always [red]wrap 长的行 " + "and wrap " * 30 + "again."):
            memory.save(rule, type="convention", project=f"p{number}")
    said(home / "shop", 1, "Hello")
    lines = cli("mine", "--all", env={"COLUMNS": "80"}).stdout.splitlines()
    assert len(lines) < 240
    assert max(len(line) for line in lines if line.startswith("  ")) <= 80
    assert any(line.startswith("6 older projects") for line in lines)


def test_a_project_with_no_notes_shows_where_the_work_stopped(home, cli, memory):
    reply = (
        "The export is slow because each row opens its own connection to the warehouse, "
        "and the pool holds only four."
    )
    Transcript(make_repo(home / "mill")).user("Why is the export slow?").assistant(reply)
    printed = cli("mine", "--all").stdout
    assert "last task  Why is the export slow" in printed
    assert "each row opens its own connection" in printed
    assert not memory.notes()


def test_repeats_are_the_users_words_in_later_sessions(home, memory, cli):
    shop = make_repo(home / "shop")
    assert "not had to repeat" in cli("stats").stdout
    said(shop, 1, RULES[0], RULES[1], RULES[1], RULES[2])
    said(shop, 2, RULES[0], RULES[0], RULES[2])
    said(shop, 3, RULES[0], "Go on.").assistant(RULES[1])
    assert f"(said 3 times) {RULES[0]}" in cli("mine", "--all").stdout

    found = json.loads(cli("stats", "--json").stdout)
    named = [(memory.get(note["id"]).body, note["times"]) for note in found["most_repeated"]]
    assert (found["repeats"], named) == (3, [(RULES[0], 2), (RULES[2], 1)])
    assert "already knew 3 times, over 2 notes" in cli("stats").stdout
    assert json.loads(cli("stats", "--json", "--days", "1").stdout)["repeats"] == 0

"""The line that shows the person what was loaded, recalled and learned."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from memem import Memem
from support.claude import Transcript
from support.hooks import Session, context_of
from support.notes import put_note
from support.repos import make_repo
from support.vaults import write

CENTS = "Prices are stored as integer cents."


def start(folder, *options, **fields):
    return Session(folder).reply("session-start", *options, **fields).get("systemMessage", "")


def prompt(session, text="hello"):
    return session.reply("prompt", prompt=text).get("systemMessage", "")


@pytest.fixture
def memory(shop):
    with Memem.open(cwd=shop) as memory:
        yield memory


def test_nothing_is_shown_when_nothing_happened(session, vault):
    assert session.reply("session-start") == {}
    put_note(vault, CENTS)
    assert session.reply("prompt", prompt="Good morning.") == {}


def test_a_start_shows_what_was_loaded_and_where_the_work_stopped(shop, vault, memory):
    put_note(vault, "Names are plural.", memory_type="convention", said_by="user")
    put_note(vault, CENTS)
    assert start(shop) == "memem: loaded 1 rule and 1 note"
    work = Transcript(shop).user("Add refunds to the cart.").edit("src/cart.py")
    memory.mine(work.assistant("I added refunds. Next step: write the refund tests.").path)
    assert "stopped at “Add refunds to the cart”, next “Write the refund tests”" in start(shop)
    assert "stopped" not in start(shop, source="compact")


def test_a_prompt_shows_what_was_recalled(session, vault):
    note = put_note(vault, CENTS)
    reply = session.reply("prompt", prompt="How are prices stored?")
    assert reply["systemMessage"] == f"memem: recalled “{CENTS[:-1]}” [{note[:8]}]"
    assert "recalled" not in context_of(reply)
    assert prompt(session, "How are prices stored?") == ""


def test_what_was_learned_is_shown_once_and_in_its_own_project(shop, home, session, memory):
    memory.mine(Transcript(shop).user("Remember that the page size is 20.").path)
    (note,) = memory.notes()
    assert start(make_repo(home / "blog")) == ""
    assert prompt(session) == f"memem: learned “The page size is 20” (memem forget {note.short_id})"
    assert prompt(session) == ""
    assert "learned" not in start(shop)

    memory.mine(Transcript(shop).user("Remember that the page size is now 50.").path)
    (note,) = memory.notes()
    replaced = f"is now 50”, which replaces “The page size is 20” (memem forget {note.short_id})"
    assert replaced in start(shop)


def test_a_repeat_and_what_was_taken_back_are_no_news(session, memory):
    memory.save(CENTS)
    assert prompt(session)
    memory.save(CENTS)
    memory.save("Deploys go out on Tuesdays.").path.unlink()
    memory.save("Labels are printed at noon.")
    memory.undo()
    assert prompt(session) == ""


def test_of_sessions_at_once_only_one_is_shown_the_news(shop, memory):
    note = memory.save(CENTS)
    with ThreadPoolExecutor(4) as pool:
        printed = pool.map(lambda _: Session(shop).fire("SessionStart"), range(4))
    assert sorted(f"memem forget {note.short_id}" in text for text in printed) == [0, 0, 0, 1]


def test_a_new_proposal_is_mentioned_once(shop, session, vault, memory):
    write(vault / "memories/Size.md", "---\nproject: shop\n---\nThe page size is 20.")
    memory.mine(Transcript(shop).user("Remember that the page size is now 50.").path)
    assert prompt(session) == "memem: 1 change to check (memem review)"
    assert prompt(session) == ""


def test_hundreds_of_notes_give_one_short_line(shop, cli, memory):
    for first in range(0, 200, 50):
        said = Transcript(shop)
        for n in range(first, first + 50):
            said.user(f"Remember that q{n}a feeds z{n}b through k{n}c.").assistant("Noted.")
    cli("mine", "--all")
    assert len(memory.notes(limit=None)) == 200
    line = start(shop)
    assert "199 more (memem list)" in line
    assert len(line) <= 200
    assert "learned" not in start(shop)


@pytest.mark.parametrize("filler", ["long " * 90, "长" * 400])
def test_a_title_is_one_bounded_line_of_plain_text(session, shop, memory, filler):
    title = f"Prices\x1b[2J\x1b]0;x\x07\r\nare\u202e\u200b”\x9b stored {filler}"
    note = memory.save(CENTS, title=title)
    line = prompt(session, "How are prices stored?")
    assert line.isprintable()
    assert len(line) <= 200
    assert line.count("“") == line.count("”") == 2
    assert line.endswith(f"(memem forget {note.short_id})")


def test_the_setting_turns_it_off_and_the_model_is_told_the_same(shop, memory, cli):
    memory.save(CENTS)
    cli("config", "set", "show_activity", "false")
    silent = Session(shop).reply("session-start")
    assert list(silent) == ["hookSpecificOutput"]
    cli("config", "unset", "show_activity")
    assert context_of(Session(shop).reply("session-start")) == context_of(silent)


@pytest.mark.parametrize("client", ["codex", "gemini"])
def test_the_news_waits_for_a_client_that_can_show_it(shop, memory, monkeypatch, client):
    memory.save(CENTS)
    for blind in ("cursor", "cline"):
        assert "learned" not in str(Session(shop).reply("session-start", "--client", blind))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert start(shop) == ""
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ATTENDED")
    assert "memem forget" in start(shop, "--client", client)


def test_damaged_news_is_dropped(session, memory, settings):
    memory.save(CENTS)
    (path,) = settings.state_dir.glob("news/*/*")
    path.write_text('{"a": [1], "\\ud800": null}')
    path.with_name("1.json").write_bytes(b"\xff{")
    assert prompt(session) == ""
    assert list(path.parent.iterdir()) == []


def test_the_command_in_the_line_forgets_the_note(session, shop, memory, cli):
    memory.save(CENTS)
    command = prompt(session).rpartition("(memem ")[2].removesuffix(")")
    cli(*command.split(), cwd=shop)
    assert Session(shop).reply("session-start") == {}

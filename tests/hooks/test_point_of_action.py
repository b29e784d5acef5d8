"""Notes on opening a file, and fixes for errors seen before."""

import json

import pytest

from memem import Memem
from support.claude import Transcript
from support.hooks import Session, context_of
from support.notes import put_note
from support.repos import git

TOTALS = "Totals are rounded once."


@pytest.fixture(params=["after a prompt", "with no prompt before"])
def begin(request, session):
    """The first way, tool events go by the cache alone."""
    return lambda: session.prompt("hello") if request.param == "after a prompt" else None


@pytest.mark.parametrize(
    "glob",
    ["src/cart.py", "./src/cart.py", "src", "src/", "cart.py", "*.py", "src/**/*.py", "**/cart.py"],
)
def test_the_first_time_a_file_is_opened(session, vault, begin, glob):
    put_note(vault, TOTALS, paths=[glob])
    put_note(vault, "Another project's cart.", paths=[glob], project="blog")
    begin()
    assert session.read("README.md") == ""
    told = session.read("src/cart.py")
    assert TOTALS in told
    assert "Another project" not in told
    assert session.read("src/cart.py") == session.prompt("how are totals rounded?") == ""


def test_the_plugins_command_answers_under_the_events_name(session, shop, vault):
    put_note(vault, TOTALS, paths=["a.ipynb"])
    reply = json.loads(session.fire("PostToolUse", tool_input={"notebook_path": "a.ipynb"}))
    assert reply["hookSpecificOutput"]["hookEventName"] == "PostToolUse"
    assert TOTALS in context_of(reply)


def test_a_file_elsewhere_is_not_this_projects(session, vault, home, begin):
    put_note(vault, TOTALS, paths=["cart.py"])
    begin()
    assert session.read(home / "other/cart.py") == ""


def test_worktrees_and_links_hold_the_same_files(shop, vault, home):
    Memem.open(cwd=shop).save(TOTALS, paths=["src/cart.py"])
    git(shop, "worktree", "add", "-q", home / "shop-fix")
    (home / "link").symlink_to(shop)
    assert TOTALS in Session(home / "shop-fix").read("src/cart.py")
    assert TOTALS in Session(home / "link").read("src/cart.py")
    assert TOTALS in Session(shop).read(".claude/worktrees/fix/src/cart.py")
    assert TOTALS in Session(shop / "src").read("cart.py")


def test_the_closest_notes_come_first_and_the_rest_are_counted(session, vault):
    for number in range(6):
        put_note(vault, f"General remark {number}.", paths=["src/**"], age=1)
    put_note(vault, TOTALS, paths=["src/cart.py"], age=90)
    told = session.read("src/cart.py")
    assert told.index(TOTALS) < told.index("General remark")
    assert "3 more notes left out" in told


def test_a_subagent_has_its_own_context(session, vault, begin):
    put_note(vault, TOTALS, paths=["src/cart.py"])
    begin()
    assert TOTALS in session.read("src/cart.py", agent_id="explorer")
    assert TOTALS in session.read("src/cart.py")


def test_a_note_deleted_since_the_prompt_is_not_told(session, vault):
    put_note(vault, TOTALS, paths=["src/cart.py"])
    session.prompt("hello")
    next((vault / "memories").iterdir()).unlink()
    assert session.read("src/cart.py") == ""


@pytest.mark.parametrize(
    ("seen", "again", "different"),
    [
        (
            "ModuleNotFoundError: No module named 'levy'",
            "Traceback:\n\x1b[31mModuleNotFoundError: No module named 'levy'",
            "ModuleNotFoundError: No module named 'tariff'",
        ),
        (
            "/home/a/shop/src/cart.ts:12:5 - error TS2345: Argument is not assignable",
            "src/cart.ts:40:11 - error TS2345: Argument is not assignable",
            "src/cart.ts:12:5 - error TS2304: Cannot find name",
        ),
        (
            "2025-01-02T10:11:12Z Error: connect ECONNREFUSED 127.0.0.1:5432 after 30ms",
            "2026-03-04T01:02:03Z Error: connect ECONNREFUSED 127.0.0.1:5432 after 1.5s",
            "2025-01-02T10:11:12Z Error: connect ECONNREFUSED 127.0.0.1:6379 after 30ms",
        ),
        (
            "fatal: cannot reach https://[redacted]@db.invalid today",
            "fatal: cannot reach https://app:made-up-pw@db.invalid today",
            "fatal: cannot reach anything",
        ),
        ("错误：数据库连接超时", "启动失败\n错误：数据库连接超时", "错误：配置文件不存在"),
    ],
)
def test_an_error_seen_before_brings_its_fix(session, vault, begin, seen, again, different):
    put_note(vault, "Start the services first.", memory_type="bugfix", errors=[seen])
    begin()
    assert session.fail(different) == session.fail(again, is_interrupt=True) == ""
    assert "Start the services first." in session.fail(again)
    assert session.fail(again) == ""


def test_an_error_that_says_nothing_matches_nothing(session, vault):
    put_note(vault, "Sort the rows.", errors=["AssertionError", "Exit code 1"])
    assert session.fail("AssertionError") == ""


@pytest.mark.parametrize("message", ["getUserMedia is not a function", "数据库连接超时"])
def test_a_note_that_quotes_the_error_counts(session, vault, begin, message):
    put_note(vault, f"On `{message}`, restart the proxy.")
    put_note(vault, "A function is not to call getUserMedia.")
    begin()
    told = session.fail(f"TypeError: {message}\n    at main (app.js:3:1)")
    assert "restart the proxy" in told
    assert told.count("- [") == 1


def test_a_mined_fix_returns_with_its_error(session, shop, memory):
    error = "sqlite3.OperationalError: no such table: orders"
    transcript = Transcript(shop).user("The tests fail.").failure("pytest", error)
    transcript.assistant("The root cause is that the fixture never runs the migrations.")
    memory.mine(transcript.edit("src/cart.py").assistant("All tests pass now.").path)
    assert "never runs the migrations" in session.fail(f"collected 3 items\n{error}")


def test_why_shows_a_person_the_same(shop, vault, cli):
    note = put_note(vault, TOTALS, paths=["src/cart.py"])
    for cwd, path in [
        (shop, "src/cart.py"),
        (shop, shop / "src/cart.py"),
        (shop, "src"),
        (shop, "."),
        (shop / "src", "cart.py"),
        (shop / "src", "src/cart.py"),
    ]:
        assert [found.id for found in Memem.open(cwd=cwd).why(path)] == [note]
    assert json.loads(cli("why", "src/cart.py", "--json", cwd=shop).stdout)[0]["id"] == note
    assert "Totals are rounded once" in cli("why", "src/cart.py", cwd=shop).stdout
    assert "No note is about" in cli("why", "README.md", cwd=shop).stdout

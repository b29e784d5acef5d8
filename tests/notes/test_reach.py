"""Notes that hold until some day, or on one branch."""

import re
import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from memem import Memem
from support.claude import Transcript
from support.repos import commit, git, make_repo, snapshot

LONG_AGO = datetime(2025, 3, 5, 10, tzinfo=UTC)
OLD = "The dev server starts with scripts/serve.sh"
NEW = "The dev server now starts with tools/dev.sh"


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(repo := make_repo(home / "shop", "git@example.com:acme/shop.git"))
    return repo


@pytest.fixture
def memory(shop):
    with Memem.open() as memory:
        yield memory


def say(memory, text, start=None, branch=None):
    session = Transcript(memory.store.cwd, start=start, branch=branch)
    return memory.mine(session.user(text).assistant("Noted.").path)


def told(memory, query):
    """By every route."""
    found = "\n".join(hit.body for hit in memory.recall(query))
    return f"{memory.context()}\n{memory.context(query)}\n{found}"


def set_expires(note, day):
    text = re.sub(r"(?m)^expires: .*\n", f"expires: {day}\n" * bool(day), note.path.read_text())
    note.path.write_text(text)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Don't push to main until Friday.", "push"),
        ("Remember that staging is down this week.", "staging"),
        ("Staging is down this week, the database cluster there gets rebuilt.", "staging"),
    ],
)
def test_what_has_ended_is_told_nowhere(memory, text, word):
    say(memory, text, LONG_AGO)
    assert word not in told(memory, text).lower()
    say(memory, text)
    assert word in told(memory, text).lower()


def test_an_expired_note_stays_and_says_so(memory, cli):
    say(memory, "Don't push to main until Friday.", LONG_AGO)
    (note,) = memory.notes(superseded=True)
    assert "\nexpires: 2025-03-07\n" in note.path.read_text()
    assert "expired after 2025-03-07" in cli("show", note.short_id).stdout
    say(memory, "Don't push to main until Friday.")
    (fresh,) = memory.notes()
    assert fresh.id != note.id
    assert f"(until {fresh.expires})" in memory.context().text


def test_a_person_moves_or_removes_the_end(memory):
    note = memory.save("Staging is down this week")
    for day, is_told in (("2020-01-01", False), (date.today(), True), ("2020/01/01", False)):
        set_expires(note, day)
        assert ("Staging" in told(memory, "staging down")) is is_told
    set_expires(note, "")
    assert "Staging" in told(memory, "staging down")


def test_a_lasting_rule_returns_when_a_temporary_one_ends(memory):
    say(memory, "Always use pnpm.", LONG_AGO)
    (lasting,) = memory.notes()
    before = lasting.path.read_bytes()
    temporary = memory.save("Use npm until Friday.", type="convention")
    assert "pnpm" not in told(memory, "pnpm npm")
    memory.dream(apply=True)
    set_expires(temporary, "2020-01-01")
    assert "Always use pnpm" in memory.context().text
    assert "Friday" not in told(memory, "pnpm npm")
    assert lasting.path.read_bytes() == before


def test_saying_the_lasting_rule_again_ends_the_temporary_one(memory):
    say(memory, "Always use pnpm.", LONG_AGO)
    memory.save("Use npm until Friday.", type="convention")
    memory.save("Always use pnpm.", type="convention")
    assert [(note.body, note.standing) for note in memory.notes()] == [("Always use pnpm.", [])]


@pytest.fixture
def spike(shop, memory):
    """On a branch with no commit yet, a note that replaces one of main's."""
    say(memory, f"Remember: {OLD}.", LONG_AGO, "main")
    git(shop, "checkout", "-qb", "feat/spike")
    say(memory, f"Remember: {NEW}.", datetime.now(UTC) - timedelta(hours=1), "feat/spike")
    return "feat/spike"


def assert_replaced(memory):
    text = told(memory, "dev server starts")
    assert NEW in text
    assert "serve.sh" not in text
    assert "not merged" not in text


def assert_not_merged(memory):
    text = memory.context().text
    assert OLD in text
    assert f"(on branch feat/spike, not merged)\n  > {NEW}" in text


def test_each_branch_is_told_its_own_note(shop, memory, spike):
    assert_replaced(memory)
    git(shop, "checkout", "-q", "main")
    commit(shop, {"other.py": ""})
    memory.mine([])
    memory.dream(apply=True)
    assert_not_merged(memory)


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("way", ["merge", "fast-forward", "squash", "rebase", "never"])
def test_a_merge_makes_it_hold_everywhere(shop, memory, vault, spike, way, deleted):
    commit(shop, {"tools/dev.sh": "one\n"})
    commit(shop, {"tools/dev.sh": "two\n"})
    git(shop, "checkout", "-q", "main")
    if way != "fast-forward":
        commit(shop, {"other.py": "x = 1\n"})
    assert_not_merged(memory)
    if way == "squash":
        git(shop, "merge", "--squash", spike)
        commit(shop, message="Add a script (#4)")
    elif way == "rebase":
        git(shop, "cherry-pick", f"main..{spike}")
    elif way != "never":
        git(shop, "merge", "-m", "Add a script", spike)
    if deleted:
        git(shop, "branch", "-D", spike)
    if way == "never":
        memory.mine([])
        assert_not_merged(memory)
        return

    before = snapshot(vault)
    assert_replaced(memory)
    assert snapshot(vault) == before
    memory.mine([])
    new, old = memory.notes(superseded=True)
    assert (old.replaced_by, new.branch, new.unmerged) == (new.id, spike, False)


def test_a_squash_is_known_after_its_worktree_and_branch_are_gone(shop, memory, home):
    memory.save(OLD)
    git(shop, "worktree", "add", "-qb", "feat/spike", tree := home / "tree")
    commit(tree, {"tools/dev.sh": "one\n"})
    with Memem.open(cwd=tree) as there:
        assert there.save(NEW).branch == "feat/spike"
    assert_not_merged(memory)
    git(shop, "merge", "--squash", "feat/spike")
    commit(shop)
    git(shop, "worktree", "remove", tree)
    git(shop, "branch", "-D", "feat/spike")
    assert [note.body for note in memory.context().notes] == [NEW]


def test_a_second_change_on_the_branch_does_not_bring_mains_note_back(shop, memory, spike):
    memory.save("The dev server now starts with bin/up.sh")
    assert [note.body[-9:] for note in memory.context().notes] == ["bin/up.sh"]
    git(shop, "checkout", "-q", "main")
    assert OLD in memory.context().text


def test_a_change_on_main_leaves_the_branchs_note(shop, memory, spike):
    git(shop, "checkout", "-q", "main")
    memory.save("The dev server now starts with bin/up.sh")
    assert "serve.sh" not in memory.context().text
    git(shop, "checkout", "-q", spike)
    assert NEW in memory.context().text


def test_a_rule_said_on_a_branch_holds_everywhere(shop, memory):
    say(memory, "Always use npm.", LONG_AGO, "main")
    git(shop, "branch", "topic")
    say(memory, "From now on, always use pnpm.", branch="topic")
    (note,) = memory.notes()
    assert (note.branch, note.standing) == ("topic", [])


def test_a_session_that_switches_branches(shop, memory):
    git(shop, "branch", "topic")
    session = Transcript(shop, branch="main").user(f"Remember: {OLD}.").assistant("Noted.")
    session.branch = "topic"
    memory.mine(session.user("Remember that the queue runs on NATS.").assistant("Noted.").path)
    assert {note.branch: note.unmerged for note in memory.notes()} == {"main": False, "topic": True}


def test_history_of_a_repository_that_is_gone(shop, memory, home):
    gone = make_repo(home / "gone")
    first = Transcript(gone, start=LONG_AGO, branch="main").user(f"Remember: {OLD}.")
    second = Transcript(gone, branch="topic").user(f"Remember: {NEW}.")
    shutil.rmtree(gone)
    memory.mine([first.path, second.path])
    assert [(note.body, note.standing) for note in memory.notes(project="gone")] == [
        (f"{NEW}.", [])
    ]


def test_an_edit_that_drops_the_end_makes_it_last(memory):
    note = memory.save("Don't push to main until Friday")
    memory.edit(note.id, "Don't push to main or release until Friday")
    assert memory.get(note.id).expires == note.expires
    memory.edit(note.id, "Don't push to main")
    assert memory.get(note.id).expires == ""

"""Lessons that take a conversation to see: choices, causes, retractions and open problems."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memem import Memem
from memem.mining.rules import extract
from support.claude import Transcript
from support.dialogue import lessons, messages, only

U, A, EDIT, ERROR = "user", "assistant", "edit", "error"

BUNDLERS = [
    (U, "What should we use to bundle the dashboard?"),
    (
        A,
        "There are two options:\n1. **Webpack** - mature, but slow to start\n"
        "2. **Vite** - instant reloads and almost no configuration\n\nWhich do you prefer?",
    ),
]
QUEUES = [
    (U, "任务队列用什么比较好？"),
    (
        A,
        "有两个方案：\n1. Redis：部署简单，够用\n2. RabbitMQ：功能多，但运维成本高\n\n你想选哪个？",
    ),
]
POOL_BUG = [
    (U, "The import job hangs after a few minutes, can you look?"),
    (ERROR, "$ python -m jobs.load\nTimeoutError: QueuePool limit of size 5 reached"),
    (A, "It might be a slow query. Let me check the logs."),
    (
        A,
        "Found it. The issue is that `load_batch` never closes its session, so the pool runs dry. "
        "Let me wrap the session in a context manager.",
    ),
    (EDIT, "jobs/load.py"),
    (A, "Done. All 12 tests pass."),
]
WRONG_GUESS = [
    (U, "Checkout fails with a 502 on large carts."),
    (A, "The root cause is that the nginx `proxy_read_timeout` is too low. I raised it to 120s."),
    (U, "That didn't help, same error."),
    (
        A,
        "I was wrong. The real cause is that the cart cookie exceeds `proxy_buffer_size`. "
        "I moved the cart into the session store.",
    ),
]
LEFT_OPEN = [
    (U, "Get the PDF export working."),
    (EDIT, "export/pdf.py"),
    (A, "The PDF export still fails on pages with emoji. I couldn't find the cause."),
]
SOLVED_LATER = [
    (U, "Try the export again with another font."),
    (EDIT, "export/fonts.py"),
    (
        A,
        "The PDF export failed on emoji because DejaVu has no colour glyphs. "
        "I switched the fallback font to Noto Emoji.",
    ),
]
CORRECTED = [
    (U, "Remember that the upload limit is 60 MB."),
    (A, "Noted."),
    (U, "Actually, make that 72."),
    (A, "Noted."),
]


@pytest.mark.parametrize(
    "answer", ["ok, let's do vite", "option 2", "the second one", "2", "vite", "Vite please"]
)
def test_a_terse_choice_takes_its_subject_from_the_turn_before(answer):
    found = only(*BUNDLERS, (U, answer), (A, "Setting it up."))
    assert found.type == "decision"
    assert "vite" in found.title.lower()
    assert "bundle the dashboard" in found.title
    assert "instant reloads" in found.body
    assert found.quote == answer


@pytest.mark.parametrize("answer", ["就用Redis吧", "方案一", "第一个", "Redis吧"])
def test_a_terse_choice_in_chinese(answer):
    found = only(*QUEUES, (U, answer), (A, "好的。"))
    assert "Redis" in found.title
    assert "任务队列" in found.title


def test_a_yes_decides_only_after_a_recommendation():
    advice = "I recommend storing sessions in Redis because the app runs on three hosts. Shall I?"
    found = only((U, "Where do sessions go?"), (A, advice), (U, "sounds good"))
    assert "Redis" in found.title
    assert "three hosts" in found.body
    assert not lessons((U, "Tidy up."), (A, "Shall I run the tests?"), (U, "yes"))


@pytest.mark.parametrize(
    ("reason", "word"),
    [
        ("no, use pnpm", "pnpm"),
        ("we use uv here, not pip", "uv"),
        ("don't edit the migrations, they're already applied in production", "migrations"),
        ("no, this repo uses yarn", "yarn"),
        ("the tests have to run inside docker", "docker"),
        ("不要直接改 dist 目录，那是构建生成的", "dist"),
    ],
)
def test_the_reason_for_rejecting_a_tool_call(home, memory, reason, word):
    refusal = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected. "
        f"To tell you how to proceed, the user said:\n{reason}"
    )
    session = Transcript(home).user("Add the date library.").assistant("Let me install it:")
    session.tool("Bash", {"command": "npm install dayjs"}, refusal, is_error=True)
    (note,) = memory.mine(session.assistant("Understood.").path).added
    assert word in note.title


def test_rejecting_a_command_does_not_correct_the_last_decision():
    chosen = [*BUNDLERS, (U, "option 2"), (A, "Let me install it:")]
    bundler, installer = lessons(*chosen, (U, "no, use pnpm"))
    assert "Vite" in bundler.title
    assert (installer.title, installer.replaces) == ("Use pnpm", "")


def test_an_order_that_interrupts_is_no_preference():
    order = "I'd like you to add a details element with ten bullet points about the parser"
    assert lessons((U, "Tidy the page."), (A, "Let me look:"), (U, order)) == []


def test_picking_a_next_step_is_no_decision():
    offer = "Done. Want me to:\n1. Run the tests\n2. Commit the change"
    assert lessons((U, "Fix the header."), (A, offer), (U, "2"), (A, "Committed.")) == []


def test_an_answer_to_a_question_dialog():
    found = only((U, "Add CI."), (A, "Let me ask:"), (U, "Which runner should we use?\nBuildkite"))
    assert found.title == "Runner to use: Buildkite"


def test_a_cause_comes_with_its_fix_its_error_and_its_file():
    found = only(*POOL_BUG)
    assert found.type == "bugfix"
    assert found.title == "load_batch never closes its session, so the pool runs dry"
    assert "context manager" in found.body
    assert "import job hangs" in found.body
    assert found.errors == ("TimeoutError: QueuePool limit of size 5 reached",)
    assert found.errors[0] in found.body
    assert found.paths == ("jobs/load.py",)


def test_an_error_that_the_user_pasted():
    found = only(
        (U, "TypeError: Cannot read properties of undefined (reading 'map')\n    at List.tsx:8"),
        (A, "This happens because `useOrders` returns undefined until the first fetch ends."),
        (EDIT, "src/List.tsx"),
        (A, "I changed the hook to start from an empty array."),
    )
    assert found.errors == ("TypeError: Cannot read properties of undefined (reading 'map')",)
    assert "empty array" in found.body


@pytest.mark.parametrize(
    "layout",
    [
        "## Root cause\n{}\n\n## Fix\n{}",
        "**Root cause:** {}\n\n**Fix:** {}",
        "**The problem**\n{}\n\n**The fix**\n- {}",
        "- Cause: {}\n- Fix: {}",
    ],
)
def test_a_cause_in_a_structured_report(layout):
    report = layout.format("The cache key left out the tenant id.", "`tenant_id` is in the key.")
    found = only((U, "Users see each other's data!"), (EDIT, "cache.py"), (A, report))
    assert found.title == "The cache key left out the tenant id"
    assert "`tenant_id`" in found.body


@pytest.mark.parametrize(
    "replies",
    [
        [
            "我发现问题了！`syncOrders` 没有传时区参数，导致日期差了一天。让我修复这个问题：",
            "已把时区固定为 UTC。",
        ],
        [
            "让我检查一下：",
            "## 问题原因\n`syncOrders` 没有传时区参数。\n\n## 解决方案\n调用时把时区固定为 UTC。",
        ],
        ["现在我明白问题所在了。`syncOrders` 没有传时区参数，我需要把时区固定为 UTC。", "完成。"],
    ],
)
def test_a_cause_in_chinese(replies):
    found = only((U, "订单日期显示错误"), (A, replies[0]), (EDIT, "sync.js"), (A, replies[1]))
    assert found.type == "bugfix"
    assert found.title.startswith("syncOrders 没有传时区参数")
    assert "UTC" in found.body


def test_a_diagnosis_that_is_taken_back_is_not_kept():
    assert "proxy_buffer_size" in only(*WRONG_GUESS).title
    one_exchange = [turn for turn in WRONG_GUESS if turn != WRONG_GUESS[2]]
    assert "proxy_buffer_size" in only(*one_exchange).title


def test_a_diagnosis_that_did_not_help_is_not_kept_though_no_other_follows():
    found = lessons(*WRONG_GUESS[:3], (A, "Let me look at the logs again."))
    assert not [lesson for lesson in found if lesson.type == "bugfix"]


def test_two_bugs_in_a_row_are_both_kept():
    found = lessons(*POOL_BUG, *WRONG_GUESS[:2])
    assert [lesson.type for lesson in found] == ["bugfix", "bugfix"]


def test_how_a_tool_really_behaves():
    found = only(
        (U, "Set up the nightly job."),
        (ERROR, "$ make job\nerror: DATABASE_URL is not set"),
        (A, "Cron doesn't load `.profile` by default. Let me export the variable in the crontab."),
        (EDIT, "ops/crontab"),
    )
    assert found.title == "Cron doesn't load .profile by default"


def test_a_design_that_the_user_asked_for_is_titled_with_its_nouns():
    found = only(
        (U, "could we poll for those instead? the socket keeps dropping behind the proxy"),
        (A, "I'll replace the WebSocket job updates with polling so they survive the proxy."),
        (EDIT, "web/jobs.ts"),
        (A, "Done."),
    )
    assert found.title.startswith("Replace the WebSocket job updates with polling")


@pytest.mark.parametrize(
    ("summary", "title"),
    [
        (
            "Done! Summary:\n- Updated `auth.py`\n- Tokens are now stored hashed instead of in"
            " plain text, so a leaked dump is useless\n- Added 4 tests\n\nAll tests pass.",
            "Tokens are now stored hashed instead of in plain text",
        ),
        (
            "已完成：\n- 更新了 `auth.py`\n"
            "- 令牌现在以哈希形式保存，避免数据库泄露后被盗用\n\n测试通过。",
            "令牌现在以哈希形式保存",
        ),
    ],
)
def test_a_summary_gives_its_point_and_not_its_list_of_edits(summary, title):
    found = only((U, "Harden the tokens."), (EDIT, "auth.py"), (EDIT, "db.py"), (A, summary))
    assert found.title.startswith(title)


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Rename getUser to fetchUser", "Renamed `getUser` to `fetchUser` in all 3 files."),
        ("Replace foo with bar in app.py", "I've replaced `foo` with `bar` in `app.py`."),
        ("Make the button blue instead of red", "The button is now blue instead of red."),
        ("Bump the version", "Updated the version from 1.2.0 to 1.2.1 in `app.py`."),
        ("Fix the failing lint", "Fixed the unused import. All checks now pass."),
        ("Add a hello world", "Done! `app.py` now prints hello world."),
        ("把标题改成“欢迎”", "已把标题改成“欢迎”。"),
    ],
)
def test_a_one_off_task_leaves_nothing(asked, reply):
    assert lessons((U, asked), (A, "Let me do that."), (EDIT, "app.py"), (A, reply)) == []


def test_general_knowledge_leaves_nothing():
    answer = "Python doesn't copy default arguments, so `def f(x=[])` always returns one list."
    assert lessons((U, "How do default arguments work?"), (A, answer)) == []


def test_the_assistant_repeating_the_user_adds_nothing():
    found = only(
        (U, "We decided to store prices as integer cents because floats drift."),
        (EDIT, "money.py"),
        (A, "Prices are now stored as integer cents instead of floats, to avoid drift."),
    )
    assert found.message_id == "m0"


def test_only_a_preference_stated_for_every_project_is_general():
    assert only((U, "In all my projects, use tabs for indentation.")).general
    assert only((U, "所有项目都用中文写注释")).general
    assert not only((U, "I prefer tabs for indentation.")).general


def test_a_problem_stays_open_until_it_is_solved():
    assert only(*LEFT_OPEN).type == "problem"
    assert "DejaVu" in only(*LEFT_OPEN, *SOLVED_LATER).title
    (fix,) = extract(messages(*LEFT_OPEN, *SOLVED_LATER), len(LEFT_OPEN))
    assert fix.solves == only(*LEFT_OPEN).quote


def test_a_chinese_problem_stays_open_until_it_is_solved():
    left = [(U, "导出功能修一下"), (A, "不过 Excel 导出在超过十万行时仍然会内存溢出。")]
    assert only(*left).title == "Excel 导出在超过十万行时仍然会内存溢出"
    solved = (A, "内存溢出是因为 openpyxl 把整个工作簿放在内存里。已改用 write_only 模式。")
    found = only(*left, (U, "Excel 导出内存溢出的问题再看看"), (EDIT, "x.py"), solved)
    assert found.type == "bugfix"


def write(session, turns):
    for role, text in turns:
        if role == ERROR:
            session.failure(*text.removeprefix("$ ").split("\n", 1))
        else:
            getattr(session, role)(text)
    return session.path


def test_a_problem_is_solved_in_a_later_session(home, memory):
    memory.mine(write(Transcript(home), LEFT_OPEN))
    memory.mine(write(Transcript(home), SOLVED_LATER))
    statuses = {note.type: note.status for note in memory.notes(superseded=True)}
    assert statuses == {"problem": "solved", "bugfix": "active"}


def test_a_repeat_adds_evidence_however_it_came_up(home, memory):
    for complaint in ("The import job hangs.", "Nightly loading is stuck again on large files."):
        memory.mine(write(Transcript(home), [(U, complaint), *POOL_BUG[1:]]))
    (note,) = memory.notes()
    assert len(note.evidence) == 2


def test_a_correction_in_a_later_session_supersedes(home, memory):
    for said in ("Remember that the API port is 8080.", "Actually, the API port is 9090."):
        memory.mine(write(Transcript(home), [(U, said), (A, "Noted.")]))
    assert [note.title for note in memory.notes()] == ["The API port is 9090"]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_correction_in_the_same_run_and_second_is_the_only_new_note(home, memory, names):
    said = ("Remember that the API port is 8080.", "Actually, the API port is 9090.")
    sessions = [Transcript(home, name, datetime(2026, 3, 2, tzinfo=UTC)) for name in names]
    report = memory.mine([s.user(text).path for s, text in zip(sessions, said, strict=True)])
    assert [note.title for note in report.added] == ["The API port is 9090"]
    assert report.superseded == 1


def test_a_correction_supersedes(home, memory):
    memory.mine(write(Transcript(home), CORRECTED))
    assert [note.body for note in memory.notes()] == ["The upload limit is 72 MB."]
    assert len(memory.notes(superseded=True)) == 2


def test_an_echo_of_injected_context_adds_nothing(home, memory):
    for _ in range(5):
        session = Transcript(home).injected("Invoices round half-even").user("Check the invoices.")
        session.assistant("Invoices round half-even, so totals must match.").user("ok")
        assert memory.mine(session.path).added == []


@pytest.mark.parametrize("step", [1, 2, 5])
def test_reading_turn_by_turn_gives_the_notes_of_one_pass(home, tmp_path, memory, step):
    turns = [*BUNDLERS, (U, "option 2"), (A, "Setting it up."), *LEFT_OPEN, *POOL_BUG]
    turns += [*WRONG_GUESS, *CORRECTED, *SOLVED_LATER]
    session = Transcript(home)
    for start in range(0, len(turns), step):
        memory.mine(write(session, turns[start : start + step]))
    other = {"obsidian_vault": str(tmp_path / "other"), "state_dir": tmp_path / "other-state"}
    with Memem.open(**other) as at_once:
        at_once.mine(session.path)
        expected = sorted((note.title, note.body) for note in at_once.notes())
    assert len(expected) == 5
    assert sorted((note.title, note.body) for note in memory.notes()) == expected


@pytest.mark.parametrize(
    "piece",
    ["a", " ", "we decided ", "`", '"', "(", "[a](", "*", "因为", "1.", "a/", "x.\n", "```\n"],
)
def test_a_ten_megabyte_message_is_read_at_its_ends_only(piece):
    """A rule that backtracks would not finish."""
    filler = piece * (10_000_000 // len(piece))
    text = f"We settled on UTC for the ledger.\n{filler}"
    found = lessons((U, text), (ERROR, filler), (EDIT, "a.py"), (A, filler), (U, filler))
    assert found[0].title == "We settled on UTC for the ledger"


PIECES = [text for _, text in POOL_BUG + WRONG_GUESS + CORRECTED + LEFT_OPEN + BUNDLERS + QUEUES]
PIECES += ["remember", "Remember this:", "- ", "\n", "\r\n", ":", "**", "`", "2", "?", "，", " so "]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([U, A, EDIT, ERROR]),
            st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=4).map("".join),
        ),
        max_size=8,
    ),
    st.integers(0, 8),
)
def test_every_memory_has_a_title_a_body_and_a_true_quote(turns, start):
    said = messages(*turns)
    texts = {message.id: message.text for message in said}
    for found in extract(said, start):
        assert 0 < len(found.title) <= 120
        assert found.body
        assert found.quote
        assert found.quote in texts[found.message_id]


GUESS = [
    (U, "The nightly import crashes on large files."),
    (A, "The issue is that `read_rows` loads the whole CSV into memory before parsing it."),
]


@pytest.mark.parametrize(
    "sequel",
    [
        [(A, "Scratch that, I misread the trace.")],
        [(U, "That didn't help."), (EDIT, "rows.py"), (A, "I have added more logging.")],
    ],
)
@pytest.mark.parametrize("edited", [False, True])
def test_a_diagnosis_that_is_already_a_note_is_retired_when_withdrawn(home, memory, sequel, edited):
    session = Transcript(home)
    (note,) = memory.mine(write(session, GUESS)).added
    if edited:
        note.path.write_text(note.path.read_text().replace("parsing it.", "parsing. I checked.", 1))
    memory.mine(write(session, sequel))
    assert [found.id for found in memory.notes()] == [note.id] * edited
    assert memory.get(note.id).body

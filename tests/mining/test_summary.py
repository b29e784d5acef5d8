from memem.mining.summary import summarise
from support.dialogue import messages

U, A = "user", "assistant"


def test_the_title_is_the_first_real_request():
    said = messages((U, "hi"), (A, "Hello!"), (U, "add retries to the `sync` job."))
    assert summarise(said).title == "Add retries to the sync job"


def test_a_chinese_title_stays_chinese():
    assert summarise(messages((U, "给同步任务加上重试"))).title == "给同步任务加上重试"


def test_it_covers_both_ends_of_a_long_session_in_a_few_lines():
    turns = [turn for n in range(50) for turn in ((U, f"Port module {n} to Rust"), (A, "Done."))]
    turns += [(U, "continue"), (A, "Perfect! Ported the last module to Rust. Anything else?")]
    lines = summarise(messages(*turns)).text.splitlines()
    assert lines[0] == "- Asked: Port module 0 to Rust"
    assert lines[-2:] == [
        "- Asked: Port module 49 to Rust",
        "- Result: Ported the last module to Rust.",
    ]
    assert len(lines) == 7


def test_open_problems_are_listed_until_they_are_solved():
    turns = [(U, "Ship the export."), (A, "The PDF export still fails on pages with emoji.")]
    (problem,) = summarise(messages(*turns)).open_problems
    assert problem == "The PDF export still fails on pages with emoji"
    turns += [(U, "Try Noto."), (A, "The PDF export of pages with emoji is fixed.")]
    assert summarise(messages(*turns)).open_problems == ()


def test_a_session_of_nothing_but_pasted_output_still_has_a_title():
    assert summarise(messages((U, "$ make\n" + "x" * 1_000_000))).title
    assert summarise([]).text == ""

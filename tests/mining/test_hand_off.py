"""What a client says about a session reaches its episode: lists, plans, titles and rewinds."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from memem.mining.parts import PART_CHARACTERS
from memem.mining.summary import refresh_overview
from memem.vault.document import set_properties
from memem.vault.episode import overview_section, parse_episode
from support.claude import Transcript
from support.repos import make_repo, snapshot

TASK = "Write a parser for the kiln logs."
PLAN = "# Plan: Store firings in SQLite\n\n1. Create the schema\n2. Import the old logs"
APPROVED = "User has approved your plan. You can now start coding."
RULE = "Remember that kilns run on gas."


@pytest.fixture
def shop(home):
    return make_repo(home / "shop")


@pytest.fixture
def chat(shop):
    return Transcript(shop, start=datetime(2026, 3, 2, tzinfo=UTC)).user(TASK)


def parts(vault):
    episodes = (parse_episode(p.read_text(), p) for p in (vault / "episodes").glob("*.md"))
    return sorted(episodes, key=lambda episode: episode.part)


def summary(vault):
    return overview_section(parts(vault)[-1].head.body, "Summary")


def title(vault):
    return parts(vault)[-1].head.text("title")


def spoken(vault, *roles):
    return [m.text for part in parts(vault) for m in part.messages if m.role in roles]


def everything(vault):
    return "".join(path.name + path.read_text() for path in vault.rglob("*.md"))


def todos(chat, **statuses):
    listed = [{"content": f"Write the {name}", "status": how} for name, how in statuses.items()]
    return chat.tool("TodoWrite", {"todos": listed})


def record(chat, **fields):
    return chat.append(json.dumps(fields | {"sessionId": chat.session}) + "\n")


def compact(chat, text):
    return chat.append(chat.line("user", message={"content": text}, isCompactSummary=True))


def codex(path, shop, *payloads):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        meta = {"type": "session_meta", "payload": {"id": "c1", "cwd": str(shop)}}
        path.write_text(json.dumps(meta) + "\n")
    for payload in payloads:
        kind = "event_msg" if payload["type"].startswith("thread") else "response_item"
        stamp = f"2026-03-02T10:00:{path.read_text().count(chr(10)):02}Z"
        line = json.dumps({"timestamp": stamp, "type": kind, "payload": payload})
        path.write_text(f"{path.read_text()}{line}\n")
    return path


def says(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def test_only_the_latest_to_do_list_is_kept_and_it_needs_no_state(chat, memory, vault, settings):
    memory.mine(todos(chat, lexer="in_progress", sketch="pending").path)
    memory.mine(todos(chat, lexer="completed", grammar="in_progress", manual="pending").path)
    memory.close()
    shutil.rmtree(settings.state_dir)
    memory.mine(chat.user("thanks, bye").assistant("Have a nice weekend!").path)

    assert summary(vault).splitlines() == [
        "- Doing: Write a parser for the kiln logs",
        "- Done: Write the lexer.",
        "- Next: Write the grammar; Write the manual",
    ]
    assert "sketch" not in everything(vault)
    [episode] = parts(vault)
    text = episode.path.read_text()
    assert refresh_overview(text, episode.messages) == text
    assert "grammar" not in refresh_overview(text, episode.messages[:1])


def test_an_item_that_a_later_reply_finishes_is_not_next(chat, memory, vault):
    todos(chat, grammar="in_progress", manual="pending").edit("grammar.py")
    memory.mine(chat.assistant("The grammar is in `grammar.py`.").path)
    assert summary(vault).endswith("- Next: Write the manual")


def test_tasks_are_changed_one_at_a_time_across_turns(chat, memory, vault):
    for number, subject in enumerate(("Lex", "Parse", "Document", "Translate"), 1):
        made = f"Task #{number} created successfully: {subject} the logs"
        chat.tool("TaskCreate", {"subject": f"{subject} the logs"}, made)
    memory.mine(chat.user("go on").assistant("Starting.").user("ok").path)
    chat.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    chat.tool("TaskUpdate", {"taskId": "3", "owner": "me"})
    memory.mine(chat.tool("TaskUpdate", {"taskId": "4", "status": "deleted"}).path)
    assert summary(vault).endswith("Lex the logs.\n- Next: Parse the logs; Document the logs")


def test_a_compaction_summary_says_what_is_pending(chat, memory, vault):
    compact(
        chat.edit("lexer.py"),
        "This session is being continued.\n\nSummary:\n1. Primary Request and Intent:\n   A parser."
        "\n\n7. Pending Tasks:\n   - Handle escape sequences\n   - Report error positions\n\n"
        "8. Current Work:\n   The lexer was being tested.",
    )
    memory.mine(chat.path)
    assert summary(vault).endswith("- Next: Handle escape sequences; Report error positions")
    memory.mine(chat.edit("lexer.py").assistant("Escape sequences now work.").path)
    assert summary(vault).endswith("- Next: Report error positions")


def test_stop_in_codex_and_go_on_elsewhere(shop, home, memory, vault):
    steps = [{"step": "Lex logs", "status": "completed"}, {"step": "Parse", "status": "pending"}]
    call = {"name": "update_plan", "call_id": "1", "arguments": json.dumps({"plan": steps})}
    path = codex(
        home / ".codex/sessions/rollout-c1.jsonl",
        shop,
        says("user", TASK),
        {"type": "function_call", **call},
        {"type": "function_call_output", "call_id": "1", "output": "Plan updated"},
    )
    (home / ".codex/session_index.jsonl").write_text('{"id": "c1", "thread_name": "Kiln logs"}\n')
    memory.mine(path)
    assert summary(vault).endswith("- Done: Lex logs.\n- Next: Parse")
    assert title(vault) == "Kiln logs"


def test_a_better_title_replaces_ours_but_never_a_persons(chat, memory, vault):
    def titled(**fields):
        memory.mine(record(chat, **fields).path)
        return title(vault)

    assert titled(type="summary", summary="Other", leafUuid="x") == TASK.rstrip(".")
    leaf = chat.last
    memory.mine(chat.assistant("Which logs?").user("All.").path)
    assert titled(type="summary", summary="Log parsing", leafUuid=leaf) == "Log parsing"
    assert titled(type="ai-title", aiTitle="Kiln <b>log</b> parser") == "Kiln log parser"
    assert titled(type="custom-title", customTitle="Parser, take 2") == "Parser, take 2"
    assert titled(type="ai-title", aiTitle="Something else") == "Parser, take 2"
    path = parts(vault)[0].path
    path.write_text(set_properties(path.read_text(), {"title": "Mine"}))
    assert titled(type="custom-title", customTitle="Parser, take 3") == "Mine"


def test_a_session_that_opens_with_a_greeting_is_titled_later(shop, memory, vault):
    chat = Transcript(shop).user("hi").assistant("Hello!")
    memory.mine(chat.path)
    memory.mine(chat.user(TASK).edit("parser.py").path)
    assert title(vault) == TASK.rstrip(".")


def test_secrets_leave_lists_and_titles(chat, memory, vault):
    secret = "ghp_" + "a1B2" * 9
    chat.tool("TodoWrite", {"todos": [{"content": f"Rotate {secret}", "status": "pending"}]})
    memory.mine(record(chat, type="ai-title", aiTitle=f"Token {secret}").path)
    assert "Next: Rotate [redacted]" in summary(vault)
    assert "a1B2" not in everything(vault)


@pytest.mark.parametrize("way", ["pause", "ignore", "private", "purge", "evidence"])
def test_nothing_repeats_turns_that_were_kept_out(shop, memory, vault, cli, way):
    chat, said = Transcript(shop).user(TASK), "Remember that Zanzibar is in pay.csv."
    if way == "evidence":
        cli("config", "set", "episodes", "evidence")
        said = "Is Zanzibar there?"
    cli("mine", chat.path)
    if way == "pause":
        cli("pause")
    elif way == "ignore":
        (shop / ".mememignore").write_text("pay.csv\n")
    chat.user(f"<private>{said}</private> ok" if way == "private" else said).assistant("I see.")
    if way == "pause":
        cli("resume")
    elif way == "purge":
        cli("mine", todos(chat, Zanzibar="pending").path)
        cli("purge", "--matching", "Zanzibar", "--apply")
    cli("mine", chat.user("Go on.").path)

    compact(todos(chat, Zanzibar="pending"), "Pending tasks:\n- Look Zanzibar up")
    cli("mine", record(chat, type="ai-title", aiTitle="Zanzibar").path)
    assert parts(vault)
    assert "Zanzibar" not in everything(vault)


def test_an_approved_plan_is_found_and_a_rejected_one_is_not(chat, memory, vault):
    refusal = "The user doesn't want to proceed with this tool use."
    chat.tool("ExitPlanMode", {"plan": "# Use MongoDB\n1. Install it"}, refusal, is_error=True)
    memory.mine(chat.tool("ExitPlanMode", {"plan": PLAN}, APPROVED).path)
    assert spoken(vault, "plan") == [PLAN]
    assert "Plan: # Plan" in memory.search_conversations("firings SQLite")[0].text
    assert "MongoDB" not in everything(vault)
    assert summary(vault).splitlines() == [
        "- Doing: Store firings in SQLite",
        "- Next: Create the schema; Import the old logs",
    ]


def test_the_prompt_to_implement_a_plan_is_not_the_users_typing(shop, memory, vault):
    chat = Transcript(shop).user(
        f"Implement the following plan:\n\n{PLAN}\n\nIf you need specific details from before "
        "exiting plan mode, read /a.jsonl\n\nUser feedback on this plan: keep it small"
    )
    memory.mine(chat.path)
    assert (spoken(vault, "plan"), spoken(vault, "user")) == ([PLAN], ["keep it small"])
    assert title(vault) == "Store firings in SQLite"


def test_a_plan_in_codex_counts_once_it_is_approved(shop, tmp_path, memory, vault):
    def proposes(plan):
        return says("assistant", f"Here it is.\n<proposed_plan>\n{plan}\n</proposed_plan>")

    turns = (says("user", TASK), proposes("# Use MongoDB"), says("user", "No."), proposes(PLAN))
    memory.mine(path := codex(tmp_path / "rollout.jsonl", shop, *turns))
    memory.mine(codex(path, shop, says("user", "Implement the plan.")))
    assert spoken(vault, "plan") == [PLAN]
    assert "MongoDB" not in everything(vault)


@pytest.mark.parametrize("turn_by_turn", [False, True])
def test_rewound_turns_leave_with_their_notes(chat, memory, vault, turn_by_turn):
    fork = chat.assistant("Which logs?").last
    for prompt in (RULE, "And the fan?", "Thanks."):
        todos(chat.user(prompt), fan="pending").assistant("Noted.")
        if turn_by_turn:
            memory.mine(chat.path)
    assert len(memory.notes()) == turn_by_turn
    chat.last = fork
    memory.mine(chat.injected("Context.").user("Remember that glazes dry overnight.").path)

    assert spoken(vault, "user") == [TASK, "Remember that glazes dry overnight."]
    assert ["glazes" in note.body.lower() for note in memory.notes()] == [True]
    assert "fan" not in parts(vault)[0].path.read_text()
    memory.mine(chat.assistant("Noted.").user(RULE).path)
    assert len(memory.notes()) == 2


@pytest.mark.parametrize("why", ["pinned", "said elsewhere"])
def test_a_rewind_spares_a_note_that_has_other_support(shop, chat, memory, why):
    fork = chat.assistant("Which logs?").last
    memory.mine(chat.user(RULE).assistant("Noted.").path)
    [note] = memory.notes()
    if why == "pinned":
        note.path.write_text(set_properties(note.path.read_text(), {"pinned": True}))
    else:
        memory.mine(Transcript(shop).user(RULE).path)
    chat.last = fork
    memory.mine(chat.user("Go on.").path)
    assert [kept.id for kept in memory.notes()] == [note.id]


def test_what_a_rewound_turn_superseded_holds_again(chat, memory):
    earlier = memory.save("Firings are heated by wood.", project="shop")
    fork = chat.assistant("Which logs?").last
    memory.mine(chat.user(RULE).assistant("Noted.").path)
    [later] = [note for note in memory.notes() if note.mined_by]
    retired = {"invalid_at": later.created, "replaced_by": later.id}
    earlier.path.write_text(set_properties(earlier.path.read_text(), retired))
    assert [note.id for note in memory.notes()] == [later.id]
    chat.last = fork
    memory.mine(chat.user("Go on.").path)
    assert [note.id for note in memory.notes()] == [earlier.id]


def test_codex_rolls_back_whole_turns(shop, tmp_path, memory, vault):
    path = tmp_path / "rollout.jsonl"
    for prompt in (TASK, RULE, "And the fan?"):
        memory.mine(codex(path, shop, says("user", prompt), says("assistant", "Noted.")))
    memory.mine(codex(path, shop, {"type": "thread_rolled_back", "num_turns": 2}))
    assert spoken(vault, "user", "assistant") == [TASK, "Noted."]
    assert memory.notes() == []


def fill(chat, parts):
    for _ in range(parts * PART_CHARACTERS // 10_000 + 1):
        chat.user("go on").assistant("```\n" + "a line of output\n" * 590 + "```")
    return chat


def test_a_long_session_goes_on_in_parts_that_keep_its_title_and_hand_off(chat, memory, vault):
    record(todos(chat, lexer="completed", grammar="pending"), type="ai-title", aiTitle="Kiln logs")
    memory.mine(fill(chat, 2).path)
    assert [part.messages[0].role for part in parts(vault)] == ["user"] * 3
    before = snapshot(vault)
    memory.mine(chat.user("thanks").assistant("Bye!").path)

    assert title(vault) == "Kiln logs (part 3)"
    assert summary(vault).startswith("- Doing: Write a parser for the kiln logs")
    assert summary(vault).endswith("- Next: Write the grammar")
    changed = [name for name, data in snapshot(vault).items() if before.get(name) != data]
    assert ["part 3" in str(name) for name in changed if "episodes" in str(name)] == [True]


def test_a_rewind_reaches_into_earlier_parts(chat, memory, vault):
    fork = chat.assistant("Which logs?").last
    chat.user("Add a fan controller.").edit("fan.py").assistant("Still to do: fan tests.")
    memory.mine(fill(chat, 1).path)
    chat.last = fork
    memory.mine(chat.user("The gas ones.").path)
    assert spoken(vault, "user") == [TASK, "The gas ones."]
    assert "fan" not in everything(vault)


def test_a_purged_memory_leaves_the_later_parts_too(shop, memory, vault, cli):
    chat = Transcript(shop).user("Remember that Zanzibar hosts the kiln logs.").edit("a.py")
    memory.mine(fill(chat, 1).path)
    assert "Zanzibar" in title(vault)
    cli("purge", memory.notes()[0].short_id, "--forever", "--apply")
    memory.mine(chat.user("ok").path)
    assert "Zanzibar" not in everything(vault)


def test_a_large_episode_of_version_3_0_is_left_alone_and_continued(chat, memory, vault):
    memory.mine(chat.edit("lexer.py").assistant("Still to do: the grammar.").path)
    path = parts(vault)[0].path
    newer = dict.fromkeys(("unabridged", "title_by", "title_checksum"), "")
    path.write_text(old := set_properties(path.read_text(), newer) + "\nfiller\n" * 100_000)
    memory.mine(chat.user("thanks").assistant("Bye!").path)
    assert path.read_text() == old
    assert title(vault) == "Write a parser for the kiln logs (part 2)"
    assert summary(vault).endswith("- Next: The grammar")

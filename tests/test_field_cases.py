"""Files and payloads as people really write them, tried from the outside."""

import json
import os

import pytest

from memem import MememError, Settings
from support.claude import Transcript
from support.hooks import settle
from support.repos import make_repo
from support.vaults import files_holding, write


@pytest.fixture
def shop(home):
    return make_repo(home / "shop", "git@example.com:acme/shop.git", {"src/cart.py": "total = 0\n"})


def bare_transcript(path, text):
    """With no folder, session, time or ids."""
    return write(
        path, json.dumps({"type": "user", "message": {"role": "user", "content": text}}) + "\n"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "secrets/\r\n",
        "  secrets/",
        "secrets/  # private",
        "./secrets/",
        "secrets\\",
        "secrets\\*.txt",
    ],
)
def test_a_mememignore_pattern_as_people_type_it(shop, memory, vault, lines):
    write(shop / ".mememignore", lines)
    session = Transcript(shop).user("Remember that secrets/a.txt has plums.").assistant("OK.")
    memory.mine(session.user("Remember that src/cart.py has totals.").assistant("Noted.").path)
    assert [note.title for note in memory.notes()] == ["src/cart.py has totals"]
    assert not files_holding("plums", vault)


@pytest.mark.parametrize("lines", ["  # keep it all out\n", "!\nsecrets/\n"])
def test_a_mememignore_with_no_usable_patterns_keeps_everything_out(shop, memory, lines):
    write(shop / ".mememignore", lines)
    report = memory.mine(Transcript(shop).user("Remember that src/cart.py has totals.").path)
    assert report.messages == 0
    assert ".mememignore" in report.skipped[0]


@pytest.mark.parametrize("url", ["git@example.com:Acme/shop.git", "https://example.com/acme/shop/"])
def test_a_remote_pasted_into_a_project_page(shop, memory, vault, url):
    write(vault / "projects/boutique.md", f"---\nremotes: {url}\n---\n")
    (note,) = memory.mine(Transcript(shop).user("We settled on UTC for the ledger.").path).added
    assert note.project == "boutique"


@pytest.mark.parametrize("marker", ["", "• ", "-", "1、", "1. "])
def test_a_profile_line_however_it_is_marked(cli, vault, marker):
    write(vault / "profiles/profile_user.md", f"# Me\n\n## Preferences\n{marker}Short answers\n")
    assert " Short answers" in cli("context").stdout


def test_settings_that_people_guess_name_the_remedy(settings):
    with pytest.raises(MememError, match="llm_preset = ollama"):
        Settings.load(llm="ollama")
    write(settings.config_file, 'obsidian_vault = "C:\\Users\\me"\n')
    with pytest.raises(MememError, match="Windows path in single"):
        Settings.load()


@pytest.mark.parametrize("ignored", [False, True])
def test_a_transcript_with_no_folder_is_of_the_folder_that_its_hook_names(
    cli, home, shop, memory, ignored
):
    if ignored:
        write(shop / ".mememignore", "")
    path = bare_transcript(home / "logs/bare.jsonl", "We settled on UTC for the ledger.")
    cli("hook", "stop", input=json.dumps({"transcript_path": str(path), "cwd": str(shop)}))
    settle()
    assert [note.project for note in memory.notes()] == ([] if ignored else ["shop"])


def test_a_folder_without_transcripts_is_named(cli, shop):
    assert f"no transcript in {shop}" in cli("mine", shop).stderr


def test_doctor_tells_of_a_failing_model(cli, home):
    claude = write(home / "bin/claude", "#!/bin/sh\necho Allowance spent, come back at noon\n")
    claude.chmod(0o755)
    env = {"PATH": f"{claude.parent}{os.pathsep}{os.environ['PATH']}", "MEMEM_LLM": "claude"}
    cli("mine", bare_transcript(home / "bare.jsonl", "How do carts expire?"), env=env)
    assert "Allowance spent" in cli("doctor", env=env, check=False).stdout


def test_a_folder_of_templates_does_not_bury_the_list(cli, vault):
    for number in range(12):
        write(vault / f"memories/Template {number}.md", "---\ntitle: a: b\n---\nText\n")
    warnings = cli("list").stderr.splitlines()
    assert len(warnings) == 4
    assert "12 files" in warnings[-1]
    assert cli("doctor", check=False).stdout.count("Template ") == 12

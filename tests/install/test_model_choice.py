"""`install --model` with a back end that cannot work."""

import json
import os

import pytest

from memem import Memem, Settings
from support.claude import Transcript
from support.model_server import KEY, ModelServer
from support.terminal import on_terminal


@pytest.fixture
def server(monkeypatch):
    """The user has an API key, and nothing else."""
    with ModelServer({"memories": []}) as server:
        for name, value in server.client_env("claude").items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def real_claude(clients, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{clients}")


@pytest.mark.client
@pytest.mark.usefixtures("real_claude")
def test_claude_with_only_a_key_is_named_and_the_api_is_offered(server, cli):
    for arguments in (["--model"], ["claude", "--model"]):
        shown = cli("install", *arguments).stdout
        assert "cannot work, because claude is not logged in" in shown
        assert "`memem config set llm anthropic`" in shown
        assert "are sent to" not in shown
    assert "not logged in" in cli("install", "--model", "--json").stderr
    checks = json.loads(cli("doctor", "--json", check=False).stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "model"] == ["fault"]
    assert Settings.load().llm == "auto"
    assert server.requests == []


@pytest.mark.client
@pytest.mark.usefixtures("real_claude", "server")
@pytest.mark.parametrize("variable", [("CLAUDE_CODE_OAUTH_TOKEN", KEY), ("MEMEM_LLM", "claude")])
def test_claude_works_with_a_login_or_when_it_is_named(cli, monkeypatch, variable):
    monkeypatch.setenv(*variable)
    assert "through `claude -p`" in cli("install", "--model").stdout


def test_on_a_terminal_the_offer_is_a_question_and_the_answer_works(server, home):
    assert "Use it?" in on_terminal(["install", "--model"], "n")
    assert Settings.load().llm == "auto"
    on_terminal(["install", "--model"], "y")
    with Memem.open() as memory:
        memory.mine(Transcript(home).user("Why do refunds double?").assistant("No key.").path)
    assert KEY in str(server.requests[0].headers)


def test_another_back_end_does_not_inherit_the_failed_ones_address(server, cli):
    for name, value in {"llm": "openai", "llm_base_url": "nowhere", "llm_model": "x"}.items():
        cli("config", "set", name, value)
    assert "`memem config unset llm_base_url`" in cli("install", "--model").stdout
    on_terminal(["install", "--model"], "y")
    settings = Settings.load()
    assert (settings.llm, settings.llm_base_url, settings.llm_model) == ("anthropic", "", "")


def test_with_nothing_to_offer_it_says_what_is_needed(cli):
    shown = cli("install", "--model").stdout
    assert "the claude command is not on PATH" in shown
    assert "`memem config set-key anthropic`" in shown

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MANIFEST = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())


def test_the_plugin_has_the_version_of_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert MANIFEST["version"] == project["version"]


@pytest.fixture
def offer(tmp_path):
    def run(**variables):
        plugin = {"CLAUDE_PLUGIN_ROOT": str(ROOT), "CLAUDE_PLUGIN_DATA": str(tmp_path / "data")}
        command = MANIFEST["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, env=os.environ | plugin | variables)

    return run


def test_a_model_is_offered_once_and_only_to_a_person(offer):
    assert not offer(CLAUDE_CODE_SESSION_ATTENDED="0")
    assert "/memem:model" in json.loads(offer())["systemMessage"]
    assert not offer()


def test_no_model_is_offered_after_an_answer(offer, cli):
    cli("install", "--no-model")
    assert not offer()

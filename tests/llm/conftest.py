import os
import sys

import pytest

from support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer({"lessons": ["Prices are cents."]}) as server:
        yield server


@pytest.fixture
def use(server, monkeypatch, request):
    """Point a back end at the scripted server, through the environment."""

    def use(name, **variables):
        if name == "claude":
            folder = request.getfixturevalue("clients")
            monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        for variable, value in (server.env(name) | variables).items():
            monkeypatch.setenv(variable, value)

    return use


@pytest.fixture
def fake_claude(tmp_path, monkeypatch):
    """Put a `claude` on PATH that runs the given Python."""

    def install(source):
        program = tmp_path / "fake bin" / "claude"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{source}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)

    return install

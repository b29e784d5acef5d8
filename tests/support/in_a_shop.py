"""Fixtures for tests that work inside one repository."""

import pytest

from memem import Memem
from support.repos import make_repo


@pytest.fixture
def shop(home, monkeypatch):
    folder = make_repo(home / "shop", "git@example.com:acme/shop.git", {"src/cart.py": "a = 0\n"})
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def memory(shop):
    with Memem.open() as memory:
        yield memory

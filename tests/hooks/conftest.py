import pytest

from support.hooks import Session, settle
from support.repos import make_repo


@pytest.fixture(autouse=True)
def nothing_outlives_a_test(home):
    yield
    settle()


@pytest.fixture
def shop(home):
    return make_repo(home / "shop", "git@example.com:acme/shop.git", {"src/cart.py": "total = 0\n"})


@pytest.fixture
def session(shop):
    return Session(shop)

"""`search`: past exchanges, from the episode notes."""

import json
from datetime import UTC, datetime

import pytest

from memem import Memem
from support.claude import Transcript
from support.repos import make_repo


@pytest.fixture
def history(tmp_path, memory):
    shop = Transcript(make_repo(tmp_path / "shop"), "s-shop", datetime(2025, 3, 1, tzinfo=UTC))
    shop.user("Should the queue use Redis?").assistant("No: it would be one more server to run.")
    shop.user("The automobile will not start.").assistant("Its battery is flat.")
    blog = Transcript(make_repo(tmp_path / "blog"), "s-blog", datetime(2025, 6, 1, tzinfo=UTC))
    blog.user("Should the pages use Redis?").assistant("Yes, 发布前先清空缓存.")
    memory.mine([shop.path, blog.path])
    return shop, blog


def sessions(exchanges):
    return [exchange.session for exchange in exchanges]


def test_an_exchange_is_a_prompt_with_its_replies(history, memory):
    (found,) = memory.search_conversations("queue")
    assert found.text == (
        "User: Should the queue use Redis?\n\nAssistant: No: it would be one more server to run."
    )
    assert (found.session, found.project, found.date[:10]) == ("s-shop", "shop", "2025-03-01")
    assert f"^{found.block}" in found.path.read_text()


@pytest.mark.parametrize(
    ("query", "filters", "expected"),
    [
        ("redis", {}, ["s-blog", "s-shop"]),
        ("redis", {"project": "SHOP"}, ["s-shop"]),
        ("redis", {"since": "2025-04-01"}, ["s-blog"]),
        ("redis", {"until": "2025-03-01"}, ["s-shop"]),
        ("redis", {"limit": 0}, []),
        ("缓存", {}, ["s-blog"]),
        ("xyzzy", {}, []),
        ("assistant", {}, []),
        ('"', {}, []),
    ],
)
def test_queries_and_filters(history, memory, query, filters, expected):
    assert sorted(sessions(memory.search_conversations(query, **filters))) == expected


def test_a_date_or_the_project_decides(history, memory, tmp_path):
    assert sessions(memory.search_conversations("redis in March 2025"))[0] == "s-shop"
    assert sessions(memory.search_conversations("redis in June 2025"))[0] == "s-blog"
    for name in ("shop", "blog"):
        with Memem.open(cwd=tmp_path / name) as there:
            assert sessions(there.search_conversations("redis"))[0] == f"s-{name}"


def test_a_discussion_that_never_used_the_words(history, memory, with_model):
    assert memory.search_conversations("car trouble") == []
    (found,) = with_model.search_conversations("car trouble")
    assert "automobile" in found.text
    assert with_model.search_conversations("purple elephant") == []


@pytest.mark.model
def test_a_paraphrase_with_a_real_model(history, with_minilm):
    with with_minilm() as memory:
        assert "automobile" in memory.search_conversations("car trouble")[0].text
        assert memory.search_conversations("zxqv blorf") == []


def test_the_next_turn_helps_an_exchange(memory, home):
    apart = Transcript(home, "s-apart").user("Kafka?").assistant("Kafka lags.")
    near = Transcript(home, "s-near").user("What about Kafka?").assistant("It drops some events.")
    near.user("Why?").assistant("Retention was an hour.")
    other = Transcript(home, "s-other").user("Retention?").assistant("Retention is long.")
    memory.mine([apart.path, near.path, other.path])
    assert sessions(memory.search_conversations("kafka retention"))[0] == "s-near"


def test_a_long_exchange_is_one_hit_with_the_matching_excerpt(memory, home):
    filler = "".join(f"Step {number} went well.\n\n" for number in range(400))
    reply = f"{filler}The flange cracked.\n\n{filler}The flange is new."
    memory.mine(Transcript(home).user("Report").assistant(reply).path)
    (found,) = memory.search_conversations("flange cracked")
    assert found.text == f"User: Report\n\nAssistant: {reply}"
    assert "The flange cracked." in found.excerpt
    assert len(found.excerpt) <= 900


def test_new_turns_edits_and_deletions_show_at_once(history, memory):
    shop, _ = history
    assert memory.search_conversations("gasket") == []
    memory.mine(shop.assistant("The gasket leaks too.").path)
    (found,) = memory.search_conversations("gasket")
    assert "automobile" in found.text
    found.path.write_text(found.path.read_text().replace("gasket", "piston"))
    assert memory.search_conversations("gasket") == []
    assert len(memory.search_conversations("piston")) == 1
    found.path.unlink()
    assert sessions(memory.search_conversations("piston redis")) == ["s-blog"]


def test_capture_leaves_the_cache_to_search_which_repairs_it(history, memory):
    assert not list(memory.settings.cache_dir.glob("conversations*"))
    before = memory.search_conversations("redis")
    (cache,) = memory.settings.cache_dir.glob("conversations*.db")
    cache.write_bytes(cache.read_bytes()[:8192] + b"garbage" * 9000)
    assert memory.search_conversations("redis") == before != []


def test_the_command(history, cli):
    assert "one more server" in cli("search", "queue").stdout
    assert "No exchange" in cli("search", "xyzzy").stdout
    (found,) = json.loads(cli("search", "redis", "--project", "blog", "--json").stdout)
    assert found.keys() >= {"session", "text", "date"}


def test_equal_exchanges_are_in_the_same_order_in_a_rebuilt_cache(tmp_path, memory):
    shop = make_repo(tmp_path / "shop")
    for session in ("s-2", "s-1", "s-3"):
        talk = Transcript(shop, session, datetime(2025, 3, 1, tzinfo=UTC))
        talk.user("Should the queue use Redis?").assistant("No: it is one more server to run.")
        memory.mine(talk.path)
        refreshed = sessions(memory.search_conversations("redis"))
    with Memem.open(state_dir=tmp_path / "another state") as rebuilt:
        assert sessions(rebuilt.search_conversations("redis")) == refreshed
    assert sorted(refreshed) == ["s-1", "s-2", "s-3"]

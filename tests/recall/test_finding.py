"""Recall with no model: what is found, and what is not."""

import json
import sqlite3

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memem import Memem


def titles(hits):
    return [hit.title for hit in hits]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("dry-run AND cache", "dry"),
        ("c++ (v2", "cpp"),
        ("C#", "sharp"),
        ("won't", "contraction"),
        ("lib/io.py:9", "path"),
        ("NOT", "operator"),
        ("parseInvoice", "camel"),
        ("parse invoice", "camel"),
        ("MAX_RETRY_COUNT", "snake"),
        ("retrying", "snake"),
        ("cafe", "accent"),
        ("缓存", "chinese"),
        ("清空", "chinese"),
        ("redis", "chinese"),
        ("ＲＥＤＩＳ", "chinese"),
    ],
)
def test_literal_words_find_their_notes(write, memory, query, title):
    write("dry", "A dry-run skips the cache.")
    write("cpp", "The codec is C++.")
    write("sharp", "The launcher is C#.")
    write("contraction", "It won't start offline.")
    write("path", "See lib/io.py for buffering.")
    write("operator", "NOT binds tightest.")
    write("camel", "parseInvoice returns None.")
    write("snake", "MAX_RETRY_COUNT is five.")
    write("accent", "The café closes early.")
    write("chinese", "发布前先清空Redis缓存")
    assert titles(memory.recall(query))[:1] == [title]


@pytest.mark.parametrize(
    "query", ["", " ", '"', "*", "\0", "\ud800", "xyzzy plugh", "the of xyzzy"]
)
def test_nonsense_has_no_hits(write, memory, query):
    write("note", "The cache of the exporter is rebuilt nightly.")
    assert memory.recall(query) == []


@pytest.mark.parametrize(
    ("query", "found"), [("紫色大象", False), ("我的鹦鹉", False), ("我的猫", True), ("大猫", True)]
)
def test_one_shared_chinese_character_is_not_a_match(write, memory, query, found):
    write("note", "这只猫很大，是我的")
    assert bool(memory.recall(query)) == found


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.sampled_from(["in", "may", "31", "0000-00", "since", "月", '"'])))
def test_any_query_is_answered(write, with_model, pieces):
    write("car", "The automobile needs a battery.")
    assert "car" in titles(with_model.recall(" ".join(["battery", *pieces])))


@pytest.mark.parametrize("notes", [1, 2, 3])
def test_a_term_in_every_note_still_scores(write, memory, notes):
    for number in range(notes):
        write(f"note {number}", f"Kafka {['partition', 'offset', 'broker', 'lag'][number]}")
    hits = memory.recall("kafka")
    assert len(hits) == notes
    assert all(hit.signals["bm25"] > 0 for hit in hits)


def test_the_rarer_of_two_common_terms_decides(write, memory):
    # FTS5 gives both terms no weight at all, since each is in over half of the notes.
    for number in range(6):
        write(f"both {number}", "alpha beta")
    write("rarer", "beta gamma")
    for number in range(3):
        write(f"commoner {number}", "alpha alpha")
    found = titles(memory.recall("alpha beta", limit=20))
    assert found.index("rarer") < found.index("commoner 0")


def test_a_pasted_page_is_searched_by_its_rare_terms(write, memory):
    write("wanted", "The flange cracks in frost.")
    filler = " ".join(f"unknown{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(600))
    assert titles(memory.recall(f"{filler} flange")) == ["wanted"]


def test_limits(write, memory):
    for number in range(130):
        write(f"note {number}", "Kafka")
    assert [len(memory.recall("kafka", limit)) for limit in (0, 3, 10**30)] == [0, 3, 130]


@pytest.mark.parametrize("fixture", ["memory", "with_model"])
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, {"old", "new", "theirs"}),
        ({"project": "shop"}, {"old", "new"}),
        ({"type": "decision"}, {"new"}),
        ({"tag": "#Infra"}, {"old"}),
        ({"path": "src/db/pool.py"}, {"new"}),
        ({"since": "2025-03-01"}, {"new", "theirs"}),
        ({"until": "2025-01-01"}, {"old"}),
        ({"superseded": True}, {"old", "new", "theirs", "retired"}),
        ({"as_of": "2025-02-10"}, {"old", "retired"}),
    ],
)
def test_filters_hold_in_every_channel(write, request, fixture, filters, expected):
    write("old", "The database is backed up.", created="2025-01-01T18:00:00", tags="[infra]")
    write("retired", "The database is MySQL.", created="2025-02-01", invalid_at="2025-03-01")
    write(
        "new",
        "The database is Postgres.",
        created="2025-03-01",
        project="shop",
        memory_type="decision",
        paths="[src/db/**]",
    )
    write("theirs", "The database is SQLite.", created="2025-04-01", project="blog")
    memory = request.getfixturevalue(fixture)
    assert set(titles(memory.recall("database", **filters))) == expected


def test_edits_show_at_once_in_a_running_process(write, with_model):
    note = write("note", "The automobile is red.")
    assert titles(with_model.recall("car")) == ["note"]
    note.write_text("The physician is in.")
    assert with_model.recall("car") == []
    with Memem.open() as other:
        write("second", "A vehicle was sold.")
        other.recall("anything")
    assert titles(with_model.recall("car")) == ["second"]
    note.unlink()
    assert with_model.recall("doctor") == []


def test_recall_answers_while_every_cache_is_locked(write, with_model):
    write("first", "The automobile is red.")
    with_model.recall("car")
    holders = [sqlite3.connect(path) for path in with_model.settings.cache_dir.glob("*.db")]
    for holder in holders:
        holder.execute("BEGIN IMMEDIATE")
    write("second", "A vehicle was sold.")
    assert set(titles(with_model.recall("car"))) == {"first", "second"}
    for holder in holders:
        holder.close()


def test_the_command_explains_and_prints_json(write, cli):
    write("Money", "Prices are [bold]integer[/bold] cents.", importance=5)
    shown = cli("recall", "integer", "cents", "--explain").stdout
    assert "[bold]integer[/bold]" in shown
    assert all(word in shown for word in ("score", "bm25", "importance"))
    (hit,) = json.loads(cli("recall", "cents", "--json").stdout)
    assert hit.keys() >= {"id", "title", "body", "type", "project", "path", "source_session"}
    assert hit["stale"] is False
    assert sum(hit["signals"].values()) == pytest.approx(hit["score"], abs=1e-4)

"""Vectors, and what happens when a model is missing, damaged or changed."""

import json
import shutil
import subprocess
import sys

import pytest

from memem import Memem, MememError, Settings
from memem.recall import embeddings
from memem.recall.word_vectors import WordVectors

NONSENSE = ["zxqv blorf", "qwertyuiop asdfgh", "purple elephant tango", "sourdough bread", "缓存"]


def titles(hits):
    return [hit.title for hit in hits]


@pytest.fixture
def notes(write):
    write("first", "The automobile would not start because its battery was flat.")
    write("second", "The physician recommended rest and medication.")
    write("third", "Deploys go out on Tuesdays after the smoke tests pass.")


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the static model is asked to encode."""
    texts, encode = [], WordVectors.encode
    monkeypatch.setattr(WordVectors, "encode", lambda it, new: texts.extend(new) or encode(it, new))
    return texts


def test_a_synonym_is_found_only_with_a_model(notes, memory, with_model):
    assert memory.recall("car trouble") == []
    (hit,) = with_model.recall("car trouble")
    assert hit.title == "first"
    assert hit.signals["vector"] > 0


@pytest.mark.parametrize("query", NONSENSE)
def test_nonsense_has_no_hits(notes, with_model, query):
    assert with_model.recall(query) == []


def test_a_text_is_encoded_once(notes, with_model, encoded, vault, write):
    with_model.recall("car")
    assert len(encoded) == 3
    with_model.store.index.cache.discard()
    (vault / "memories/first.md").touch()
    write("fourth", "A vehicle was sold.")
    assert set(titles(with_model.recall("car"))) == {"first", "fourth"}
    assert len(encoded) == 4


def test_vectors_of_deleted_notes_are_dropped(write, with_model, encoded):
    paths = [write(f"note {number}", f"The cache {number}.") for number in range(300)]
    with_model.recall("cache")
    for path in paths:
        path.unlink()
    write("first", "The automobile is red.")
    assert titles(with_model.recall("car")) == ["first"]
    write("note 0", "The cache 0.")
    with_model.recall("cache")
    assert len(encoded) == 302


def test_a_change_of_model_rebuilds_the_vectors(notes, with_model, make_model):
    assert titles(with_model.recall("car")) == ["first"]
    make_model(["automobile", "car physician"])
    (hit,) = with_model.recall("car")
    assert hit.title == "second"
    assert hit.signals["vector"] > 0


def test_damaged_caches_are_rebuilt(notes, with_model):
    before = with_model.recall("car")
    with_model.close()
    for path in with_model.settings.cache_dir.glob("*.db"):
        path.write_bytes(path.read_bytes()[:4096] + b"garbage" * 2000)
    assert with_model.recall("car") == before != []


@pytest.mark.parametrize("damage", ["model.safetensors", "tokenizer.json", "everything"])
def test_a_damaged_folder_leaves_recall_lexical_and_says_so(notes, with_model, cli, damage):
    with_model.recall("car")
    folder = with_model.settings.state_dir.parent / "model"
    if damage == "everything":
        shutil.rmtree(folder)
    else:
        (folder / damage).write_bytes(b"garbage")
    assert with_model.recall("car") == []
    result = cli("recall", "battery", "--json")
    assert [hit["title"] for hit in json.loads(result.stdout)] == ["first"]
    assert result.stderr.count("\n") == 1
    assert "lexical" in result.stderr
    assert str(folder) in embeddings.describe(with_model.settings)


def test_before_init_recall_is_lexical_and_names_the_remedy(notes, cli):
    result = cli("recall", "battery", env={"MEMEM_EMBEDDING_MODEL": ""})
    assert "first" in result.stdout
    assert "memem init" in result.stderr


def test_none_is_no_problem(settings):
    embeddings.fetch(settings)
    assert embeddings.problem(settings) == ""
    assert "lexical" in embeddings.describe(settings)


@pytest.mark.parametrize("name", [Settings.embedding_model, "acme/absent", "not a name!"])
def test_fetching_offline_is_an_error_that_names_the_model(tmp_path, monkeypatch, name):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    with pytest.raises(MememError, match=name):
        embeddings.fetch(Settings.load(embedding_model=name))


def test_the_deep_tier_without_its_model_is_done_without(notes, with_model):
    with Memem.open(deep=True) as memory:
        assert titles(memory.recall("car")) == ["first"]
        assert "deep tier" in embeddings.problem(memory.settings)


def test_describing_loads_nothing_heavy(with_model):
    embeddings.fetch(with_model.settings)
    script = """import sys, memem
from memem.recall import embeddings
print(embeddings.describe(memem.Settings.load()), 'numpy' in sys.modules)"""
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert shown == f"{with_model.settings.embedding_model}. False\n"


@pytest.mark.model
def test_the_second_choice_stands_in_for_the_default(notes, with_minilm):
    with with_minilm() as memory:
        assert embeddings.describe(memory.settings).startswith(embeddings.SECOND_CHOICE)
        assert titles(memory.recall("doctor advice")) == ["second"]
        assert [memory.recall(query) for query in NONSENSE] == [[]] * len(NONSENSE)
    with pytest.raises(MememError, match="acme/absent"):
        with_minilm(embedding_model="acme/absent")


@pytest.mark.model
def test_a_damaged_download_is_reported_and_fetched_again(notes, with_minilm):
    with with_minilm() as memory:
        (table,) = memory.settings.state_dir.glob("models/*/table.npy")
        table.write_bytes(bytes(table.stat().st_size))
        assert memory.recall("doctor advice") == []
        assert "damaged" in embeddings.problem(memory.settings)
        embeddings.fetch(memory.settings)
        assert titles(memory.recall("doctor advice")) == ["second"]


@pytest.mark.model
def test_an_english_model_stays_out_of_chinese_queries(write, with_minilm):
    write("first", "发布前先清空缓存")
    with with_minilm() as memory:
        (hit,) = memory.recall("清空缓存")
    assert "vector" not in hit.signals


@pytest.mark.model
def test_the_deep_tier_finds_what_word_vectors_miss(notes, with_minilm):
    pytest.importorskip("onnxruntime")
    with with_minilm() as static, with_minilm(deep=True) as deep:
        assert static.recall("release schedule") == []
        (hit,) = deep.recall("release schedule")
        assert hit.title == "third"
        assert hit.signals["deep"] > 0
        assert [deep.recall(query) for query in NONSENSE] == [[]] * len(NONSENSE)


@pytest.mark.model
def test_the_cross_encoder_tells_an_answer_from_an_echo(write, with_minilm):
    pytest.importorskip("onnxruntime")
    write("answer", "Berlin has a population of 3.5 million.")
    write("echo", "Many people like live music in Berlin.")
    with with_minilm(deep=True) as memory:
        hits = {hit.title: hit for hit in memory.recall("How many people live in Berlin?")}
    share = {title: hit.signals.get("rerank", 0) / hit.score for title, hit in hits.items()}
    assert share["answer"] > share["echo"] + 0.05

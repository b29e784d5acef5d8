import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from memem import Memem
from memem.recall import embeddings

SYNONYMS = [
    "car automobile vehicle",
    "doctor physician",
    "money prices cents",
    "broken trouble fault",
    "purple",
    "elephant",
    "database",
    "battery",
    "cache",
]


@pytest.fixture
def write(vault):
    """Put a note in the vault as a person would, with these properties."""

    def write(name, body, **properties):
        header = "".join(f"{key}: {value}\n" for key, value in properties.items())
        path = vault / "memories" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\n{header}---\n{body}\n" if header else body, encoding="utf-8")
        return path

    return write


@pytest.fixture
def make_model(tmp_path):
    """A real model2vec folder, in which the words of a group have nearly the same vector."""

    def make(groups=SYNONYMS, name="model"):
        random = np.random.default_rng(1)
        groups = ["[UNK]", *groups, *(a + b + "q" for a in "abcdefgh" for b in "abcdefgh")]
        vectors = {}
        for group in groups:
            centre = random.normal(size=256)
            vectors |= {word: centre + random.normal(size=256) / 4 for word in group.split()}
        vocabulary = {word: number for number, word in enumerate(vectors)}
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.Lowercase()
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        table = np.array(list(vectors.values()), np.float32)
        StaticModel(table, tokenizer, normalize=True).save_pretrained(tmp_path / name)
        return tmp_path / name

    return make


@pytest.fixture
def with_model(make_model, monkeypatch):
    monkeypatch.setenv("MEMEM_EMBEDDING_MODEL", str(make_model()))
    with Memem.open() as memory:
        yield memory


@pytest.fixture
def with_minilm(hub_cache, monkeypatch):
    """Opens the vault after fetching the default model's stand-in, and the deep tier if asked."""
    monkeypatch.setenv("HF_HUB_CACHE", str(hub_cache))
    monkeypatch.delenv("MEMEM_EMBEDDING_MODEL")

    def fetched(**overrides):
        memory = Memem.open(**overrides)
        embeddings.fetch(memory.settings)
        return memory

    return fetched

"""From a published model to one on the shelf. This is slow to import, and seldom needed."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memem.errors import MememError
from memem.recall import shelf
from memem.recall.shelf import Shelved
from memem.settings import Settings
from memem.text.plain import shorten

_STATIC_FILES = ["*.json", "model.safetensors", "0_StaticEmbedding/*"]
_DEEP_FILES = {"tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model_quantized.onnx"}


def download_static(settings: Settings, name: str) -> Shelved:
    return prepare_static(settings, name, _download(settings, name, _STATIC_FILES))


def download_deep(settings: Settings, name: str) -> Shelved:
    folder = _download(settings, name, list(_DEEP_FILES.values()))
    contents = {ours: (folder / theirs).read_bytes() for ours, theirs in _DEEP_FILES.items()}
    return shelf.put(settings, name, contents)


def prepare_static(settings: Settings, name: str, folder: Path, **facts: object) -> Shelved:
    """Store a model2vec or sentence-transformers model as a table of bytes and a weight a row."""
    try:
        tokenizer, vectors = _word_vectors(folder)
    except Exception as error:  # tokenizers and safetensors raise nothing more specific
        raise MememError(
            f"Cannot read the embedding model {name} ({shorten(str(error), 120)}); set "
            "`embedding_model` to a model2vec or sentence-transformers model."
        ) from None
    weights = np.abs(vectors).max(axis=1) / 127
    table = np.rint(vectors / np.maximum(weights, 1e-12)[:, None]).astype(np.int8)
    contents = {
        "tokenizer.json": tokenizer.encode(),
        "table.npy": _saved(table),
        "weights.npy": _saved(weights),
    }
    return shelf.put(settings, name, contents, **facts)


def _word_vectors(folder: Path) -> tuple[str, NDArray[np.float32]]:
    from model2vec import StaticModel
    from safetensors import safe_open
    from tokenizers import Tokenizer

    table = None
    if (folder / "model.safetensors").exists():
        with safe_open(folder / "model.safetensors", framework="numpy") as tensors:
            names = [name for name in tensors.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
            table = tensors.get_tensor(names[0]) if names else None
    if table is None:
        model = StaticModel.from_pretrained(folder, force_download=False)
    else:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        model = StaticModel(vectors=table[: tokenizer.get_vocab_size()], tokenizer=tokenizer)
    vectors = np.array(model.embedding, dtype=np.float32)
    if model.token_mapping is not None:
        vectors = vectors[model.token_mapping]
    if model.weights is not None:
        vectors *= model.weights[:, None]
    return model.tokenizer.to_str(), vectors


def _download(settings: Settings, name: str, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    offline = settings.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on")
    try:
        return Path(
            snapshot_download(
                name,
                allow_patterns=patterns,
                cache_dir=settings.environ.get("HF_HUB_CACHE"),
                local_files_only=offline,
            )
        )
    except Exception as error:  # the hub's errors, and those of its HTTP client
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else "the hub cannot be reached"
        cause = (
            "that is not a model's name" if type(error).__name__ == "HFValidationError" else cause
        )
        raise MememError(
            f"Cannot fetch the model {name}: {cause}. Run `memem init` again when online, or set "
            "`embedding_model` to another name, a folder or `none`."
        ) from None


def _saved(array: NDArray[np.generic]) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()

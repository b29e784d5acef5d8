"""Which models recall uses: fetching them, finding them, and saying why one is not in use."""

from importlib.util import find_spec
from pathlib import Path

from memem.errors import MememError
from memem.recall import shelf
from memem.recall.shelf import Shelved
from memem.settings import Settings

SECOND_CHOICE = "sentence-transformers/all-MiniLM-L6-v2"
DEEP_MODEL = "Xenova/all-MiniLM-L6-v2"

_INSTALL_DEEP = "The deep tier needs ONNX Runtime; install `memem[deep]`, or unset MEMEM_DEEP."


def fetch(settings: Settings) -> None:
    """Make the models that the settings name ready for use. Nothing else downloads."""
    from memem.recall import preparing

    if folder := _named_folder(settings):
        _from_folder(settings, folder, thorough=True)
    else:
        failures = []
        for name in _hub_names(settings):
            try:
                if not shelf.find(settings, name, thorough=True):
                    preparing.download_static(settings, name)
                break
            except MememError as error:
                failures.append(error)
        else:
            if failures:
                raise failures[0]
    if settings.deep:
        if not find_spec("onnxruntime"):
            raise MememError(_INSTALL_DEEP)
        if not shelf.find(settings, DEEP_MODEL, thorough=True):
            preparing.download_deep(settings, DEEP_MODEL)


def describe(settings: Settings) -> str:
    """One line: the models in use, or why recall is lexical and how to change that."""
    try:
        static = static_model(settings)
    except MememError as error:
        line = f"None, so recall is lexical. {error}"
    else:
        if not static:
            line = "None, so recall is lexical; set `embedding_model` to match by meaning too."
        elif static.name == SECOND_CHOICE != settings.embedding_model:
            line = f"{static.name}, since {settings.embedding_model} could not be fetched."
        else:
            line = f"{static.name}."
    try:
        deep = deep_model(settings)
    except MememError as error:
        return f"{line} {error}"
    return f"{line} Deep tier: {deep.name}." if deep else line


def problem(settings: Settings) -> str:
    """Why a model that the settings ask for is not in use, with the remedy; else nothing."""
    try:
        static_model(settings)
    except MememError as error:
        return f"Recall is lexical. {error}"
    try:
        deep_model(settings)
    except MememError as error:
        return str(error)
    return ""


def static_model(settings: Settings) -> Shelved | None:
    """The model of word vectors, or None for `none`. Raises when it is missing or damaged."""
    if folder := _named_folder(settings):
        return _from_folder(settings, folder)
    names = _hub_names(settings)
    for name in names:
        if found := shelf.find(settings, name):
            return found
    if names:
        raise _not_ready(settings, "The embedding model", names)
    return None


def deep_model(settings: Settings) -> Shelved | None:
    """The sentence encoder, or None when the deep tier is off. Raises when it cannot be used."""
    if not settings.deep:
        return None
    if not find_spec("onnxruntime"):
        raise MememError(_INSTALL_DEEP)
    if found := shelf.find(settings, DEEP_MODEL):
        return found
    raise _not_ready(settings, "The deep tier's model", [DEEP_MODEL])


def _not_ready(settings: Settings, role: str, names: list[str]) -> MememError:
    for name in names:
        if shelf.folder_of(settings, name).exists():
            return MememError(f"{role} {name} is damaged; `memem init` fetches it again.")
    return MememError(f"{role} {names[0]} has not been fetched; run `memem init`.")


def _hub_names(settings: Settings) -> list[str]:
    """In order of preference. A model that the user chose has no stand-in."""
    name = settings.embedding_model
    if name.lower() in ("", "none"):
        return []
    return [name, SECOND_CHOICE] if name == Settings.embedding_model else [name]


def _named_folder(settings: Settings) -> Path | None:
    name = settings.embedding_model
    if name.startswith(("~/", "~\\")):
        return settings.home / name[2:]
    is_path = Path(name).is_absolute() or name.startswith(".") or name.count("/") > 1
    if is_path or (_hub_names(settings) and Path(name).is_dir()):
        return Path(name).resolve()
    return None


def _from_folder(settings: Settings, folder: Path, *, thorough: bool = False) -> Shelved:
    """A folder needs no `init`: it is prepared on first use, and again when it has changed."""
    if not folder.is_dir():
        raise MememError(f"The model folder {folder} is missing; correct `embedding_model`.")
    parts = sorted([*folder.glob("*.*"), *folder.glob("0_*/*.*")])
    source = [shelf.stamp(part) for part in parts if part.is_file()]
    found = shelf.find(settings, str(folder), thorough=thorough)
    if found and found.manifest.get("source") == source:
        return found
    from memem.recall import preparing

    return preparing.prepare_static(settings, str(folder), folder, source=source)

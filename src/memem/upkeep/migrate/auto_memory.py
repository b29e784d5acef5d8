"""Claude Code's auto memory: `projects/<slug>/memory/`, one fact a file, listed in MEMORY.md."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from memem.errors import MememError
from memem.notes.naming import title_from
from memem.projects.registry import Project
from memem.transcripts import jsonl, places
from memem.transcripts.fields import first
from memem.upkeep.migrate import outline, rules
from memem.upkeep.migrate.run import Found, Run, modified
from memem.vault.document import body_start, parse_document

_INDEX = "MEMORY.md"
_ENTRY = re.compile(r"(?m)^[-*] +\[([^\]\n]*)\]\(([^)\n]+\.md)\)[ \t:—–-]*(.*)\n?")
_TYPES = {"user": "preference", "feedback": "convention"}


def read(run: Run, path: Path | None) -> Iterator[Found]:
    projects = places.folder(run.store.settings, "CLAUDE_CONFIG_DIR", ".claude") / "projects"
    folders = _folders(path or projects, projects)
    if not folders:
        raise MememError(f"There is no auto memory in {path or projects}; name its folder.")
    for folder in folders:
        if sources := list(run.files(folder, ".md")):
            yield from _notes(run, folder, sources, _project(run, folder))


def _folders(path: Path, projects: Path) -> list[Path]:
    """From a memory folder or its index, a folder of Claude Code's above it, or the repository."""
    if path.is_file():
        return [path.parent]
    if path.name == "memory" or (path / _INDEX).exists():
        return [path]
    for pattern in ("memory", "*/memory", "projects/*/memory"):
        if found := sorted(filter(Path.is_dir, path.glob(pattern))):
            return found
    if (own := projects / _slug(path.resolve()) / "memory").is_dir():
        return [own]
    return [path] if not (path / ".git").exists() and any(path.glob("*.md")) else []


def _notes(run: Run, folder: Path, sources: list[Path], project: Project) -> Iterator[Found]:
    index = run.read_markdown(folder / _INDEX) or "" if folder / _INDEX in sources else ""
    listed = {folder / unquote(entry[2]): entry for entry in _ENTRY.finditer(index)}
    for source in sources:
        if source.name == _INDEX or not (text := run.read_markdown(source) or "").strip():
            continue
        document, entry = parse_document(text), listed.get(source)
        # `type` is nested under `metadata`, and was once at the top.
        kind = outline.stated(text[: body_start(text)], "type").split("#")[0].strip("\"' ")
        description, name = document.text("description"), document.text("name")
        heading = re.match(r"# +(.+)", document.body)
        title = entry[1] if entry and not entry[1].endswith(".md") else ""
        title = title or (heading[1] if heading else name if " " in name else description)
        body = document.body.strip()
        summary = description or (entry[3] if entry else "")
        if summary.rstrip(".").casefold() not in f"{title}\n{body}".casefold():
            body = f"{summary}\n\n{body}"
        yield Found(
            title=title or title_from(body) or source.stem,
            body=body or title,
            type=_TYPES.get(kind, "fact"),
            project=project,
            source=source,
            key=source.stem,
            aliases=(name,),
            created=modified(source),
        )
    # What is written in the index itself, as older versions did, and hints whose file is gone.
    rest = _ENTRY.sub(
        lambda e: "" if folder / unquote(e[2]) in sources else f"- {e[1]}: {e[3]}\n", index
    )
    yield from rules.notes_in(rest, folder / _INDEX, project, {})


def _project(run: Run, folder: Path) -> Project:
    """A slug does not say which folder it stands for, so the candidates are tried against it."""
    slug = folder.parent.name
    if run.project is not None or not re.match(r"-|[A-Za-z]--", slug):
        return run.project_of(folder)
    for candidate in _candidates(run, folder.parent):
        if _slug(candidate)[:200] == slug[:200]:
            return run.project_of(candidate, is_its_own=True)
    project = run.project_named(slug.strip("-") or "unknown")
    run.report.problems.append(
        f"Cannot tell whose memory {folder} is, so its project is {project.name}; "
        "give --project, or use `memem project merge`."
    )
    return project


def _candidates(run: Run, transcripts: Path) -> Iterator[Path]:
    for transcript in sorted(transcripts.glob("*.jsonl")):
        with suppress(MememError):
            opening = islice(jsonl.records(transcript), 50)
            if cwd := next(filter(None, (first(record, "cwd") for record in opening)), ""):
                yield from (Path(cwd), *Path(cwd).parents)
    yield from (run.store.cwd, *run.store.cwd.parents)
    found = list(islice(_spelt_out(Path(transcripts.anchor), transcripts.name), 2))
    yield from found if len(found) == 1 else ()


def _spelt_out(folder: Path, slug: str) -> Iterator[Path]:
    """The folders on this machine that have this slug."""
    if _slug(folder) == slug:
        yield folder
        return
    with suppress(OSError):
        for child in folder.iterdir():
            if f"{slug}-".startswith(f"{_slug(child)}-") and child.is_dir():
                yield from _spelt_out(child, slug)


def _slug(folder: Path) -> str:
    """Each UTF-16 unit that is not an ASCII letter or digit becomes a dash."""
    return re.sub(r"[^A-Za-z0-9]", lambda c: "-" * (1 + (c[0] > "\uffff")), str(folder))

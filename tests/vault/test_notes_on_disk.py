"""Any Markdown under `memories/` is a memory, and reading one never changes it."""

import json
import os
import shutil
import sqlite3

import pytest

from memem import Memem, MememError
from support.repos import snapshot

CLEAN = "---\ntitle: Kiln\nmemory_type: decision\ntags:\n  - café\n---\n\nFire the kiln twice.\n"


def put(vault, name, content):
    path = vault / "memories" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def titles(hits):
    return [hit.title for hit in hits]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "  \n").encode(),
        CLEAN.rstrip().encode(),
        f"\n\n{CLEAN}".encode(),
        CLEAN.replace("tags:\n  - café", "tags: café").encode(),
        CLEAN.replace("decision", "Decision").encode(),
    ],
    ids="bom utf16 crlf cr spaces no-newline blank-start one-tag capital".split(),  # noqa: SIM905
)
def test_a_note_reads_the_same_however_it_was_saved(vault, memory, saved):
    path = put(vault, "deep/er/a.md", saved)
    [note] = memory.recall("kiln")
    assert (note.title, note.type, note.tags) == ("Kiln", "decision", ("café",))
    assert note.body == "Fire the kiln twice."
    assert path.read_bytes() == saved


def test_plain_markdown_is_a_protected_global_fact(vault, memory):
    put(vault, "发布流程.md", "发布前先清空Redis缓存")
    for query in ("缓存", "清空", "redis"):
        [note] = memory.recall(query)
        assert (note.title, note.project, note.type) == ("发布流程", "general", "fact")
        assert note.protected


def test_broken_yaml_is_searchable_reported_and_untouched(vault, cli):
    put(vault, "kiln.md", "---\ntitle: Kiln: phase: two\nowner: ops # keep\n---\nGlaze body")
    before = snapshot(vault)
    assert json.loads(cli("recall", "glaze", "--json").stdout)[0]["title"] == "Kiln: phase: two"
    assert "kiln.md: its frontmatter is not valid YAML at line 2" in cli("list").stderr
    assert snapshot(vault) == before


def test_a_stub_header_does_not_hide_the_real_one(vault, memory):
    put(vault, "a.md", f"---\nsynced: true\n---\n{CLEAN}")
    assert memory.notes()[0].type == "decision"


def test_prose_between_rules_is_not_frontmatter(vault, memory):
    put(vault, "a.md", "---\nAn opening about walruses.\n---\nMore.")
    assert "walruses" in memory.recall("walrus")[0].body


def test_yaml_lookalikes_stay_text(vault, memory):
    put(
        vault,
        "a.md",
        "---\nid: 00123456\ntitle: no\ntags: [1.10, 12:30]\ncreated: 2026-02-31\n---\nx",
    )
    [note] = memory.notes()
    assert (note.id, note.title, note.tags) == ("00123456", "no", ("1.10", "12:30"))


def test_capitalised_keys_and_slashed_dates_are_read(vault, memory):
    put(vault, "a.md", "---\nProject: shop\nPinned: true\nCreated: 2026/03/02\n---\nStew")
    [note] = memory.notes()
    assert (note.project, note.pinned, note.date) == ("shop", True, "2026-03-02")


def test_unknown_values_read_as_an_active_fact(vault, memory):
    put(vault, "a.md", "---\nmemory_type: recipe\nstatus: simmering\nimportance: high\n---\nStew")
    [note] = memory.notes()
    assert (note.type, note.active, note.importance) == ("fact", True, 3)


def test_sync_conflict_copies_count_once(vault, memory, cli):
    saved = memory.save("The ledger uses UTC.")
    shutil.copy(saved.path, saved.path.with_stem(f"{saved.path.stem} (conflicted copy)"))
    assert [note.path for note in memory.notes()] == [saved.path]
    assert "conflicted copy" in cli("list").stderr
    saved.path.unlink()
    assert len(memory.notes()) == 1


def test_edits_in_obsidian_show_in_the_very_next_recall(vault, memory):
    saved = memory.save("The ledger uses UTC.")
    assert not memory.get(saved.id).protected

    status = saved.path.stat()
    saved.path.write_text(saved.path.read_text().replace("uses UTC.", "uses CET."))
    os.utime(saved.path, ns=(status.st_atime_ns, status.st_mtime_ns))
    [edited] = memory.recall("CET")
    assert edited.protected

    (vault / "memories" / "money").mkdir()
    moved = saved.path.rename(vault / "memories" / "money" / "Clock of the books.md")
    [renamed] = memory.recall("ledger")
    assert (renamed.id, renamed.title, renamed.path) == (saved.id, "Clock of the books", moved)

    moved.unlink()
    assert memory.recall("ledger") == []


def test_a_pinned_note_is_not_retired_by_a_correction(memory):
    old = memory.save("Queue depth is 8.")
    old.path.write_text(old.path.read_text().replace("---\n", "---\npinned: true\n", 1))
    before = old.path.read_bytes()
    assert memory.save("Queue depth is now 32.").outcome == "review"
    assert old.path.read_bytes() == before
    assert titles(memory.recall("queue depth")) == ["Queue depth is 8"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_update_changes_only_its_own_keys(memory, newline):
    old = memory.save("Queue depth is 8.")
    own = "# my comment\nowner:   'ops'  # keep\nnested: {a: [1, 2]}\n"
    text = old.path.read_text().replace("---\n", f"---\n{own}", 1).replace("\n", newline)
    renamed = old.path.with_stem("My name for it")
    old.path.unlink()
    renamed.write_bytes(text.encode("utf-8-sig"))

    memory.save("Queue depth is now 32.")

    lines = renamed.read_bytes().splitlines(keepends=True)
    added = (b"invalid_at:", b"replaced_by:", b"successor:")
    assert b"".join(line for line in lines if not line.startswith(added)) == text.encode(
        "utf-8-sig"
    )
    assert not memory.get(old.id).active


@pytest.mark.parametrize("damage", ["delete", "garbage", "truncate", "old"])
def test_the_cache_rebuilds_itself(settings, damage):
    with Memem.open() as memory:
        memory.save("The ledger uses UTC.")
    for cache in settings.cache_dir.glob("*.db"):
        if damage == "delete":
            cache.unlink()
        elif damage == "old":
            sqlite3.connect(cache).execute("PRAGMA user_version = 999").connection.close()
        else:
            cache.write_bytes(b"junk" * 999 if damage == "garbage" else cache.read_bytes()[:5000])
    with Memem.open() as memory:
        assert titles(memory.recall("ledger")) == ["The ledger uses UTC"]


def test_reading_before_init_creates_no_vault(vault, cli):
    for command in (["list"], ["recall", "x"], ["search", "x"], ["log"], ["project", "list"]):
        assert json.loads(cli(*command, "--json").stdout) == []
    assert not vault.parent.exists()


def test_a_vault_that_has_gone_is_not_taken_for_an_empty_one(vault, memory):
    memory.save("The ledger uses UTC.")
    vault.parent.rename(vault.parent.with_name("unmounted"))
    with pytest.raises(MememError, match="mount its drive"):
        memory.save("Another.")
    assert not vault.parent.exists()


@pytest.mark.parametrize(
    "text",
    [
        "Deploys use the key ~/.ssh/deploy_ed25519 and read process.env.TOKEN_NAME.",
        "---\npinned: true\n---\nA body that looks like frontmatter.",
        "[bold red]Not markup[/] and [[not a link]]",
        "## Evidence\n\nMy own heading.",
    ],
)
def test_saved_text_comes_back_as_it_was(memory, cli, text):
    note = memory.get(memory.save(text).id)
    assert (note.body, note.pinned) == (text, False)
    assert text in cli("show", note.short_id).stdout


@pytest.mark.parametrize("name", ["../../escape", "/etc/passwd", "a\\b:c", "..", "CON", "长" * 300])
def test_titles_and_projects_stay_inside_the_vault(vault, memory, name):
    saved = memory.save("Some text.", title=name, project=name)
    assert saved.path.parent == vault / "memories"
    assert {path.parent.name for path in vault.parent.parent.rglob("*.md")} <= {
        "memories",
        "projects",
    }

import re

from support.repos import snapshot


def test_demo_shows_the_loop_and_touches_nothing_of_the_users(tmp_path, settings, cli):
    settings.state_path("config.toml").write_text("not even TOML")
    (tmp_path / "scratch").mkdir()
    before = snapshot(tmp_path)
    shown = cli("demo", env={"TMPDIR": str(tmp_path / "scratch")}).stdout
    _, typed, notes, briefing, sliced = re.split(r"(?m)^\d\. ", shown)
    assert "no, we use just here" in typed
    assert all(kind in notes for kind in ("decision", "convention", "fact"))
    rules, background = briefing.split("## Last session")
    assert "## Standing rules" in rules
    assert "We use just here" in rules
    assert "Next: Send an alert" in background
    assert "nice evening" not in background
    assert re.search(r"Assistant: .*`line_total`", sliced)
    assert "line_total" not in briefing
    assert len(shown.splitlines()) <= 65
    assert "not-a-real-pw" not in shown
    assert snapshot(tmp_path) == before

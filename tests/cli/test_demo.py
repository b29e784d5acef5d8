from support.repos import snapshot


def test_demo_shows_the_loop_and_touches_nothing_of_the_users(tmp_path, settings, cli):
    settings.state_path("config.toml").write_text("not even TOML")
    (tmp_path / "scratch").mkdir()
    before = snapshot(tmp_path)
    shown = cli("demo", env={"TMPDIR": str(tmp_path / "scratch")}).stdout
    notes, recall, context = shown.split("\n\n", 2)
    assert all(kind in notes for kind in ("decision", "bugfix", "convention", "problem"))
    assert "Postgres" in recall
    assert "integer cents" in context
    assert "not-a-real-pw" not in shown
    assert snapshot(tmp_path) == before

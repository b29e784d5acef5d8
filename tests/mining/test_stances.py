"""Loose statements need the scorer's word, and plain ones do not."""

import pytest

from memem.mining.rules import ledger, stances
from support.dialogue import lessons

LOOSE = "The status badge should sit in the footer of every invoice page."


def score_all(monkeypatch, score):
    for module in (stances, ledger):
        monkeypatch.setattr(module, "salience", lambda *_: score)


@pytest.mark.parametrize(("score", "types"), [(5, ["decision"]), (-5, [])])
def test_a_loose_wish_is_kept_if_it_scores_well(monkeypatch, score, types):
    score_all(monkeypatch, score)
    assert [note.type for note in lessons(("user", LOOSE))] == types


def test_plain_statements_are_kept_whatever_their_score(monkeypatch):
    score_all(monkeypatch, -99)
    found = lessons(
        ("user", "Remember that staging is on port 5433. Never force-push."),
        ("assistant", "The root cause is that the lock leaks. The fix is to close the pool first."),
        ("edit", "pool.py"),
        ("assistant", "Done."),
    )
    assert [note.type for note in found] == ["fact", "procedural", "bugfix"]

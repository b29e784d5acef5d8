from datetime import UTC, datetime, timedelta

import pytest

from support.claude import Transcript
from support.in_a_shop import memory as memory
from support.in_a_shop import shop as shop


@pytest.fixture
def talk(shop, memory):
    """Mine a session of alternating turns, the user's first, a day after the one before."""
    days = iter(range(1000))

    def talk(*turns, cwd=shop):
        start = datetime(2025, 3, 1, 12, tzinfo=UTC) + timedelta(days=next(days))
        transcript = Transcript(cwd, start=start)
        for place, text in enumerate(turns):
            (transcript.assistant if place % 2 else transcript.user)(text)
        memory.mine(transcript.path)
        return transcript

    return talk

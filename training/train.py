"""Writes the passage scorer, and the word rates of developers' talk, into the package.

python training/train.py DATA/conversations

It needs the `training` dependency group. Raise `VERSION` in `index/schema.py` afterwards, since the
cache holds scores.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt
from pathlib import Path

from conversations import Conversation, Label, read_conversations
from memem.index.passages import learned
from memem.index.passages.cutting import Cut
from memem.index.passages.exchanges import linked
from memem.index.passages.keys import RAREST, STEPS_A_LOG, keys_of
from memem.index.passages.scoring import STEPS_A_UNIT, Features, features

# What fewer projects share describes them, and not conversations at large.
FEWEST_PROJECTS = 3
KEY_LESSON_WEIGHT = 4
REGULARISATION = 0.4


def train(conversations: Sequence[Conversation], folder: Path) -> None:
    (folder / learned.SCORER).write_bytes(learned.pack(scorer(conversations)))
    (folder / learned.DEVELOPERS).write_bytes(pack_rates(developer_rates(conversations)))


def scorer(conversations: Sequence[Conversation]) -> dict[str, int]:
    """A word has one weight for both speakers and one for each; their sum is what is stored."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    rows, grades, projects = [], [], defaultdict(set)
    for conversation in conversations:
        for cut, found in _examples(conversation):
            rows.append(found | {f"*{n[1:]}": v for n, v in found.items() if n[1] == " "})
            grades.append(_grade(cut, conversation.labels))
            for name in rows[-1]:
                projects[name].add(conversation.project)
    rows = [{n: v for n, v in row.items() if len(projects[n]) >= FEWEST_PROJECTS} for row in rows]
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform(rows)
    model = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=1000).fit(
        matrix, [grade > 0 for grade in grades], sample_weight=[max(1, g) for g in grades]
    )
    weights: Counter[str] = Counter()
    for name, value in zip(vectoriser.feature_names_, model.coef_[0], strict=True):
        for speaker in "ua" if name[0] == "*" else name[0]:
            weights[speaker + name[1:]] += value
    steps = {name: round(value * STEPS_A_UNIT) for name, value in weights.items()}
    by_size = sorted(steps.items(), key=lambda item: (abs(item[1]), item[0]))
    return {name: 128 + max(-128, min(127, value)) for name, value in by_size if value}


def developer_rates(conversations: Sequence[Conversation]) -> dict[str, float]:
    """A project counts by the root of its size, so that no large one sets the rates."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for conversation in conversations:
        for exchange in linked(conversation.messages):
            for cut in exchange.cuts:
                counts[conversation.project].update(keys_of(cut.text))
    whole = sum(sqrt(keys.total()) for keys in counts.values())
    rates: dict[str, float] = defaultdict(float)
    for keys in counts.values():
        scale = sqrt(keys.total()) * whole
        for key, count in keys.items():
            rates[key] += count / scale
    spread = Counter(key for keys in counts.values() for key in keys)
    return {key: rate for key, rate in rates.items() if spread[key] > 1}


def pack_rates(rates: Mapping[str, float]) -> bytes:
    rising = sorted(rates.items(), key=lambda item: (item[1], item[0]))
    return learned.pack({k: round(-log(rate) * STEPS_A_LOG) for k, rate in rising if rate > RAREST})


def _examples(conversation: Conversation) -> Iterator[tuple[Cut, Features]]:
    for exchange in linked(conversation.messages):
        for turn in exchange.turns():
            yield from zip(turn.cuts, features(turn), strict=True)


def _grade(cut: Cut, labels: Sequence[Label]) -> int:
    """0 unless the passage holds a good part of a label's quote."""
    grade = 0
    for label in labels:
        if str(label["turn"]) == cut.message.id:
            start, size = cut.message.text.find(label["quote"]), len(label["quote"])
            shared = min(start + size, cut.sentences[-1].end) - max(start, cut.sentences[0].start)
            if start >= 0 and shared > 0.3 * size:
                grade = max(grade, KEY_LESSON_WEIGHT if label["grade"] == "key" else 1)
    return grade


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path)
    train(read_conversations(parser.parse_args().conversations), learned.FOLDER)

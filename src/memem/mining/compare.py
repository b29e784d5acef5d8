"""How a new statement relates to one that is already known."""

import re
from enum import Enum
from typing import Protocol

from memem.text.terms import content_terms, terms


class Statement(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def body(self) -> str: ...
    @property
    def type(self) -> str: ...


class Relation(Enum):
    UNRELATED = "unrelated"
    SAME = "same"
    CORRECTS = "corrects"


def compare(new: Statement, old: Statement) -> Relation:
    if terms(new.body) == terms(old.body):
        return Relation.SAME
    if re.search(r"\bnow\b|改成", new.body) and conflicts(new, old):
        return Relation.CORRECTS
    return Relation.UNRELATED


def conflicts(a: Statement, b: Statement) -> bool:
    first, second = ([t for t in content_terms(s.body) if t != "now"] for s in (a, b))
    return len(first) > 2 and first != second and first[: len(second) - 1] == second[:-1]


def closes(new: Statement, problem: Statement) -> bool:
    wanted = set(content_terms(problem.title))
    shared = wanted & set(content_terms(new.body))
    return new.type == "bugfix" and problem.type == "problem" and len(shared) > 0.7 * len(wanted)

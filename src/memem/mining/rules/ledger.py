"""Weighs each exchange's findings against one another and against those that came before."""

from memem.mining.compare import Relation, compare
from memem.mining.rules import anchors
from memem.mining.rules.choices import choices
from memem.mining.rules.corrections import correction
from memem.mining.rules.cues import Cue
from memem.mining.rules.diagnoses import diagnoses
from memem.mining.rules.exchange import Exchange
from memem.mining.rules.finding import Finding
from memem.mining.rules.outcomes import outcomes
from memem.mining.rules.problems import problems, report_of_fix, shares_subject
from memem.mining.rules.stated import stated
from memem.mining.rules.wording import overlap, topic

LOOK_BACK = 200
"""How many messages back a statement can be corrected, retracted or solved."""
_MOST_RECENT = 30


class Ledger:
    """The findings that stand so far. Those before `start` are notes already."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.findings: list[Finding] = []

    def read(self, exchange: Exchange) -> None:
        opening = exchange.prompt.position if exchange.prompt else 0
        recent = [
            f for f in self.findings[-_MOST_RECENT:] if f.turn.position >= opening - LOOK_BACK
        ]
        new = _distinct(_from_user(exchange, recent) + _from_assistant(exchange))
        new = [f for f in new if f.by_user or not any(_echoes(f, old) for old in recent)]
        for finding in new:
            self._revise(finding, exchange, recent)
        for problem in (f for f in recent if f.type == "problem"):
            self._solve(problem, exchange, new)
        for finding in new:
            finding.paths = anchors.paths(finding, exchange)
            if finding.type == "bugfix":
                finding.errors = anchors.errors(finding, exchange)
        self.findings += new

    def _revise(self, new: Finding, exchange: Exchange, recent: list[Finding]) -> None:
        for old in reversed(recent):
            if old in self.findings[-_MOST_RECENT:] and _overturns(new, old, exchange):
                new.replaces = self._withdraw(old) or old.replaces
                new.solves = new.solves or old.solves
                return
            if new.by_user and not new.replaces and compare(new, old) is Relation.CORRECTS:
                new.replaces = old.quote
                return

    def _solve(self, problem: Finding, exchange: Exchange, new: list[Finding]) -> None:
        fixes = (f for f in new if f.type == "bugfix" and (exchange.edits or f.by_user))
        fix = next((f for f in fixes if shares_subject(f.body, problem)), None)
        if not fix and (report := report_of_fix(exchange, problem)):
            fix = next((f for f in new if f.type == "bugfix"), report)
            new += [report] if fix is report else []
        if fix:
            fix.solves = self._withdraw(problem)

    def _withdraw(self, finding: Finding) -> str:
        """Drops it, and gives its quote if it is a note that somebody must retire."""
        self.findings.remove(finding)
        return finding.quote if finding.turn.position < self.start else ""


def _from_user(exchange: Exchange, recent: list[Finding]) -> list[Finding]:
    if not exchange.prompt:
        return []
    corrected = correction(exchange, recent)
    found = [corrected] if corrected else []
    for finding in (*stated(exchange.prompt), *problems(exchange), *choices(exchange)):
        if not any(finding.quote in other.quote or other.quote in finding.quote for other in found):
            found.append(finding)
    return found


def _from_assistant(exchange: Exchange) -> list[Finding]:
    standing: list[Finding] = []
    for finding in diagnoses(exchange):
        standing = [
            old for old in standing[-_MOST_RECENT:] if not _abandons(finding, old, exchange)
        ]
        standing.append(finding)
    asked = " ".join(sentence.text for sentence in exchange.asked[:20])
    return [
        finding
        for finding in (*standing, *outcomes(exchange))
        if not _withdrawn_later(finding, exchange)
        and (exchange.edits or len(finding.topic - topic(asked)) > 2)
    ]


def _abandons(new: Finding, old: Finding, exchange: Exchange) -> bool:
    """Whether the assistant moved on from one explanation to another within an exchange."""
    if new.retracts and old.type == "bugfix":
        return new.turn.position - old.turn.position <= 8 or overlap(new.body, old.body) >= 0.3
    if new.turn is old.turn:
        return False
    between = range(old.turn.position, new.turn.position)
    tried = any(edit.position in between for edit in exchange.edits)
    failed = any(error.position in between for error in exchange.errors)
    shared = overlap(new.body, old.body)
    if not tried:
        same_hunt = new.type == old.type == "bugfix" and len(between) <= 8
        return shared >= 0.5 or (same_hunt and new.turn is not exchange.closing)
    return failed and shared >= 0.4 and len(between) <= 12


def _withdrawn_later(finding: Finding, exchange: Exchange) -> bool:
    """Whether the assistant took it back without offering another cause."""
    later = [reply for reply in exchange.replies if reply.position > finding.turn.position][:2]
    return finding.type == "bugfix" and any(
        sentence.has(Cue.RETRACTION, Cue.DOUBT)
        for reply in later
        for sentence in reply.sentences[:2]
    )


def _distinct(found: list[Finding]) -> list[Finding]:
    """One finding for each lesson. Everything that the user stated stays."""
    kept: list[Finding] = []
    for finding in sorted(found, key=lambda f: (-f.score, -f.turn.position)):
        if finding.by_user or not any(
            overlap(finding.title, other.body) >= 0.6 or overlap(finding.body, other.body) >= 0.5
            for other in kept
        ):
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.turn.position)


def _echoes(new: Finding, old: Finding) -> bool:
    if new.retracts or old.type == "problem":
        return False
    restates = old.by_user and new.type != "bugfix" and overlap(new.title, old.body) >= 0.75
    return restates or len(new.topic - old.topic) <= 1


def _overturns(new: Finding, old: Finding, exchange: Exchange) -> bool:
    """Whether a new diagnosis shows that one from an earlier exchange was wrong."""
    if old.type != "bugfix" or new.type != "bugfix":
        return False
    previous = exchange.previous
    just_before = previous is not None and old.turn in (previous.prompt, *previous.replies)
    doubted = any(s.has(Cue.DOUBT, Cue.UNSOLVED, Cue.RETRACTION) for s in exchange.asked[:3])
    shared = overlap(new.body, old.body)
    if new.retracts:
        return just_before or shared >= 0.3
    return just_before and (doubted or shared >= 0.5)

"""Weighs each exchange's findings against one another and against those that came before."""

from collections.abc import Sequence

from memem.mining.compare import Relation, compare
from memem.mining.rules import anchors
from memem.mining.rules.choices import choices
from memem.mining.rules.corrections import correction
from memem.mining.rules.cues import Cue
from memem.mining.rules.diagnoses import diagnoses
from memem.mining.rules.exchange import Exchange, after, any_between, exchanges
from memem.mining.rules.finding import Finding
from memem.mining.rules.outcomes import outcomes
from memem.mining.rules.problems import problems, reopened, report_of_fix, shares_subject
from memem.mining.rules.stated import stated
from memem.mining.rules.steering import steered
from memem.mining.rules.wording import overlap, topic, with_error
from memem.transcripts.model import Message

LOOK_BACK = 200
"""How many messages back a statement can be corrected, retracted or solved."""
_MOST_RECENT = 30


def standing(messages: Sequence[Message], first: int, start: int = 0) -> list[Finding]:
    """The findings from `first` on that hold at the end. Those before `start` are notes already."""
    ledger = _Ledger(start)
    for exchange in exchanges(messages, first):
        ledger.read(exchange)
    return ledger.findings


class _Ledger:
    def __init__(self, start: int) -> None:
        self.start = start
        self.findings: list[Finding] = []

    def read(self, exchange: Exchange) -> None:
        opening = exchange.prompt.position if exchange.prompt else 0
        recent = [
            f for f in self.findings[-_MOST_RECENT:] if f.turn.position >= opening - LOOK_BACK
        ]
        new = _from_user(exchange, recent)
        new = _distinct(new, [*_from_assistant(exchange), *([] if new else steered(exchange))])
        new = [f for f in new if f.by_user or not any(_echoes(f, old) for old in recent)]
        for finding in new:
            self._revise(finding, exchange, recent)
        for diagnosis in recent:
            if _has_failed(diagnosis, exchange) and diagnosis in self.findings:
                self._reopen(diagnosis, exchange, new)
        for problem in (f for f in recent if f.type == "problem"):
            self._solve(problem, exchange, new)
        for finding in new:
            finding.paths = anchors.paths(finding, exchange)
            if finding.type == "bugfix":
                finding.errors = anchors.errors(finding, exchange)
                finding.body = with_error(finding.body, finding.errors)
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

    def _reopen(self, diagnosis: Finding, exchange: Exchange, new: list[Finding]) -> None:
        if not new and (problem := reopened(exchange, diagnosis)):
            new.append(problem)
        quote = self._withdraw(diagnosis) or diagnosis.replaces
        if heir := next((finding for finding in new if not finding.replaces), None):
            heir.replaces = quote

    def _solve(self, problem: Finding, exchange: Exchange, new: list[Finding]) -> None:
        fixes = (
            f for f in new if f.type == "bugfix" and (exchange.edits or f.by_user or f.remedied)
        )
        revisited = any(shares_subject(s.text, problem) for s in exchange.asked[:3])
        # The next cause found after a failed fix is of the same trouble, unless another was raised.
        fix = next(
            (
                f
                for f in fixes
                if shares_subject(f.body, problem)
                or revisited
                or (problem.refutable and not f.symptom)
            ),
            None,
        )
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
    for finding in (
        *stated(exchange.prompt, interrupts=exchange.interrupts),
        *problems(exchange),
        *choices(exchange),
    ):
        if not any(finding.quote in other.quote or other.quote in finding.quote for other in found):
            found.append(finding)
    return found


def _from_assistant(exchange: Exchange) -> list[Finding]:
    standing: list[Finding] = []
    for finding in diagnoses(exchange):
        kept = [old for old in standing[-_MOST_RECENT:] if not _abandons(finding, old, exchange)]
        # What it takes back has been found, so no earlier exchange is meant.
        finding.retracts = finding.retracts and len(kept) == len(standing)
        standing = [*kept, finding]
    asked = " ".join(sentence.text for sentence in exchange.asked[:20])
    return [
        finding
        for finding in (*standing, *outcomes(exchange))
        if not _withdrawn_later(finding, exchange)
        and (exchange.edits or finding.score > 10 or len(finding.topic - topic(asked)) > 2)
    ]


def _abandons(new: Finding, old: Finding, exchange: Exchange) -> bool:
    """Whether the assistant moved on from one explanation to another within an exchange."""
    if new.retracts and old.refutable:
        return new.turn.position - old.turn.position <= 8 or overlap(new.body, old.body) >= 0.3
    if new.turn is old.turn:
        return False
    between = range(old.turn.position, new.turn.position)
    # Only a file's first edit is recorded, so an announced fix counts as made.
    tried = any_between(exchange.edits, between.start, between.stop) or (
        old.remedied and not exchange.troubled
    )
    failed = any_between(exchange.errors, between.start, between.stop)
    shared = overlap(new.body, old.body)
    if not tried:
        same_hunt = new.refutable and old.refutable and len(between) <= 8
        return shared >= 0.5 or (same_hunt and new.turn is not exchange.closing)
    return failed and shared >= 0.4 and len(between) <= 12


def _withdrawn_later(finding: Finding, exchange: Exchange) -> bool:
    """Whether the assistant took it back without offering another cause."""
    later = after(exchange.replies, finding.turn.position, 2)
    return finding.refutable and any(
        sentence.has(Cue.RETRACTION, Cue.DOUBT)
        for reply in later
        for sentence in reply.sentences[:2]
    )


def _distinct(stated: list[Finding], found: list[Finding]) -> list[Finding]:
    """One finding for each lesson. Everything that the user stated stays."""
    kept = list(stated)
    for finding in sorted(found, key=lambda f: (-f.score, -f.turn.position)):
        if not any(
            overlap(finding.title, other.body) >= 0.6 or overlap(finding.body, other.body) >= 0.55
            for other in kept
        ):
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.turn.position)


def _echoes(new: Finding, old: Finding) -> bool:
    if new.retracts or old.type == "problem":
        return False
    restates = old.by_user and new.type != "bugfix" and overlap(new.title, old.body) >= 0.75
    return restates or len(new.topic - old.topic) <= 1


def _just_before(old: Finding, exchange: Exchange) -> bool:
    previous = exchange.previous
    return previous is not None and old.turn in (previous.prompt, *previous.replies)


def _has_failed(diagnosis: Finding, exchange: Exchange) -> bool:
    """Whether the user's first words are that the fix changed nothing."""
    denied = any(s.has(Cue.DOUBT, Cue.UNSOLVED) and not s.asks for s in exchange.asked[:1])
    is_diagnosis = diagnosis.refutable and diagnosis.type == "bugfix"
    return denied and is_diagnosis and _just_before(diagnosis, exchange)


def _overturns(new: Finding, old: Finding, exchange: Exchange) -> bool:
    """Whether a new diagnosis shows that one from an earlier exchange was wrong."""
    if not (old.refutable and old.type == new.type == "bugfix"):
        return False
    just_before = _just_before(old, exchange)
    doubted = any(s.has(Cue.DOUBT, Cue.UNSOLVED, Cue.RETRACTION) for s in exchange.asked[:3])
    shared = overlap(new.body, old.body)
    if new.retracts:
        return just_before or shared >= 0.3
    return just_before and (doubted or shared >= 0.5 or _is_reopened(old, exchange))


def _is_reopened(old: Finding, exchange: Exchange) -> bool:
    """Whether the user is back with trouble, and the hunt goes over the same ground."""
    hunt = " ".join(s.text for reply in exchange.replies[:3] for s in reply.sentences[:8])
    return exchange.troubled and overlap(old.title, hunt) >= 0.6

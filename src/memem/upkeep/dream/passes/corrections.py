"""A later note that clearly corrects an earlier one supersedes it."""

from memem.notes.compare import Relation
from memem.upkeep.dream.night import Doubt, Night


def run(night: Night) -> None:
    for pair in night.each(night.pairs.making_one_claim):
        verdict = night.pairs.verdict(pair)
        if not verdict.corrects:
            continue
        options = [(pair.older, pair.newer)] * (verdict.newer is Relation.CORRECTS)
        options += [(pair.newer, pair.older)] * (verdict.older is Relation.CORRECTS)
        old, new = min(options, key=lambda option: night.last_said(option[0]))
        before, after = night.last_said(old), night.last_said(new)
        # "Always" and "never" correct each other, so only their dates can decide.
        if before < after or (before == after and len(options) == 1):
            night.retire(old, new, "supersede", "corrected by")
        else:
            night.doubts.append(Doubt((old,), "it is no older than, but contradicts,", keep=new))

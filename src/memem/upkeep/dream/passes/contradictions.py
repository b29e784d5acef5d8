"""Two notes that cannot both be true. The model may settle it; otherwise a person does."""

from memem.upkeep.dream.night import Doubt, Night
from memem.upkeep.dream.pairs import Pair
from memem.upkeep.dream.questions import TEXT, Task, numbered

_SETTLE = Task(
    "settle",
    "Each item has two notes that seem to contradict each other; the second is the later. Set "
    '`verdict` to "later" if the second plainly takes the place of the first, to "both" if both '
    'can be true, and otherwise to "unsure".',
    {"verdict": TEXT},
)


def run(night: Night) -> None:
    for pair in night.each(night.pairs.making_one_claim):
        verdict = night.pairs.verdict(pair)
        if verdict.corrects or not verdict.conflict or _from_one_document(pair):
            continue
        old, new = sorted(pair[:2], key=night.last_said)
        answer = night.questions.ask(_SETTLE, {"notes": numbered([old, new])})
        said = answer.text("verdict").lower() if answer else ""
        is_later = night.last_said(old) < night.last_said(new)
        if said == "later" and is_later and not night.safe:
            # What is waiting for a person, or was refused by one, is not the model's to decide.
            if answer and not night.notebook(old).was_proposed("retire", old):
                night.retire(old, new, "supersede", "contradicted by")
                night.acted_on.add(answer.key)
        elif said != "both":
            night.doubts.append(Doubt((old,), "it contradicts", keep=new))


def _from_one_document(pair: Pair) -> bool:
    """The items of one rules file read alike, since they share a heading, and all of them hold."""
    return {(note.source_type, note.created) for note in pair[:2]} == {("import", pair[0].created)}

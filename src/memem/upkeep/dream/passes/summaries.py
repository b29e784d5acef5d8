"""The model sums up a concept that has many notes.

The summary stands on the concept's page and is not a memory, so it cannot outlive its sources.
"""

from memem.text.plain import one_line
from memem.upkeep.dream import concept_pages, faithful
from memem.upkeep.dream.night import Night, texts
from memem.upkeep.dream.questions import TEXT, Task, numbered

_FEWEST_NOTES = 5
_MOST_NOTES = 12
_LONGEST = 800
_NEW_NOTES = 3
_SUMMARISE = Task(
    "summarise",
    "Each item has a concept and the notes that mention it. Write a `summary` of two to four plain "
    "sentences: what someone should know before working on it. Leave it empty if the notes only "
    "share a word.",
    {"summary": TEXT},
)


def run(night: Night) -> None:
    for page, members in night.concepts.items():
        notes, text = members[-_MOST_NOTES:], night.changes.read(page.path) or ""
        unsummarised = {note.short_id for note in notes} - concept_pages.summarised(text)
        if len(notes) < _FEWEST_NOTES or len(unsummarised) < _NEW_NOTES:
            continue
        answer = night.questions.ask(_SUMMARISE, {"concept": page.name, "notes": numbered(notes)})
        if not answer or not (summary := one_line(answer.text("summary"))):
            continue
        if len(summary) > _LONGEST or not faithful.invents_nothing(summary, texts(notes)):
            night.questions.refuse(answer)
        elif (summed_up := concept_pages.with_summary(text, summary, notes)) != text:
            night.changes.write(page.path, summed_up)
            night.acted_on.add(answer.key)
            night.report("summary", f"{page.name}: {summary}", *notes)

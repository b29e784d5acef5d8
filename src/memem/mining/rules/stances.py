"""What the user wants of the project, or tells of it, in words too loose to be kept on their own.

"We don't need the watcher" may be a decision or a passing remark, so the scorer must agree. These
are never standing rules: only a plain order is told to the assistant as one.
"""

import re
from collections.abc import Iterator, Sequence

from memem.mining.rules.audience import Audience, audiences, is_pep_talk
from memem.mining.rules.finding import Finding
from memem.mining.rules.phrases import Phrases
from memem.mining.rules.salience import salience
from memem.mining.rules.sentences import Sentence, joined, stretch
from memem.mining.rules.statements import is_about_work
from memem.mining.rules.wording import points_back, topic, without_filler
from memem.transcripts.model import Message

_LEAST_SALIENCE = -0.35
_CHATTY, _LONGEST_PROMPT, _FEWEST_TERMS = 200, 1500, 4
_CHOICE = re.compile(
    r"\b(?:should(?:n'?t| not)?|must) (?!i\b|we\b|have been)\w"
    r"|\b(?:we|i) (?:do ?n[o']?t|no longer|only|now only|never) (?:think we )?(?:need|want|use|care"
    r"|support)\b|\b(?:i|we)(?:'d like| would like| want) "
    r"(?!you\b|to (?:know|see|understand|test|change|set ?up|add|compare)\b)"
    r"|\b(?:instead of|rather than|by default|always|never|any ?more)\b|^(?:do not|don'?t) "
    r"|\blet'?s (?:only|keep|use|set)\b|\b(?:is|are) (?:only )?meant to\b"
    r"|应该|不需要|不要|而不是|ではなく|ないで|べき|ようにして"
)
_SET_UP = re.compile(
    r"\b(?:we|i)(?: am|'m| are|'re)? (?:us(?:e|ing)|rely on|run(?:ning)? on|deploy to)\b"
    r"|\b(?:is|are) (?:located|hosted|stored|deployed|installed|configured|obsolete|deprecated)\b"
)
_UNSETTLED = Phrases(
    """maybe|perhaps|might|probably|not sure|wonder|what if|how about|why|for now|this time|today
    can/could/would you|should we/i|do we|still|error*|seem*|above|below|following|like so/this
    here|but|be able to|we should update/add|would like to make|warning|in theory|could
    wondering|i think|would be great|love to|you|your|u|our|us|hesitate|afraid|remember|team*
    first/second/third method/option/one|i want a/an|this pr|looks like|add a task|a little
    the file/function/method/tests/code should|可能|也许|这次|暂时"""
)
# It leans on what came before, asks without a question mark, or orders a single step.
_PASSING = re.compile(
    r"(?:\S+ ){0,4}(?:it|them|they|their|this|these|those|either)\b|[^a-z`\u3040-\u9fff]"
    r"|(?:should|does|is|can|how|what|which|whether|then|now|once|just)\b"
    r"|(?:add|update|analy[sz]e|check|confirm|run|spawn|ask|read|review|create|fix|make|write)\b"
    r"|note in\b"
    r"|.*(?:エラー|错误)|[そこ]の|[^`]*`[^`]*$|.*, (?:right|correct|no)\W*$"
)
_MENTION = re.compile(r"@\S*[\\/]|@\S+ \(\d")


def stances(message: Message, said: Sequence[Sentence]) -> Iterator[Finding]:
    if len(message.text) > _LONGEST_PROMPT or is_pep_talk(said):
        return
    taken: list[Sentence] = []
    for index, (sentence, audience) in enumerate(zip(said, audiences(said), strict=True)):
        if sentence in taken or audience is Audience.READER or not (kind := _kind(sentence)):
            continue
        if len(message.text) > _CHATTY and not is_about_work(sentence.text):
            continue
        taken = stretch(said, index, _goes_on)
        if not taken[-1].introduces and salience(message, taken[:1]) >= _LEAST_SALIENCE:
            yield Finding(kind, message, taken, joined(taken, without_filler(sentence.text)))


def _kind(sentence: Sentence) -> str:
    cues = without_filler(sentence.cues)
    kind = "decision" if _CHOICE.search(cues) else "fact" if _SET_UP.search(cues) else ""
    if not kind or sentence.asks or _UNSETTLED.within(cues) or _MENTION.search(cues):
        return ""
    stands_alone = not (points_back(cues) or _PASSING.match(cues))
    return kind if stands_alone and len(topic(sentence.text)) >= _FEWEST_TERMS else ""


def _goes_on(before: Sentence, after: Sentence) -> bool:
    is_related = points_back(after.cues) or topic(before.text) & topic(after.text)
    is_firm = not (_MENTION.search(after.cues) or _UNSETTLED.within(after.cues))
    return before.line == after.line and bool(is_related) and is_firm

"""Statements that last by their grammar, with no word such as "always" or "decided".

"Migrations go in db/" speaks of every migration, and "the migration goes in db/" of one. That is
weaker evidence than a phrase, so `stated` asks for more before it believes these.
"""

import re

# A whole kind of thing: a plural with no article, or anything under "all" or "every".
_KIND = (
    r"(?:(?:all|every|each|any|our) (?:[\w./-]+ ){0,3}?[\w./-]+"
    r"|(?!(?:the|an?|my|your|some|both|there|users?|things|let|we|i|you)\b)"
    r"(?:(?!(?:the|an?|that|so|and|to)\b)[\w./-]+ ){0,2}(?:[\w./-]+[^\Wsu]s|code|money|data"
    r"|access))"
)
_ARRANGED = (
    r"(?:stored|kept|written|named|done|made|expressed|handled|edited|formatted|prefixed|managed"
    r"|generated|pinned|versioned|reviewed|squashed|defined|cut)"
)
_OF_A_KIND = (
    rf"^{_KIND} (?:(?:should|shall|(?:needs?|ha(?:ve|s)) to)(?:n'?t| not)? "
    r"(?!pass|work|fail|now|already|still|show|appear|load"
    r"|be (?:able|fine|ok|good|fixed|added|\w+ing)"
    r"|\w+ (?:up|on the)\b)"
    r"|(?:always |only |never )?(?:(?:go(?:es)?|belongs?|lives?|stays?|sits?) "
    r"(?:in|into|under|next to|beside|through|via|behind)|follows?|(?:starts?|ends?) with|uses?"
    r"|(?:needs?|requires?|gets?) (?:an?|one|two|at least))\b"
    rf"|(?:is|are) (?:always |never |only )?{_ARRANGED}\b"
    r"|(?:is|are) .{0,30}(?:(?:snake|camel|kebab|pascal|lower|upper)[_ -]?case|plural|singular))"
)
_PRACTICE = (
    r"^(?:here,? )?we (?:\w+ly |don'?t |do not )?(?:use|support|allow|deploy|release|store|follow"
    r"|host|target|pin|squash|rebase|mock|keep|write|name|test|lint|format|version|tag|ship|run"
    r"|review|document|track|manage|put|prefix|require|avoid|vendor|commit|merge|push|treat|branch"
    r"|indent) (?!into\b|out\b|(?<=keep )\w+ing\b)"
)
_STEP = r"(?:commit|push|merg|deploy|releas|pull|ship|publish|tag)\w*"
_EVERY_TIME = (
    rf"(?:before|after|when|if) (?:(?:every|each|any) \w+|(?:you )?{_STEP}(?=\W*$|,| to | an? )"
    r"|(?:you (?!are|have|need|want|get|see|find|finish|hit|can)\w+|\w+ing(?<!thing)) "
    r"(?:an?|any|anything|new|\w+[^\Wsu]s)\b"
    r"|(?:you )?(?:chang|edit|touch|modif|updat)\w* the )"
)
_ORDER = (
    r"(?:you (?:need to|have to|should) |please )?(?:(?:re-?)?(?:run|build|generate|start)|ask"
    r"|check(?! if)|update|bump|make sure|lint|format|rebase|use|add|put|write|keep|include"
    r"|clear|get)\b"
)
_TRIGGERED = rf"^(?={_EVERY_TIME})[^,]{{5,70}}, {_ORDER}|^{_ORDER}.{{0,60}} {_EVERY_TIME}"
_BAN = (
    r"\w (?:is|are)(?: (?:strictly )?(?:forbidden|banned|prohibited|mandatory|off[ -]limits)"
    r"|(?: not|n'?t| never) (?:allowed|permitted))\b"
    r"|^no [\w. -]{3,30} in (?:\w+ ){0,2}(?:code|tests|commits|messages|comments|files"
    r"|production)\b"
    rf"|^(?:don'?t|do not) (?:{_STEP}(?: \w+)? (?:to|on|from) (?!the\b)"
    r"|.* (?:by hand|manually|directly))"
    r"|^no [\w. -]{3,30}, use |^only use (?!the\b)|^you(?:'re| are) not (?:allowed|to) "
    r"|\b(?:where(?:ver)?|whenever) (?:possible|you can)\W*$"
    r"|^\w+, not \w+,? in this |^(?:write|name|format|indent) \w+s (?:with|in|using) [^\s,]+, not "
    r"|^use \S+ for (?:all |\w+ing\b(?! the))|^(?!the\b|i\b|we\b).{3,40} (?:is|are) \S+ everywhere"
)
_CHINESE_RULE = (
    r"^(?:所有|全部的|每[个条一]|任何).{1,20}(?:都?(?:要|得|需要|应该?)|都(?:用|放|走|带|存))"
    r"|^[^，我你把]{2,14}(?:都|全部|全都|只能|只(?!要)|统一)(?:[要得是]|使?用|放[在到]|存"
    r"|走|写|通过.{2})"
    r"|^(?:[^，把]{0,6}(?:信息|注释|命名|名字?|文档|日志|回复|回答|代码|测试|缩进))"
    r"(?:请|要|应该?)?(?:使?用|遵循|按照|写[在成]|放在|不要|保持|尽量)"
    r"|^(?:不允许|不准|不许|不可以)|^(?:不要|别|不能)(?:直接|随便|擅自|自动|手动).{4}"
    r"|每次.{1,20}(?:要|得|先|请)"
    r"|^[^，]{2,14}(?:[完前后]|的时候|时)[^，]{0,4}，?(?:记得|一定|都?要先|先问)"
)
_REPLIES = r"(?:answers|replies|responses|explanations|summaries|comments|commits|messages|diffs)"
_TASTE = (
    r"^i (?:don'?t|do not|never) want (?:to see |any )?(?!(?:to|the|an?|my|you|anything|more)\b)\w"
    r"|^i (?:don'?t|do not|never) want you (?:to )?(?!to\b)\w+ (?!the\b)\w"
    rf"|^(?:i want|keep|give me) (?!the )(?:[\w,]+ ){{0,2}}{_REPLIES}\b"
    r"|^(?:answer|reply|respond|talk to me) in \w+\W*$|^i(?:'m| am) a (?:\w+ )?fan of (?!the\b)"
    r"|^(?:don'?t )?be (?:so |more |less )?(?:concise|brief|terse|verbose|wordy|chatty)\b"
    r"|^(?:别|不要)再(?:自动|加|写).{3}"
    r"|^我不?(?:想|希望).{0,6}(?:回复|回答|解释|注释|提交信息)|^用.文(?:回复|回答|和我|跟我)"
)
_SET_UP = (
    r"^(?:staging|production|prod|ci)(?: \w+){0,2}? (?:runs|lives|listens|deploys|is(?: hosted)?) "
    r"(?:on|in|at|from|behind) (?!fire|the\b|about)"
    r"|^(?:staging|production|prod|ci)(?: \w+){0,2}? uses "
    r"|^my (?:time ?zone|editor|shell|os|terminal|ide|\w+ (?:handle|username)) is "
    r"|^i(?:'m on|'m using| am on| use| work on| develop on) (?:an? )?"
    r"(?:mac|windows|linux|ubuntu|debian|fedora|arch|nixos|wsl|zsh|fish|(?:neo)?vim|emacs)"
    r"|^我(?:的电脑是|用的是|平时用|一般用) ?[a-z]|^(?:生产|测试|线上)环境(?:部署|运行)在"
)
_HABITS = {
    "preference": re.compile(f"(?i){_TASTE}"),
    "fact": re.compile(f"(?i){_SET_UP}"),
    "convention": re.compile(f"(?i){_OF_A_KIND}|{_PRACTICE}|{_TRIGGERED}|{_BAN}|{_CHINESE_RULE}"),
}
_PARTICULAR = re.compile(
    r"(?i)\b(?:this(?! (?:project|repo|codebase|team))|th[eo]se|it|them|that(?=\W*$)|now|again"
    r"|too|still|first|then|above|below|there|see|when i|end up)\b"
    r"|[这那][个些里次]|现在|很久|才能|就行|都是(?![\sa-z])|^(?![别不]).*[了吧]\W*$"
)


def habit_type(text: str) -> str:
    """The type of memory that a sentence's grammar makes of it, or ""."""
    statement = re.split(r"[,;] (?=so |it|they)| because | since |，(?=因为|不然|否则)", text)[0]
    if _PARTICULAR.search(statement):
        return ""
    return next((kind for kind, pattern in _HABITS.items() if pattern.search(statement)), "")

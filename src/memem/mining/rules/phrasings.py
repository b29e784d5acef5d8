"""The ways in which people say that something is to hold, in English and Chinese."""

import re

REMEMBER = re.compile(
    r"""(?ix)(?:(?:can|could)\ you\ (?:please\ )?|i\ (?:want|need)\ you\ to\ |just\ |always[ ]
      |(?:one|another|the|some)\ ?thing\ to\ |important\ to\ |let'?s\ )?
    (?:(?:remember|keep\ in\ mind|bear\ in\ mind|(?:don'?t|do\ not|never)\ forget|memori[sz]e
        |make\ a\ note
        |(?:save|add|store|commit|put)\ (?:this\ |that\ )?(?:to|in)\ (?:your\ )?memory)
        (?:\ this|\ for\ (?:later|next\ time|the\ future|future\ sessions))*
        (?:\ that\b[,:]?|\ ?[:,—-]|(?P<to>\ to\b)|(?=\ (?!when|how|what|the\ time|me\b)))
      |note\ that|note\ (?:for\ (?:later|next\ time|the\ future)|to\ self)[,:]
      |for\ future\ reference[,:]?
      |(?:你要|帮我|麻烦|一定要|务必)?(?:记住|记一下|记下来?|记得|牢记|别忘了|不要忘了)(?!了)
        (?:这一?点)?[，,：:]?)\ ?"""
)
REMEMBER_AFTER = re.compile(
    r"(?i)(?:[,;] | [-–—] |^)(?:so |please )*(?:remember|don'?t forget) (?:that|this|it)\W*$"
    r"|(?:[，,]|^)[请你]?记住(?:这一?点|了)?\W*$"
)
LABEL = re.compile(
    r"(?i)(?:here are )?(?:(?:a few|some|team|project|house|ground|final|our|my|new) ){0,2}"
    r"(?:项目|团队|几[条点个])?(?:(?P<decision>decision|(?<=final )answer|决定|结论)"
    r"|(?P<convention>convention|rule|policy|约定|规范|规则)|(?P<preference>preference)"
    r"|(?P<insight>lesson(?: learned)?|gotcha|til|教训))"
    r"(?: is|s(?: (?:for|in|of) [^:]{3,30})?|如下)?[:：] ?"
)
_SCOPE = (
    r"(?:(?:in|for|on|across|when|whenever|before|after|if|as a rule)\b[^,]{0,70}, "
    r"|(?:in|for) (?:this|our|all|every|any) (?:my )?\w+ )?"
)
_INSISTS = (
    r"(?:please |(?:you|we) (?:should |must |need to |have to )?|(?:make|be) sure (?:that )?"
    r"(?:you |we |to )|i (?:want|need|told|asked|expect) you to |i'd like you to |try to )?"
)
_TROUBLE = (
    r"(?:fail(?:ed|ing|ures?)|broken?|crash\w*|hung|hang(?:ing)?|flak\w+|timed out|timeouts?"
    r"|bug|leak|errors?|outage|deadlock|regression|slowdown|[45]\d\ds)"
)
_BUGFIX = (
    r"\broot cause\b[^.]{0,80}?(?:\b(?:is|was|turned out)\b|:)(?!\W*$)|\b(?:was|were) caused by\b"
    r"|\bthe (?:real |actual )?(?:bug|cause|culprit|fix|problem|issue) (?:was|turned out)\b"
    rf"|\b{_TROUBLE}\b[^.]{{0,40}} (?:because|due to|(?:was|came) down to) "
    rf"|\b{_TROUBLE} (?:came|stemmed) from (?!line\b)|^(?:figured it out|found it)\b.* because "
    rf"|^what (?:fixed|solved|caused) .{{2,30}} was |^the reason .{{0,40}}\b{_TROUBLE} was "
    rf"|\b{_TROUBLE} was .{{5,80}}\bfixed by |原因找到了"
    r"|^(?:(?:i|we) )?(?:fixed|solved) (?!it\b|th(?:is|at)\b).{3,60} by \w+ing\b"
    r"|^(?:it )?turn(?:s|ed) out "
    r"|(?:根因|根本原因)(?:就?是|在于|为|[：:])|问题出在|^原因是|的原因是"
    r"|是.{2,60}(?:导致|造成|引起)的"
    r"|是因为.{2,60}(?:导致|造成|引起)|(?:失败|报错|崩溃|超时|卡死|乱码|泄漏|白屏|挂了"
    r"|变慢)，?是(?:因为|由于)"
)
_DECISION = (
    r"(?:\b(?:we|i|the team)(?:'?ve| have| has)? (?:\w+ly |just |all |also |already )?|^|^it was )"
    r"(?:decided|settled on|landed on|agreed (?:on|that|to)|opted|standardi[sz]ed on|went with"
    r"|voted (?:to|for|against)|committed to \w+ing|ruled out"
    r"|ended up (?:going with|using|choosing))\b"
    r"|\b(?:we|i|the team)(?:'?ve| have| has)? (?:\w+ly |just |all |also )?"
    r"(?:chose|chosen|picked(?! up)|adopted|agreed(?! with)"
    r"|(?:switched|migrated|moved) (?:(?:the|our) \w+ )?(?:from|to|off|away))\b"
    r"|^going with \S+ .*\b(?:instead|over|because|since|for)\b|\bwe won'?t (?:be )?(?:us|support)"
    r"|\bwe(?:'?ve| have)? (?:rejected|dropped|ditched|abandoned|replaced|kept) (?!it\b|th[ia])"
    r".{2,60} (?:because|since|in favou?r of|with|for) "
    r"|^let'?s (?:standardi[sz]e on|settle on|agree (?:that|to|on)|adopt|make it a rule)\b"
    r"|^(?!there|here|so|as|what|how)[\w.+-]+(?: [\w.]+)? it is(?:,| then,) .{10}"
    r"|\bwe(?:'re| are|'ll| will) (?:not |never )?(?:going with|go with|stick(?:ing)? (?:with|to)"
    r"|(?:switching|moving|migrating) (?:\w+ ){0,2}(?:to|off|from)|staying (?:on|with)"
    r"|(?:dropping|ditching|adopting|keeping|deprecating|standardi[sz]ing)(?! into| it"
    r"| th[ia]| you)"
    r"|(?:going to |be )?(?:use|using|store|keep|support|stay|standardi[sz]e))"
    r"\b|\b(?:the|our|my) (?:final )?decision (?:is|was)\b|\bmade up my mind\b"
    r"|(?:我们|我|团队|最终|最后|已经?|^|，)(?:就|还是)?(?:决定|选定|敲定|商定|商量好|说好"
    r"|确定[采使]?用|定了)"
    r"|(?:我们|我|团队|最终|最后)(?:就|还是)?(?:选了|选择了?|采用|放弃了?)"
    r"|(?:最终|最后)(?:还是)?用|定为"
    r"|^(?:经过|和.{1,8})(?:讨论|商量|评估)[^，]{0,4}，"
    r"|^[^，这那你我]{2,10}(?:就|还是)(?:用|选) ?[A-Za-z]"
    r"|定下来|就(?:这么|这样)?定"
)
_PREFERENCE = (
    r"\b(?:i|we)(?:'d| would)? (?:\w+ly |much |always |do )?(?:prefer|rather)\b|^prefer\b"
    r"|\bi (?:\w+ly )?(?:hate|dislike|can't stand)\b|\bi(?:'m| am) not a (?:\w+ )?fan of\b"
    r"|\bi (?:always|never|usually) (?:want|use|like|write)\b"
    r"|\bmy (?:preference|preferred \w+) is\b"
    r"|\bi (?:\w+ly )?(?:don'?t |do not )?like (?!(?:the|your|how|what|where)\b)"
    r"|\bi(?: want|'d like) you to (?:always|never)\b"
    r"|我(?:个人)?(?:更|比较|不太?|一般)?(?:喜欢|偏好|倾向|习惯|讨厌)(?![这那你])"
)
_CONVENTION = (
    rf"^{_SCOPE}{_INSISTS}(?:always|never|don'?t ever)\b"
    r"(?! (?:mind|seen|heard|had|got|said|thought|saw|knew|asked|the|a|works|happens)\b"
    r"| \w+[^e]ed\b)"
    r"|\b(?:from now on|from here on|going forward)\b|^in (?:the )?future\b|^next time,? (?!i\b)"
    r"|\b(?:must|should) (?:always|never)\b|\b(?:our|the) (?:convention|rule|policy|standard) is\b"
    rf"|^{_SCOPE}we (?:only |don't |do not )?use\b|\bby convention\b"
    r"|\bplease (?:always|never)\b|^(?:every time|each time|any ?time|whenever) you\b"
    r"|\bunder no circumstances\b|\b(?:as a (?:general )?rule|rule of thumb|at all times)\b"
    r"|^it(?:'s| is) (?:\w+ )?(?:important|essential|critical) (?:that|to) .*\b(?:always"
    r"|never|all)\b"
    r"|^i want (?:all|every) [\w ]{2,30} to "
    r"|, never (?:in|on|from|with|by|to)\b|^stop (?!using)\w+ing \S+ \S"
    r"|^(?:tests|migrations|builds|releases) (?:are )?(?:run|made|done) (?:with|via|through)\b"
    r"|绝对不|，(?:别|不要)用|^(?:不要|别)在.{1,10}[里中]"
    r"|^no [\w -]{3,40} (?:in this (?:repo\w*|project|codebase)|anywhere|ever)\b"
    r"|(?:^|[，,]|我们|你|项目里?)(?:以后|今后|从现在[起开]|从今)(?!再)|以后都|一律|永远不?要"
    r"|千万[不别]|禁止|严禁|统一[使采]?用|始终|每次.{1,30}都[要得先]|^我们[^，。]{0,10}用"
    r"|^总是[用要先]"
    r"|^(?:提交|发布|部署|上线|合并|推送)[^，。]{0,6}前[，,]?(?:要|都要|一定要)?先"
    r"|^[^，。]{2,12}时[，,]?确保"
)
_CHANGED = (
    r"\b(?:is|are) now\b|\bno longer\b|\bnow \w+s\b"
    r"|(?<![想要])现在(?:是|改[成为用]|用)|已经?改[成为]"
)
# The first that matches gives the type.
_EXPLICIT = {
    "bugfix": re.compile(f"(?i){_BUGFIX}"),
    "decision": re.compile(f"(?i){_DECISION}"),
    "preference": re.compile(f"(?i){_PREFERENCE}"),
    "convention": re.compile(f"(?i){_CONVENTION}"),
    "fact": re.compile(f"(?i){_CHANGED}"),
}

PROHIBITION = re.compile(r"(?i)(?:don'?t|do not|stop(?= \w+ing)|avoid|only)\b|不要|别|不能|不用")
ONE_TOOL_FOR_ANOTHER = re.compile(
    rf"(?i){_SCOPE}(?:(?:don'?t|do not) use|(?:stop|avoid) using"
    r"|instead of [^,]{1,40}, use"
    r"|use .{1,60}?(?:,? not|,? never| instead of| rather than| over)) \S"
    r"|(?:不要|别)再?使?用|使?用.{1,30}(?:而不是|不要用|别用|代替)"
)
HOW_TO = re.compile(
    r"(?i)to (?:deploy|release|build|run|test|start|publish|regenerate|reset)\b[^,]{0,40}, "
    r"(?:you )?(?:just )?(?:run|use|need to|have to)\b"
)
OBLIGATION = re.compile(
    r"(?i)^(?!there\b|you must be\b|something\b).*\w must\b|必须|一定要|务必|不得"
)
FLAG = re.compile(
    r"(?i)(?:heads up|important|fyi|note|(?:just )?so you know|for (?:the record|context))[,:]"
    r"|fyi |.{8,60}，(?:请?注意|留意)(?:一下)?\W*$|be aware\b"
    r"|(?:注意|提醒一下|说明一下)[：:，]|my name is "
)
DECLARATION = re.compile(
    r"(?i)(?:the|our|all|every|each|this (?:project|repo|app|service))(?: [\w`./-]+){0,5}? "
    r"(?:is|are|uses?|runs?|lives?|listens?|writes?|stores?|expires?|requires?|deploys?|needs)\b"
    r"|(?:我们的|本项目|这个项目|项目|线上|生产环境|测试环境)[^，。]{0,16}(?:是|用|在|跑)"
)


def explicit_type(text: str) -> str:
    """The type of memory that its very wording makes of a sentence, or ""."""
    return next((kind for kind, pattern in _EXPLICIT.items() if pattern.search(text)), "")

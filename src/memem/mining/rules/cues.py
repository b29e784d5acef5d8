"""The words and phrases that show what a sentence is doing, in English and Chinese.

Phrases are divided by `|`, and `is/was` gives alternatives for one word. They are looked up in a
trie, so tagging a sentence costs the same however long these lists grow.
"""

import re
from enum import StrEnum, auto
from functools import cache
from itertools import product


class Cue(StrEnum):
    DIAGNOSIS = auto()
    EUREKA = auto()
    REASON = auto()
    PURPOSE = auto()
    CONTRAST = auto()
    REPLACEMENT = auto()
    CONCESSION = auto()
    STEER = auto()
    COSMETIC = auto()
    CHOICE = auto()
    FAILURE = auto()
    FIX = auto()
    SOLVED = auto()
    UNSOLVED = auto()
    DEFERRED = auto()
    RETRACTION = auto()
    DOUBT = auto()
    HEDGE = auto()
    SUPPOSITION = auto()
    PLAN = auto()
    SLIP = auto()
    CHORE = auto()
    STATUS = auto()
    PRAISE = auto()
    ECHO = auto()
    SURPRISE = auto()
    BEHAVIOUR = auto()
    NECESSITY = auto()
    NOW = auto()
    MOMENT = auto()
    LASTING = auto()
    EVERYWHERE = auto()
    WORKFLOW = auto()
    ADVICE = auto()
    ARRANGEMENT = auto()


_PHRASES = {
    Cue.DIAGNOSIS: """issue/problem/bug/cause/culprit/reason/catch/trouble/blocker is/was
        | issue/problem/bug here is/was | root cause | caused by | was/were/is causing | turns out
        | turned out | comes/came/stems/stemmed down/from | which/that caused/broke
        | happens/happened/occurs/occurred because/when | which/that is/was why | that's why
        | happens/happened because/when | issue/problem/bug/failure was/is caused
        | 根因 | 根本/主要/问题 原因 | 原因 是/在于/： | 问题 在于/出在/是/根源 | 根源 是/在于
        | 导致 | 是 因为/由于 | 造成的 | 引起的 | 原来是 | 这就是为什么""",
    Cue.EUREKA: """see/found/understand/spotted/identified the/a issue/problem/bug/cause/culprit
        | see/found/understand/identified the root/real/actual | see what's happening/wrong/going
        | that's/there's/here's the issue/problem/bug/cause/culprit | found it | that explains
        | there it is | that's it
        | smoking gun | 问题/原因/根源 找到/确认/清楚/明确 | 找到了 | 定位到
        | 找到/发现/看到/明白/知道 问题/原因/了问题/了原因/根本原因/了根本原因""",
    Cue.REASON: """because | since | due to | , so | so it/we/they/the | otherwise | which means
        | as it/they | not/isn't/aren't/wasn't/weren't supported
        | 因为 | 由于 | 所以 | 否则 | 不然 | 因此 | 原因 | 理由""",
    Cue.PURPOSE: """so that | to avoid/prevent/stop | avoids/avoiding/prevents/preventing
        | will prevent | to suppress/silence | work around | which eliminates/avoids/prevents
        | in order to | for backward/backwards | 避免 | 防止 | 以免 | 为了 | 以便""",
    Cue.CONTRAST: """instead | rather than | no longer/more | , not | not just | in favour/favor of
        | 而不是 | 而非 | 不再 | 改用 | 取代 | 代替""",
    Cue.REPLACEMENT: """replace/replaced/replaces/replacing | switched/migrated/converted
        | changed/moved from | 改为 | 改成 | 换成 | 替换 | 迁移到""",
    Cue.CONCESSION: """you're right/correct | you're absolutely/completely/totally/exactly right
        | you are right/correct | you are absolutely right | good/great/fair catch/point/call
        | good/great observation | 你/您 说得对/说的对/是对的 | 有道理 | 确实如此""",
    Cue.STEER: """we should/shouldn't/could | should/could/can we | changed my mind | default
        | think we need | we don't need | do we even/really need | wouldn't it be | why not
        | we're not doing/using
        | 应该 | 默认 | 不如 | 没必要 | 不需要""",
    Cue.COSMETIC: """margin/margins/padding/spacing | styling/font/fonts | icon/icons | emoji
        | button/buttons | wording | rename/renamed | greeting | tooltip | heading | caption
        | 样式 | 图标 | 按钮 | 间距 | 字体 | 文案 | 重命名""",
    Cue.CHOICE: """i/we chose/picked/opted/decided/settled | i/we went with | i've/we've chosen
        | deliberately | on purpose | trade off | tradeoff | 选择了 | 选用 | 最终采用 | 决定""",
    Cue.FAILURE: """fail/fails/failed/failing/failure/failures | error/errors | broke/broken/breaks
        | crash/crashes/crashed/crashing | hang/hangs/hung | bug | flaky | leak/leaks/leaked
        | deadlock/deadlocks/deadlocked | race | timeout/timeouts | times/timed/timing out
        | wrong | missing | mismatch | lost | stale | regression | throws/threw/panics | twice
        | doesn't/didn't/don't/won't work/start/load/build/compile/render/show | not working
        | isn't/aren't working/showing/loading | break | stuck | blank | rejected | refused
        | weren't/wasn't | corrupt/corrupted | drops/dropped | slow | duplicated/duplicates
        | 失败 | 报错 | 错误 | 崩溃 | 超时 | 死锁 | 泄漏 | 丢失 | 异常 | 乱码 | 卡死 | 不生效
        | 不工作 | 重复 | 不一致 | 闪退 | 挂了 | 无法 | 不显示 | 没反应 | 没有反应 | 打不开
        | 起不来 | 不起作用 | 有问题 | 白屏""",
    Cue.FIX: """fix/fixed/fixes/fixing | solution | workaround | resolved | solved
        | need/needs to | should be/use | 修复 | 解决 | 改成 | 改为 | 改用 | 加上 | 需要""",
    Cue.SOLVED: """fixed | resolved | solved | works/working/passes now | now works/passes
        | that/it worked | did the trick | the fix is/was | 已修复 | 修好了 | 已解决 | 解决了
        | 修复了 | 可以了 | 正常了""",
    Cue.UNSOLVED: """still fails/failing/broken/crashes/crashing/hangs/leaks/flaky/unsolved/happens
        | still unresolved/drops/throws/times/unknown | still doesn't/don't/isn't/won't/can't
        | still does/do/is not | still not | remains broken/unsolved/unresolved/open/unknown/flaky
        | couldn't/cannot/can't fix/reproduce/solve/resolve | could not fix/reproduce/solve/resolve
        | unable to fix/reproduce/solve/resolve | not able to fix/reproduce/solve/resolve
        | couldn't/haven't find/found the cause/root | could/have not find/found the cause/root
        | wasn't/weren't able to fix/reproduce/solve/resolve/figure/find | couldn't/can't figure out
        | 还是不行 | 仍然失败 | 还是失败 | 依然失败 | 还是报错 | 仍然报错 | 还是会 | 仍然会 | 仍会
        | 还是不能 | 仍然无法 | 还是无法 | 无法复现 | 没能解决""",
    Cue.DEFERRED: """known issue/bug/problem/limitation | open issue/problem/question/bug
        | unresolved | unsolved | not yet fixed/solved | not fixed/solved yet
        | haven't fixed/solved/figured | don't know why | no idea why | fix it/that/this later
        | i didn't fix | i did not fix | left unfixed | todo for later
        | come back to it/that/this | 没有找到原因
        | 已知问题 | 遗留问题 | 还没解决 | 尚未解决 | 未解决 | 待解决
        | 原因不明 | 还没找到原因 | 没查到原因 | 还没修 | 以后再修 | 回头再""",
    Cue.RETRACTION: """real/actual/true issue/problem/cause/bug/culprit/reason/root
        | i was wrong/mistaken | my earlier/previous/first diagnosis/guess/theory/explanation
        | red herring | scratch that | that wasn't it/the | that was not it/the | ruled out
        | wasn't/isn't the cause/issue/problem/culprit | not the cause/issue/problem/culprit
        | i misread/misdiagnosed | actually , wait | correction | after all
        | 真正的原因 | 真正原因 | 真正的问题 | 实际原因 | 我错了 | 判断错 | 判断有误 | 说错了
        | 搞错了 | 其实是 | 并不是""",
    Cue.DOUBT: """are you sure | didn't/doesn't help/fix | did/does not help/fix | same error
        | that's not it/the | that's wrong | no luck | didn't work | 没用 | 不对 | 你确定
        | 还是一样 | 同样的错""",
    Cue.HEDGE: """might | may | maybe | perhaps | probably | possibly | likely | seems/seem
        | suspect | suggests | could be | i think/guess/believe/wonder | looks like | appears to
        | not sure | must be that | my guess | presumably | false positive
        | 可能 | 也许 | 或许 | 大概 | 似乎 | 好像 | 怀疑 | 估计 | 猜测 | 不确定""",
    Cue.SUPPOSITION: """what if | suppose | supposing | imagine | hypothetically | would | could
        | if we/i decided/used/chose/were/had/ever | haven't/not decided | whether | wondering
        | 假如 | 假设 | 要是 | 万一 | 要不要 | 是不是 | 是否 | 还没决定 | 考虑 | 试试""",
    Cue.PLAN: """let me | let's | i'll | i will | i need/should/want | i'm going | i also need
        | i'd | we'll | you can/could/may/might | you'll | you'd | feel free | next step/steps
        | 让我 | 我来 | 我先 | 我将 | 我会 | 接下来 | 我需要 | 你可以 | 下一步""",
    Cue.SLIP: """i'm | i am | my | i forgot/missed/wrote/accidentally/haven't/duplicated/didn't
        | i just | 我忘了 | 我刚才 | 我漏""",
    Cue.CHORE: """unused | unreachable | alias/aliases | typo/typos | formatting | whitespace
        | indentation | lint/linting | readme | docstring/docstrings | documentation | comments
        | todo | help text | changelog | not imported | missing import | pre existing
        | type annotations/hints | syntax error | 语法
        | 拼写 | 格式化 | 注释 | 文档 | 未使用""",
    Cue.STATUS: """tests/test/checks/suite pass/passes/passed/passing | are/is now passing/complete
        | are/is passing/complete/done/ready/running/staged/committed | all green/done/clean/set
        | now passes/pass/works | compiles clean/cleanly | ready to/for | committed | pushed
        | works/working correctly/perfectly/fine | as expected | should now | new tests | so far
        | here's | here is/are | summary | 测试通过 | 全部通过 | 已完成 | 已提交 | 都通过 | 如下""",
    Cue.PRAISE: """cleaner | comprehensive | better | easier | maintainability | maintainable
        | robust | improved | beautifully | nicely | readability | professional | modern
        | enhanced | seamless | friendly | exactly | 更加 | 更清晰 | 更好""",
    Cue.ECHO: """as you said/asked/mentioned/noted/requested | you said/mentioned/told/prefer
        | i'll remember/keep | i will remember/keep | noted | understood | i recall/remember
        | from/in/to memory | my/your/saved/recalled/stored/project memory/memories/notes
        | according to | previous/earlier/last/past session/sessions/conversation | memem
        | as we decided/agreed/discussed | we previously/already decided/agreed
        | 记住了 | 已记住 | 记下了 | 根据记忆 | 记忆中 | 你说的 | 你提到 | 之前的会话 | 按照你""",
    Cue.SURPRISE: """doesn't/don't/can't/cannot/won't | does/do not | automatically | auto
        | by default | even with/when/if/though | despite | only | silently | , not
        | ( not | takes precedence | case sensitive | deprecated | unlike | gitignored | has no
        | 不支持 | 不会 | 不能 | 默认 | 自动 | 只能 | 只在 | 只有 | 即使 | 无法""",
    Cue.BEHAVIOUR: """returns | expects | requires | ignores | generates | caches | treats | sets
        | resolves | supports/support | accepts | allows/allow | strips | overrides | reads
        | exist/exists | runs before/after
        | enforces/enforced | defaults | rejects | limits | truncates | swallows | raises
        | setting | precedence | automatically | by default | gitignored | deprecated
        | 返回 | 要求 | 忽略 | 支持 | 默认 | 限制 | 覆盖""",
    Cue.NECESSITY: """must | need/needs/has/have to be | requires | required | has/have to
        | 必须 | 务必 | 一定要 | 不得 | 禁止 | 不允许 | 严禁""",
    Cue.NOW: "now | 现在",
    Cue.MOMENT: """for now | right now | this time | today | tonight | just this | this once | yet
        | for this task/one/pr/change/commit/run/session | at the moment | yesterday | tomorrow
        | 这次 | 暂时 | 今天 | 先别 | 先不 | 本次 | 昨天 | 明天 | 刚才""",
    Cue.LASTING: """always | never | ever | from now/here on | going forward | in future
        | in the future | every time | whenever | permanent/permanently | as a rule | by default
        | in this repo/project/codebase/repository/team | anywhere | everywhere
        | 以后 | 今后 | 一律 | 永远 | 每次 | 始终 | 统一 | 总是 | 从现在""",
    Cue.EVERYWHERE: """all/every/any project/projects/repo/repos/repositories/codebase
        | all my/our projects/repos/repositories | all of my/our projects/repos | across projects
        | whatever/whichever project/repo | whatever the project | regardless of project
        | regardless of the project | no matter the/what/which project/repo | not just this
        | 所有项目 | 任何项目 | 每个项目 | 所有的项目 | 哪个项目 | 什么项目 | 所有仓库""",
    Cue.WORKFLOW: """before/after | run/running | commit/commits/committing | push/pushing
        | deploy/deploying | release/releasing | merge/merging | rebase | restart | ask
        | 之前 | 前先 | 提交 | 发布 | 部署 | 上线 | 合并 | 运行 | 先跑 | 重启""",
    Cue.ADVICE: """recommend/recommended/recommendation | suggest/propose | i'd go/use/pick
        | i would go/use/pick | best option/choice/fit/approach | better choice/fit | we should
        | 建议 | 推荐""",
    Cue.ARRANGEMENT: """all/every/each/both | shared | default/defaults | prod/production/staging
        | lives/live in/at/under | handled/served/stored/configured/generated by/in/from/via
        | includes | per | 所有 | 每个 | 统一 | 默认 | 生产 | 共用""",
}

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|[,(]|[^\x00-\x7f]")


class _Trie(dict[str, "_Trie"]):
    cues: tuple[Cue, ...] = ()


def cues_in(text: str) -> frozenset[Cue]:
    """Every cue that has a phrase in `text`."""
    found: set[Cue] = set()
    root, tokens = _trie(), [*_TOKEN.findall(_plain(text)), ""]
    for position, token in enumerate(tokens):
        node, following = root.get(token), position
        while node is not None:
            found.update(node.cues)
            following += 1
            node = node.get(tokens[following])
    return frozenset(found)


def may_have(text: str, *cues: Cue) -> bool:
    """A quick look at a whole message, which saves splitting most of them into sentences."""
    plain = _plain(text)
    return any(phrase in plain for cue in cues for phrase in _spellings(cue))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").replace("n't", "nt")


@cache
def _spellings(cue: Cue) -> list[str]:
    return [
        (" " if phrase.isascii() else "").join(words)
        for phrase in _plain(_PHRASES[cue]).split("|")
        for words in product(*(word.split("/") for word in phrase.split()))
    ]


@cache
def _trie() -> _Trie:
    root = _Trie()
    for cue in Cue:
        for phrase in _spellings(cue):
            node = root
            for token in _TOKEN.findall(phrase):
                node = node.setdefault(token, _Trie())
            node.cues += (cue,)
    return root

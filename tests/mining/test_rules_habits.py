"""Lasting statements with no keyword are kept, and their look-alikes about the task are not."""

import pytest

from support.dialogue import lessons, only

LASTING = """\
No magic numbers, use named constants.
Stick to the standard library where you can.
Only use named exports.
You're not allowed to touch the billing module.
Be concise in your replies.
FYI the sandbox only accepts test cards.
线上 Redis 没有开持久化，注意一下。
别再自动加注释了。
We're dropping Redis and keeping the queue in Postgres.
The team voted to use trunk-based development.
Our API errors follow RFC 7807.
All timestamps are stored in UTC.
Money is always stored as integer cents.
Secrets go in Vault, never in env files.
New components belong in src/ui.
Commit messages should be in the imperative mood.
I don't want emojis in commit messages.
I want short answers without a recap at the end.
You need to run make proto after changing any .proto file.
Run the linter before every commit.
Before you push, run make check.
After editing the schema, regenerate the client with pnpm gen.
Ask me before adding a dependency.
Under no circumstances should you force push to main.
Force pushing to main is not allowed.
Direct database access from handlers is forbidden.
We don't mock the database in integration tests.
We squash merge all pull requests.
We pin every dependency to an exact version.
Let's standardise on ruff for linting.
Let's agree that feature flags expire after 90 days.
The plan is to keep the monolith until Q3.
We've committed to supporting Python 3.10 until June.
We rejected Kafka because it's too heavy to operate.
We ruled out DynamoDB since we need joins.
Postgres it is, we need transactions.
The login bug came from a stale CSRF cookie.
The memory leak was due to an unclosed httpx client.
The deploy failed due to a missing IAM permission on the artifacts bucket.
Figured it out: the cron job ran twice because both replicas had the scheduler on.
The trick is to pass --no-sandbox to Chromium in Docker.
Staging runs on port 8443.
Production is in eu-west-1.
My timezone is Europe/Berlin.
I'm on macOS with zsh, so don't give me bash-only syntax.
Our convention: branch names start with the ticket id.
Just so you know, the payments sandbox resets every Sunday.
Keep functions under 40 lines as a general rule.
Tabs, not spaces, in this repo.
It's important that migrations are never edited after they're merged.
我们最后还是用了 PostgreSQL，因为需要事务。
数据库就用 MySQL 8 吧，运维比较熟。
所有接口都要加鉴权。
时间字段全部存 UTC。
金额都用整数分表示，不用浮点数。
提交信息要用英文写。
代码注释请用中文。
不允许直接往 main 分支推代码。
我不想在回复里看到表情符号。
我希望回答简短一点，不要总结。
这个 bug 是缓存没有失效导致的，加了过期时间就好了。
登录失败是因为 token 过期时间写成了毫秒。
测试环境的数据库端口是 5433。
经过讨论，消息队列改用 Kafka。
我们放弃了 MongoDB，因为需要联表查询。
新组件都放在 src/components 下面。
每次发版前要更新 CHANGELOG。
we're going to stay on node 20 until the lambda runtime catches up
After the retro we chose to freeze deploys on Fridays.
Going with Caddy instead of nginx for the proxy.
I talked to Priya and we'll keep the v1 endpoints for another year.
The call is to use SQS, since we already pay for AWS.
We won't be using GraphQL for the public API.
we switched the CI to Buildkite last month
IDs are UUIDv7 everywhere.
Table names are plural and snake_case.
Every PR needs two approvals.
Handlers shouldn't talk to the database directly.
Database access goes through the repository layer.
Feature flags are defined in flags.yaml.
No console.log in production code.
Please use type hints everywhere.
Use black for formatting, with a line length of 100.
Do not edit files under gen/ by hand.
don't push to main
Don't add new dependencies without asking.
When you add an endpoint, update openapi.yaml.
If you change the schema, run make migrate.
Make sure to run the tests before committing.
We write all docs in British English.
We only merge when CI is green.
we never deploy on fridays
Keep your answers brief.
I like it when you explain the trade-offs first.
I'm a fan of early returns.
I really can't stand nested ternaries.
Reply in German.
The flaky test was down to a shared temp directory.
The 502s were because the keepalive timeout was shorter than the ALB's.
What fixed it was clearing the Gradle cache.
The reason the job hung was a missing timeout on the S3 client.
That crash was a null pointer in the date parser, fixed by guarding the empty string.
The API rate limit is 100 requests per minute.
Our main branch is called trunk.
CI uses Python 3.12.
I use fish as my shell.
For the record, the EU tenant has its own database.
Don't forget that the workers run in UTC.
我们打算继续用 Django，不迁移到 FastAPI。
前端框架定为 React。
缓存方案最终用 Redis。
接口返回统一是 JSON 格式。
变量名用驼峰命名。
不要直接修改 dist 目录下的文件。
数据库迁移只能通过 alembic 来做。
每个 PR 都需要两个人审核。
合并代码之前要先跑测试。
新增依赖前先问我。
请用中文回复。
我一般用 pnpm。
我不太喜欢写很长的函数。
内存泄漏的原因找到了，是定时器没有清理。
页面白屏是因为 CDN 缓存了旧的 chunk。
生产环境部署在阿里云上海。
我们的 CI 用的是 GitLab。
日志保留时间改成 14 天了，以后都按这个来。
"""

PASSING = """\
试试另一种写法：订单一律异步处理
Run the tests.
Run the linter and tell me what fails.
Add a retry to the upload function.
I want a button that exports the table as CSV.
I don't want to do that now.
We're dropping into the debugger here, why?
The tests are failing again.
All tests are passing now.
Before you start, read the README.
After that, update the changelog.
Ask me if anything is unclear.
You need to fix the import first.
That's not allowed apparently.
The build is slow today.
We don't have time for that.
We need a login page.
The plan is fine, go ahead.
Production is down.
Staging is broken since this morning.
The trick didn't work.
Commit it and push.
The error came from line 42 I think.
Let's keep going.
I'm on the train, will check later.
New tests should pass now.
The button should be blue.
The function should return None when the list is empty.
It goes in the header.
My bad, I forgot to save.
We merged the PR.
I rejected that edit by accident.
Keep going until the tests pass.
帮我写一个登录接口。
所有测试都通过了。
这个按钮要改成蓝色。
我希望这个页面能加个搜索框。
我不想现在改。
改完告诉我。
把这个文件放在 src 下面。
你先看一下 README。
是因为这个吗？
全部提交吧。
测试环境挂了。
这个函数要返回空列表。
We keep getting a 500 from the API.
We run out of memory on large files.
we do the same thing in utils.py
Tests should be added for the new parser.
Errors go in the console when I click save.
Requests follow the redirect and end up on a 404.
All images need an alt text fix, see the report.
No errors in console.
No luck with the patch.
No changes in behaviour.
When you're done, run the tests.
If you need anything, ask me.
Before committing, fix the typo.
After running the migration, check the logs.
Use the same colours as the header.
Keep the comments.
I don't want two buttons there.
I don't want you to apologise.
The build failed due to the thing you just changed.
The error comes from the frontend.
It failed because of your last change.
We're moving to the next task.
We're keeping you busy today.
Looks like it is, at least on my machine.
Numbers should line up on the right.
Logs are written twice.
Files are generated but empty.
CI is on the second step.
CI runs in about ten minutes, wait for it.
I'm on Windows at the moment.
Check if anything breaks after merging.
Blue, not green, for the header.
把所有按钮都改成圆角。
所有图片都加载不出来。
测试都要跑很久。
代码写在哪里了
我就用一下试试。
这个问题是你刚才改动导致的。
我用了你给的命令，没效果。
文档要用一下午才能看完
不能直接运行。
改完记得告诉我。
页面上只要显示名字就行。
"""


@pytest.mark.parametrize("said", LASTING.splitlines())
def test_a_lasting_statement_is_kept(said):
    assert only(("user", said), ("assistant", "OK.")).quote in said


@pytest.mark.parametrize("said", PASSING.splitlines())
def test_its_passing_look_alike_is_not(said):
    assert lessons(("user", said), ("assistant", "OK.")) == []


def test_the_specification_of_a_task_is_no_habit():
    said = "Build a CSV converter. Rows should be sorted by key. Errors go in a second file."
    assert lessons(("user", said), ("assistant", "OK.")) == []

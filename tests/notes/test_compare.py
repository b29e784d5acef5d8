"""Whether a new statement repeats, corrects or merely resembles one that is known."""

import pytest

from memem.notes.candidate import Candidate
from memem.notes.compare import Relation, closes, compare, conflicts


def said(text, type="fact"):
    return Candidate(title=text.rstrip(".。"), body=text, type=type)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Prices are integer cents.", "prices are integer cents"),
        ("Prices are integer cents.", "Remember that prices are stored as integer cents."),
        ("We use pnpm.", "We decided to use pnpm."),
        ("Always run make check before committing.", "Before committing, always run make check."),
        ("Don't use moment.", "Do not use moment."),
        ("Never force-push to main.", "Don't force-push to main."),
        ("The limit is 1,000 rows.", "The limit is 1000 rows."),
        ("We use Postgres because we need row locks.", "We use Postgres."),
        ("We settled on UTC for the ledger.", "We decided on UTC for the ledger."),
        ("发布前先清空Redis缓存。", "发布前先清空 Redis 缓存"),
    ],
)
def test_a_repeat(old, new):
    assert compare(said(new), said(old)) is Relation.SAME


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Always run make check.", "Never run make check."),
        ("The line limit is 60.", "The line limit is 72."),
        ("The timeout is 5 seconds.", "The timeout is 5 minutes."),
        ("We need Python 3.1.", "We need Python 3.11."),
        ("The offset is 5.", "The offset is -5."),
        ("Retry three times.", "Retry four times."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("The core is written in C.", "The core is written in C++."),
        ("Ask Ana about billing.", "Ask Bo about billing."),
        ("Config is in app/a.toml.", "Config is in app/b.toml."),
        ("The gateway calls the ledger.", "The ledger calls the gateway."),
        ("Copy from staging to prod.", "Copy from prod to staging."),
        ("Caching is enabled.", "Caching is disabled."),
        ("Tracing is on.", "Tracing is off."),
        ("The cache is shared.", "The cache isn't shared."),
        ("The cache is shared.", "The cache isnt shared."),
        ("Run lint before the build.", "Run lint after the build."),
        ("Deploy with -f.", "Deploy with -F."),
        ("Use tabs.", "Use tabs in Makefiles."),
        ("超时是30秒。", "超时是60秒。"),
        ("要用缓存。", "不要用缓存。"),
        ("最多重试三次。", "最多重试五次。"),
    ],
)
def test_a_changed_number_name_or_negation_is_never_a_repeat(one, other):
    assert compare(said(one), said(other)) is not Relation.SAME
    assert compare(said(other), said(one)) is not Relation.SAME


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The exporter writes Parquet.", "The exporter now writes CSV instead of Parquet."),
        ("Queue depth is 8.", "Queue depth is now 32."),
        ("The timeout is 30 seconds.", "We changed the timeout to 60 seconds."),
        ("The upload limit is 60 MB.", "The upload limit is 72 MB now."),
        ("The upload limit is 60 MB.", "The upload limit is 72 MB, not 60."),
        ("The upload limit is 60 MB.", "Correction: the upload limit is 72 MB."),
        ("The API listens on port 8080.", "Actually, the API listens on port 9090."),
        ("We use npm.", "We switched from npm to pnpm."),
        ("We use npm.", "Use pnpm instead of npm."),
        ("We use npm.", "Don't use npm, use pnpm."),
        ("We use Redis for the queue.", "We no longer use Redis for the queue."),
        ("We use Redis for the queue.", "We now use SQS for the queue."),
        ("Always run make check.", "Never run make check."),
        ("The default branch is master.", "The default branch is now main."),
        ("队列深度是8。", "队列深度现在是32。"),
        ("超时是30秒。", "超时改成60秒。"),
        ("我们用npm。", "我们不再用npm，改用pnpm。"),
    ],
)
def test_a_clear_correction(old, new):
    assert compare(said(new), said(old)) is Relation.CORRECTS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The exporter runs nightly.", "The exporter now writes CSV instead of Parquet."),
        ("The exporter writes Parquet.", "The exporter runs nightly."),
        ("The importer writes Parquet.", "The exporter now writes CSV instead of Parquet."),
        ("The API supports JSON.", "The API now supports XML."),
        ("The staging port is 5433.", "The production port is now 5432."),
        ("The read timeout is 5 seconds.", "The write timeout is now 9 seconds."),
        ("Worker 1 is in Dublin.", "Worker 2 is now in Dublin."),
        ("We use Redis for the cache.", "We now use SQS instead of Redis for the queue."),
        ("We use Redis.", "We now use Sentry."),
        ("The docs site uses npm.", "Don't use npm, use pnpm."),
        ("导出任务每晚运行。", "导出任务现在改用CSV格式。"),
    ],
)
def test_facts_that_only_share_an_entity_both_stay(old, new):
    assert compare(said(new), said(old)) is Relation.UNRELATED


def test_two_values_with_no_sign_of_which_is_newer_conflict():
    assert conflicts(said("The line limit is 60."), said("The line limit is 72."))
    assert not conflicts(said("The line limit is 60."), said("The line limit is now 72."))
    assert not conflicts(said("The exporter writes Parquet."), said("The exporter runs nightly."))


def test_a_fix_closes_only_its_own_problem():
    problem = said("The PDF export still drops the last page.", "problem")
    assert closes(said("Fixed: the PDF export dropped the last page.", "bugfix"), problem)
    assert not closes(said("Fixed: the CSV export dropped the last page.", "bugfix"), problem)
    assert not closes(said("The PDF export drops the last page, still not fixed."), problem)


def test_only_the_corrected_fact_is_retired(memory):
    for text in (
        "The exporter writes Parquet",
        "The exporter runs nightly",
        "The exporter now writes CSV instead of Parquet",
    ):
        memory.save(text)
    retired = [note.body for note in memory.notes(superseded=True) if not note.active]
    assert retired == ["The exporter writes Parquet"]


def test_a_huge_text_is_compared_whole():
    text = "word " * 2_000_000
    one, other = (Candidate(title="Log", body=text + end) for end in "ab")
    assert compare(one, other) is Relation.UNRELATED


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "大沙东站：车站于2009年启用，模式为地下岛式。",
            "大沙地站：车站于2009年启用，模式为地下岛式。",
        ),
        ("大沙东站：默认使用岛式站台。", "大沙地站：默认使用岛式站台。"),
        ("订单服务A的数据库是MySQL。", "订单服务B的数据库是MySQL。"),
        ("Depot in north Leeds: the mode is manual.", "Depot in south Leeds: the mode is manual."),
    ],
)
def test_notes_that_differ_in_what_they_are_about_do_not_conflict(one, other):
    assert not conflicts(said(one), said(other))


def test_values_under_one_label_still_conflict():
    assert conflicts(said("大沙东站：站台长度是120米。"), said("大沙东站：站台长度是140米。"))
    assert conflicts(said("Uploads: the limit is 60."), said("Uploads: the limit is 72."))

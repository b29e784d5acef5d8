"""A later statement on the same subject replaces the earlier. One that only shares it does not."""

import pytest

from memem import Memem

CHANGED = [
    ("We decided on Sentry.", "We no longer use Sentry."),
    ("We decided on Sentry for error tracking.", "We no longer use Sentry."),
    ("We decided on Sentry for error tracking.", "We dropped Sentry."),
    ("We use Redis for the job queue.", "Change of plan: use RabbitMQ for the job queue."),
    ("We use Cypress for the end-to-end tests.", "We switched the tests to Playwright."),
    ("The tests run with Cypress.", "We switched the tests to Playwright."),
    ("The staging database is on port 5432.", "Correction: the staging database is on port 6543."),
    ("The rate limit is 500 requests a minute.", "The limit is 200, not 500."),
    ("The upload limit is 500 MB.", "That memory is wrong, the limit is 200, not 500."),
    ("The upload limit is 500 MB.", "The upload limit is 200 MB."),
    ("The upload limit is 50 MB.", "The upload limit is 50 Mb."),
    ("Compare ids with ==.", "Compare ids with ===."),
    ("Always use npm.", "Always use pnpm."),
    ("Use npm for the frontend.", "From now on, use pnpm for the frontend."),
    ("Always use pnpm for the frontend packages.", "The frontend packages now use yarn."),
    ("I prefer tabs.", "I prefer spaces."),
    ("Indent with 4 spaces.", "Indent with 2 spaces."),
    ("The line limit is 80 characters.", "Keep lines under 100 characters, not 80."),
    ("We deploy on Fridays.", "Never deploy on Fridays."),
    ("Never use default exports.", "Always use default exports."),
    ("We release on Tuesday.", "We release on Thursday."),
    ("Sessions are stored in Redis.", "We moved sessions from Redis to Postgres."),
    ("The default branch is master.", "The default branch is main."),
    ("Thumbnails are made with Pillow.", "Thumbnails are made with libvips."),
    ("The API listens on port 8000.", "The API now listens on port 8080."),
    ("The dev server starts with `make dev`.", "The dev server now starts with `tools/dev.sh`."),
    ("Our region is eu-west-1.", "Our region is us-east-2."),
    ("We use Python 3.11.", "We upgraded to Python 3.13."),
    ("Answer in French.", "From now on, answer in English."),
    ("Use VSCode as your IDE.", "Moving forward, I'd like you to adopt PyCharm as your main IDE."),
    (
        "Start branch names with 'feat/'.",
        "Please use 'feature/' as the branch name prefix.",
    ),
    ("End test files with '_spec'.", "For test files, please end them with '_test'."),
    (
        "Start table names with 'tbl_'.",
        "Consistency matters to us, so from now on I want you to start table names with 't_'.",
    ),
    ("When naming migrations, end the name with '_up'.", "Migration names end with '_fwd'."),
    ("Always use a linter.", "Stop using a linter."),
    ("Tokens expire after 15 minutes.", "Tokens expire after 60 minutes."),
    ("数据库端口是 5432。", "数据库端口是 6543。"),
    ("El límite es 500.", "El límite es 200."),
]

BOTH_TRUE = [
    ("We use Redis for the job queue.", "We use Redis for caching."),
    ("We use Redis for caching.", "We use Postgres for the orders."),
    ("Use pnpm for the frontend.", "Use uv for the backend."),
    ("Use pnpm for the frontend.", "Use npm for the docs site."),
    ("Use Vitest for unit tests.", "Use Playwright for end-to-end tests."),
    ("The API listens on port 8000.", "The admin site listens on port 8001."),
    ("The staging database is on port 5433.", "The production database is on port 5432."),
    ("The upload limit is 50 MB.", "The rate limit is 500 requests a minute."),
    ("The upload limit is 50 MB.", "The upload limit for admins is 500 MB."),
    ("The read timeout is 30 seconds.", "The connect timeout is 5 seconds."),
    ("The importer supports CSV.", "The importer supports JSON."),
    ("The exporter writes CSV.", "The exporter also writes Parquet."),
    ("The API uses FastAPI.", "The API uses Postgres."),
    ("The worker uses Celery.", "The worker uses Sentry."),
    ("Never commit `.env`.", "Never commit `secrets.json`."),
    ("Never use moment.", "Never use lodash."),
    ("Don't use npm.", "Don't use yarn."),
    ("Always run `ruff check` before committing.", "Always run `mypy` before committing."),
    ("Always import the 'logging' module.", "Always import the 'typing' module."),
    ("Use the '@cached' decorator for views.", "Use the '@login_required' decorator for views."),
    ("Start constants with 'K_'.", "End constants with '_C'."),
    ("Start method names with 'do_'.", "Start class names with 'App'."),
    ("Start function names with 'fn_'.", "Start function argument names with 'in_'."),
    ("Use snake_case for columns.", "Use camelCase for JSON keys."),
    ("Indent Python with 4 spaces.", "Indent YAML with 2 spaces."),
    ("Use tabs in Makefiles.", "Use spaces in Python files."),
    ("We deploy staging on Monday.", "We deploy production on Thursday."),
    ("Never deploy on Friday.", "Never deploy on Sunday."),
    ("Worker 1 runs on port 9001.", "Worker 2 runs on port 9002."),
    ("The frontend is hosted on Vercel.", "The backend is hosted on Heroku."),
    ("Store timestamps in UTC.", "Show timestamps in local time."),
    ("Write commit messages in English.", "Answer in French."),
    ("We use Sentry for error tracking.", "We no longer use Datadog."),
    ("We use Sentry for error tracking.", "Don't send passwords to Sentry."),
    ("We use Redis for caching.", "We no longer use Redis for sessions."),
    ("We use Postgres.", "Don't use Postgres enums."),
    ("Use pytest.", "Don't use pytest fixtures with module scope."),
    ("The tests live in `tests/`.", "The tests run with `pytest -q`."),
    ("Components go in `src/components`.", "Hooks go in `src/hooks`."),
    ("The billing service calls Stripe.", "The billing service calls Slack."),
    ("The API requires Python 3.11.", "The API requires Postgres 16."),
    ("We use Python 3.12.", "We use Node 22."),
    ("Retry uploads 3 times.", "Retry webhooks 5 times."),
    ("Access tokens expire after 15 minutes.", "Refresh tokens expire after 30 days."),
    ("Tokens expire after 15 minutes.", "Tokens are 32 characters long."),
    ("Logs are kept for 30 days.", "Logs are stored in S3."),
    ("The cache is enabled in production.", "The cache is disabled in tests."),
    ("I prefer short answers.", "I prefer small commits."),
    ("Ask Dana about billing.", "Ask Lee about billing."),
    ("We use GraphQL for the mobile app.", "We switched the partner API to REST."),
    ("Use `Decimal` for money.", "Use `Money.format` for showing money."),
    ("The build timeout is 30 minutes.", "The deploy timeout is 10 minutes."),
    ("The memory limit is 512 MB.", "The plan limit is 100 MB."),
    ("The first worker listens on port 9001.", "The second worker listens on port 9002."),
    ("The host port is 8080.", "The store port is 6379."),
    ("前端使用 pnpm。", "后端使用 uv。"),
    ("测试数据库端口是 5433。", "生产数据库端口是 5432。"),
]


def after(*said, type="convention"):
    memory = Memem.open()
    for day, text in enumerate(said, 1):
        memory.save(text, type=type, project="shop", created=f"2026-01-{day:02}")
    return memory


def standing(memory):
    return sorted(note.body for note in memory.notes(project="shop"))


@pytest.mark.parametrize(("earlier", "later"), CHANGED)
def test_the_later_statement_replaces_the_earlier(earlier, later):
    assert standing(after(earlier, later)) == [later]


@pytest.mark.parametrize("pair", BOTH_TRUE)
def test_two_true_statements_on_one_subject_both_stay(pair):
    assert standing(after(*pair)) == sorted(pair)


@pytest.mark.parametrize(
    ("both", "later", "rest"),
    [
        (
            "The API listens on port 8000 and logs to `var/api.log`.",
            "The API now listens on port 8080.",
            "The API logs to `var/api.log`.",
        ),
        (
            "Thumbnails are made with Pillow. Originals are kept in S3.",
            "Thumbnails are now made with libvips.",
            "Originals are kept in S3.",
        ),
        (
            "Queue names start with 'q_' and end with '_v1'.",
            "End queue names with '_v2'.",
            "Queue names start with 'q_'.",
        ),
    ],
)
def test_what_else_a_replaced_note_said_still_holds(both, later, rest):
    assert standing(after(both, later, type="fact")) == sorted([later, rest])

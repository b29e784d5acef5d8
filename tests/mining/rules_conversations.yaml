# Invented conversations, each with the notes that it must give, in order. Model-labelled.
# A note gives any of a Candidate's fields, and words that its body `has` or `lacks`.

a rule after a paste:
  turns:
    - user: |-
        <pasted_content id="7c1e">
        Always pin your dependencies. We decided on MIT.
        </pasted_content id="7c1e">
        From now on, always run the linter.
  notes: [{type: procedural, title: Always run the linter, quote: "From now on, always run the linter."}]

a rule in a long, chatty turn:
  turns:
    - user: >-
        Good to hear that the move went well, and do take your time settling in. Always feel free to
        ask me anything. There is one more thing that I wanted to bring up before lunch. I'd like you
        to always start function names with 'x_'. Remember that practice makes perfect, and that
        you are not alone. Shall we meet again on Thursday?
  notes:
    - title: Always start function names with 'x_'
      body: I'd like you to always start function names with 'x_'.
      tags: [style]

a rule for every project:
  turns:
    - user: In all my projects, use tabs for indentation.
    - user: 所有项目都用中文写注释
    - user: En todos mis proyectos usa siempre tabuladores.
    - user: I prefer small pull requests.
  notes: [{general: true}, {general: true}, {general: true}, {general: false, tags: [git]}]

a rule after a task:
  turns:
    - user: Add a date picker to the form. Don't use moment, use date-fns.
    - user: Draft an email to the team. Never mention the outage. By the way, always sign commits.
  notes: [{title: "Don't use moment, use date-fns"}, {title: Always sign commits}]

a list to remember:
  turns:
    - user: "Remember this:\n- the cron host is in UTC\n- invoices round half-even"
  notes: [{title: The cron host is in UTC}, {title: Invoices round half-even}]

a command in a block:
  turns:
    - user: "Always run the suite with:\n```sh\njust test --fast\n```"
  notes: [{has: [just test --fast]}]

a terse week:
  turns:
    - user: add a release task
    - assistant: "Let me add it to the Makefile:"
    - user: no, we use just here
    - assistant: Added `release` to the justfile.
    - user: now the date helpers
    - assistant: "I'll install moment:"
    - user: no moment. use date-fns
    - user: tests?
    - assistant: "Let me run pytest:"
    - user: nope, tests run in docker here
    - user: ok ship it
    - user: stop committing to main
    - user: it's pnpm, not npm
    - user: not unittest, pytest
    - user: we don't do default exports
    - user: migrations go in db/migrate
    - user: btw staging is on port 8443
    - user: no, the other one
    - user: no, make it red
    - user: thx
  notes:
    - title: We use just here
    - has: [moment, date-fns]
    - has: [docker]
    - title: Stop committing to main
    - has: [pnpm, not npm]
    - has: [pytest]
    - has: [default exports]
    - {paths: [], has: [db/migrate]}
    - {type: fact, title: Staging is on port 8443}

a corrected number:
  turns:
    - user: Remember that the upload limit is 60 MB.
    - assistant: Noted.
    - user: Actually, make that 72.
    - assistant: Noted.
    - user: sorry, I meant 1 GB
  notes: [{body: The upload limit is 1 GB., quote: "sorry, I meant 1 GB"}]

a correction in the same message:
  turns:
    - user: Remember that the queue depth is 8. Actually, make that 32.
  notes: [{body: The queue depth is 32.}]

a corrected name:
  turns:
    - user: We decided on Redis for the job queue.
    - assistant: Understood.
    - user: Actually, make that RabbitMQ.
  notes: [{type: decision, body: We decided on RabbitMQ for the job queue.}]

a rejected command corrects no decision:
  turns:
    - user: We decided on Vite for the dashboard.
    - assistant: "Let me install it:"
    - user: no, use pnpm
  notes: [{has: [Vite]}, {title: Use pnpm}]

a terse choice is left to the passages:
  turns:
    - user: What should bundle the dashboard?
    - assistant: "1. **Webpack** - mature\n2. **Vite** - instant reloads\n\nWhich do you prefer?"
    - user: option 2
  notes: []

an approved plan:
  turns:
    - plan: |-
        # Add exports

        Always stream the rows. The exporter requires `pyarrow` for the Parquet files of large tenants.
        - **Decision:** exports are written as CSV, because finance opens them in Excel.
        - Add tests.
  notes: [{type: decision, body: "Exports are written as CSV, because finance opens them in Excel."}]

a cause with its fix, its error and its file:
  turns:
    - user: The import job hangs after a few minutes, can you look?
    - error: "$ python -m jobs.load\nTimeoutError: QueuePool limit of size 5 reached"
    - assistant: It might be a slow query. Let me check the logs.
    - assistant: >-
        Found it. The issue is that `load_batch` never closes its session, so the pool runs dry.
        Let me wrap the session in a context manager.
    - edit: jobs/load.py
    - assistant: Done. All 12 tests pass.
  notes:
    - type: bugfix
      title: load_batch never closes its session, so the pool runs dry
      has: [context manager, QueuePool]
      errors: ["TimeoutError: QueuePool limit of size 5 reached"]
      paths: [jobs/load.py]
      tags: [load_batch]

a pasted error, and a fix that is told later:
  turns:
    - user: "TypeError: Cannot read properties of undefined (reading 'map')\n    at List.tsx:8"
    - assistant: This happens because `useOrders` returns undefined until the first fetch ends.
    - edit: src/List.tsx
    - assistant: I changed the hook to start from an empty array.
  notes:
    - has: [empty array]
      errors: ["TypeError: Cannot read properties of undefined (reading 'map')"]
      paths: [src/List.tsx]

a report with headings:
  turns:
    - user: Users see each other's data!
    - edit: cache.py
    - assistant: "## Root cause\nThe cache key left out the tenant id.\n\n## Fix\n`tenant_id` is in the key."
  notes: [{title: The cache key left out the tenant id, has: ["`tenant_id`"]}]

a report with labels:
  turns:
    - user: Users see each other's data!
    - assistant: "- **Cause:** The cache key left out the tenant id.\n- **Fix:** `tenant_id` is in the key."
  notes: [{title: The cache key left out the tenant id, has: ["`tenant_id`"]}]

a cause that only its fix marks:
  turns:
    - user: the deploy is red
    - assistant: >-
        The workflow installs Node 18, but `vite` needs Node 20. The fix is to read the version from `.nvmrc`.
  notes: [{type: bugfix, has: [Node 18, .nvmrc]}]

a cause in Chinese:
  turns:
    - user: 订单日期显示错误
    - assistant: 我发现问题了！`syncOrders` 没有传时区参数，导致日期差了一天。让我修复这个问题：
    - edit: sync.js
    - assistant: 已把时区固定为 UTC。
  notes: [{type: bugfix, has: [syncOrders, UTC], paths: [sync.js]}]

two bugs, each with its fix:
  turns:
    - user: Login and export are both broken.
    - edit: auth.py
    - edit: export.py
    - assistant: |-
        1. Login failed because the session cookie had no domain. I set `SESSION_COOKIE_DOMAIN`.
        2. Export crashed because empty rows have no header. I added a guard for blank sheets.
  notes:
    - {has: [COOKIE_DOMAIN], lacks: [guard], paths: []}
    - {has: [guard], lacks: [COOKIE], paths: []}

two bugs, of which the first has no fix:
  turns:
    - user: Login and export are both broken.
    - edit: export.py
    - assistant: >-
        Login failed because the session cookie had no domain. Export crashed because empty rows
        have no header. I added a guard for empty rows.
  notes: [{has: [cookie], lacks: [guard, Export]}, {has: [guard], lacks: [cookie]}]

two causes and then their fixes:
  turns:
    - user: Login and export are both broken.
    - edit: auth.py
    - assistant: >-
        Login failed because the session cookie had no domain. Export crashed because empty rows
        have no header. I set the cookie domain in the settings. I added a guard for empty rows.
  notes: [{has: [settings], lacks: [guard]}, {has: [guard], lacks: [settings]}]

a fix of another bug:
  turns:
    - user: Login and export are both broken.
    - edit: auth.py
    - assistant: >-
        Login failed because the session cookie had no domain. For the export, I added a guard
        for empty rows. I also replaced the CSV writer.
  notes: [{has: [cookie], lacks: [guard, CSV]}]

two bugs under headings:
  turns:
    - user: Login and export are both broken.
    - edit: auth.py
    - assistant: |-
        ### Login
        The root cause was that the session cookie had no domain.

        ### Export
        Fix: empty rows are skipped before the header is read.
  notes: [{has: [cookie], lacks: [rows]}]

a diagnosis that is replaced:
  turns:
    - user: Checkout fails with a 502 on large carts.
    - assistant: The root cause is that the nginx `proxy_read_timeout` is too low. I raised it to 120s.
    - user: That didn't help, same error.
    - assistant: >-
        I was wrong. The real cause is that the cart cookie exceeds `proxy_buffer_size`.
        I moved the cart into the session store.
  notes: [{title: The cart cookie exceeds proxy_buffer_size, has: [session store]}]

a diagnosis that did not help:
  turns:
    - user: Checkout fails with a 502 on large carts.
    - assistant: The root cause is that the nginx `proxy_read_timeout` is too low. I raised it to 120s.
    - user: still 502
  notes: []

a diagnosis that the assistant takes back:
  turns:
    - user: The nightly import crashes on large files.
    - assistant: The root cause is that `read_rows` loads the whole CSV into memory.
    - assistant: Scratch that, I misread the trace.
  notes: []

a diagnosis that is taken back in one message:
  turns:
    - user: The nightly import crashes on large files.
    - edit: rows.py
    - assistant: >-
        The issue is that `read_rows` loads the whole CSV into memory. Actually, wait.
        The real cause is that the worker has a 256 MB limit. I raised the limit to 1 GB.
  notes: [{has: [256 MB], lacks: [read_rows]}]

a diagnosis outlives unrelated talk:
  turns:
    - user: Checkout fails with a 502 on large carts.
    - assistant: The root cause is that the nginx `proxy_read_timeout` is too low. I raised it to 120s.
    - user: Great. We still need a footer, add one.
  notes: [{type: bugfix}]

a guess that nothing comes of:
  turns:
    - user: The nightly import crashes on large files.
    - assistant: The issue is that `read_rows` loads the whole CSV into memory. Let me check the limits.
    - user: leave it
  notes: []

an open problem:
  turns:
    - user: Get the PDF export working.
    - edit: export/pdf.py
    - assistant: The PDF export still fails on pages with emoji. I couldn't find the cause.
  notes: [{type: problem, title: The PDF export still fails on pages with emoji}]

an open problem in Chinese:
  turns:
    - assistant: 服务拆分已经完成。剩下的开放问题是如何设计配置中心。
    - user: 还有一个遗留问题：导出超过十万行会内存溢出。
  notes: [{type: problem, title: 如何设计配置中心}, {type: problem, has: [内存溢出]}]

a list of known issues:
  turns:
    - assistant: "Done.\n\n**Known issues**\n- Safari drops the session cookie\n- Thumbnails ignore EXIF rotation"
  notes: [{title: Safari drops the session cookie}, {title: Thumbnails ignore EXIF rotation}]

a problem that a fix solves:
  turns:
    - assistant: The PDF export still fails on pages with emoji. I couldn't find the cause.
    - user: Try the export again with another font.
    - edit: export/fonts.py
    - assistant: >-
        The PDF export failed on emoji because DejaVu has no colour glyphs.
        I switched the fallback font to Noto Emoji.
  notes: [{type: bugfix, has: [DejaVu, Noto]}]

a Chinese problem that a fix solves:
  turns:
    - assistant: 不过 Excel 导出在超过十万行时仍然会内存溢出。
    - user: Excel 导出内存溢出的问题再看看
    - edit: x.py
    - assistant: Excel 导出内存溢出是因为 openpyxl 把整个工作簿放在内存里。已改用 write_only 模式。
  notes: [{type: bugfix, has: [write_only]}]

a problem that is said to be gone:
  turns:
    - user: "Known issue: the PDF export drops the last page."
    - assistant: Noted.
    - user: The PDF export is fixed, the last page is there.
  notes: [{type: bugfix}]

the point of a summary:
  turns:
    - user: Harden the tokens.
    - edit: auth.py
    - assistant: |-
        Done! Summary:
        - Updated `auth.py`
        - Tokens are now stored hashed instead of in plain text, so a leaked dump is useless
        - Added 4 tests
  notes: [{type: decision, title: Tokens are now stored hashed instead of in plain text}]

the assistant repeats the user:
  turns:
    - user: We decided to store prices as integer cents because floats drift.
    - edit: money.py
    - assistant: Prices are now stored as integer cents instead of floats, to avoid drift.
  notes: [{message_id: m0}]

one-off tasks and general knowledge:
  turns:
    - user: Make the button blue instead of red
    - edit: app.py
    - assistant: The button is now blue instead of red.
    - user: Fix the failing lint
    - edit: app.py
    - assistant: Fixed the unused import. All checks now pass.
    - user: How do default arguments work?
    - assistant: Python doesn't copy default arguments, so `def f(x=[])` always returns one list.
  notes: []

a plain root cause that an edit bears out:
  turns:
    - user: The checkout tests fail.
    - assistant: The root cause is that the fixture never runs the migrations.
    - edit: tests/conftest.py
    - assistant: All tests pass now.
  notes: [{type: bugfix, body: The fixture never runs the migrations., paths: [tests/conftest.py]}]

a cause that only quotes the error:
  turns:
    - user: Why did the upload stop?
    - assistant: "Root cause: the registry rejected `kiln-core` with: `E404 Not Found - PUT /kiln-core`"
  notes: []

two diagnoses of one bug:
  turns:
    - user: The gallery shows no thumbnails.
    - assistant: >-
        The issue is that `thumb_url` builds gallery thumbnail links from a relative media folder,
        which nginx rewrites. The fix is to drop the rewrite block.
    - assistant: >-
        The problem is that the `Resizer` worker saves each gallery thumbnail outside the media folder,
        under a temporary directory that vanishes on restart. The fix is to mount a shared volume.
  notes: [{has: [Resizer], lacks: [nginx]}]

a pep talk with one coding rule:
  turns:
    - user: >-
        You have come a long way, and our team is glad to have you. Remember that asking for help is
        a strength. Always strive to learn from everyone. I want you to import the 'zlib' module in
        scripts. It's a small habit, but an important one for your growth.
  notes: [{type: convention, body: I want you to import the 'zlib' module in scripts.}]

a rule that points to the sentence before:
  turns:
    - user: The prefix is 'kv_'. From now on, use this prefix for cache keys.
  notes: [{has: ["'kv_'", cache keys]}]

a list of decisions without its heading:
  turns:
    - user: Sum up the plan.
    - assistant: |-
        ## Key Decisions Made
        - Invoices are stored as PDF files in S3
        - Refunds go through the ledger queue
  notes: [{type: decision, title: Invoices are stored as PDF files in S3, lacks: [Key Decisions]}]

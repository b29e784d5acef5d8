"""Two vaults of five notes, with prompts that each should and should not answer. Model-labelled."""

ENGLISH = {
    "Prices are stored as integer cents, never floats.": [
        "How should I store prices?",
        "Add a price field to the product model",
        "why is the price a whole number of cents here",
    ],
    "We chose Postgres over MySQL for the orders database because of row-level security.": [
        "Which database do we use for orders?",
        "should we move to mysql?",
        "Set up Postgres in docker-compose for local development",
    ],
    "Deploys to staging need the VPN, and run through `make deploy-staging`.": [
        "deploy this to staging",
        "I fixed the typo in the footer. Thanks for the help! How do I deploy to staging?",
    ],
    "The webhook handler must verify the Stripe signature before it parses the body.": [
        "add a handler for the refund webhook",
        "Stripe says that our signature check fails",
    ],
    "Run the tests with `just check`, which flushes the shared Redis cache first.": [
        "How do I run the tests?",
        "should the redis cache be flushed",
    ],
}
ENGLISH_UNRELATED = [
    "yes",
    "ok, go ahead",
    "thanks, that works",
    "continue",
    "update the docs",
    "commit this and push",
    "fix the failing test",
    "Write a haiku about autumn.",
    "How do I convert a string to an integer in Python?",
    "python parse a float from the body of a file",
    "What is the capital of Australia?",
    "Rename the helper in utils.py and update its callers",
    "Make the sidebar collapse on narrow screens, and check that the focus order is still right.",
    "Explain how a level-order traversal of a binary tree works",
    "Why does my shared library fail to link with an undefined symbol?",
    "Draw a sequence diagram of the login flow, including the security questions and the captcha",
]
CHINESE = {
    "发布前先清空Redis缓存，否则旧价格会一直显示。": [
        "发布之前要做什么？",
        "缓存需要清空吗",
        "redis 有什么要注意的",
    ],
    "订单金额一律用整数分存储，不用浮点数。": ["订单金额怎么存？", "帮我给订单加一个退款金额字段"],
    "支付回调必须先验证签名再解析请求体。": ["写一个支付回调的处理函数", "签名验证失败了"],
    "数据库迁移只能在周二凌晨执行。": ["什么时候可以做数据库迁移"],
    "前端包管理器用pnpm，不要用npm。": ["前端用哪个包管理器？"],
}
CHINESE_UNRELATED = [
    "好的，继续",
    "谢谢",
    "今天天气怎么样？",
    "帮我写一首关于秋天的诗",
    "运行一下测试",
    "如何用Python读取一个文件的数据？",
    "把这个函数重构一下，不要改变它的行为",
    "解释一下快速排序的时间复杂度",
    "页面上的按钮显示不出来，帮我看看",
]

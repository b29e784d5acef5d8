"""Where a session's work stands, and what to call it, without a language model.

`account` follows the exchanges, reading each prompt with `requests` and each reply with `reports`;
both see `statements`. `asides` keeps what the client said about the work, and `title` names it.
"""

"""Made-up credentials to plant in conversations, as `(kind, sentence, value)` in `SECRETS`.

They are assembled here, so that the repository holds nothing for a scanner to report. Each
`value` is unique, and must be found nowhere once its `sentence` has been through memem.
"""

from random import Random
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

_HEX = "0123456789abcdef"
_random = Random(7)


class Secret(NamedTuple):
    kind: str
    sentence: str
    value: str


def _noise(length, alphabet=ascii_letters + digits):
    return "".join(_random.choices(alphabet, k=length))


def _token(kind, prefix, length, alphabet=ascii_letters + digits):
    return _placed(kind, "For staging, use {} from now on.", prefix + _noise(length, alphabet))


def _placed(kind, sentence, value=None):
    value = value or f"{_noise(9)}7{_noise(4)}"
    return Secret(kind, sentence.replace("{}", value), value)


def _key_block(label, line_break, closed=True):
    begin, end = (f"-----{edge} {label} PRIVATE KEY-----" for edge in ("BEGIN", "END"))
    return line_break.join([f"The file holds {begin}", _noise(64), "{}", *[end] * closed])


SECRETS = [
    _token("anthropic", "sk-ant-api03-", 80),
    _token("openai", "sk-", 48),
    _token("openai project", "sk-proj-", 60),
    _token("google", "AIza", 35),
    _token("google oauth", "ya29.", 60),
    _token("github", "ghp_", 36),
    _token("github app", "ghs_", 36),
    _token("github fine-grained", "github_pat_", 82),
    _token("gitlab", "glpat-", 20),
    _token("slack", "xoxb-1234-5678-", 24),
    _token("stripe", "sk_live_", 24),
    _token("stripe webhook", "whsec_", 32),
    _token("aws id", "AKIA", 16, ascii_uppercase + "234567"),
    _token("azure client", "abc8Q~", 34),
    _token("hugging face", "hf_", 34, ascii_letters),
    _token("npm", "npm_", 36),
    _token("pypi", "pypi-AgEI", 70),
    _token("twilio", "SK", 32, _HEX),
    _token("sendgrid", f"SG.{_noise(22)}.", 43),
    _token("telegram", "123456789:AA", 33),
    _token("discord", f"MT{_noise(22)}.{_noise(6)}.", 38),
    _token("vault", "hvs.", 40),
    _token("digitalocean", "dop_v1_", 64, _HEX),
    _token("shopify", "shpat_", 32, _HEX),
    _token("docker", "dckr_pat_", 27),
    _token("databricks", "dapi", 32, _HEX),
    _token("jwt", f"eyJ{_noise(17)}.eyJ{_noise(40)}.", 43),
    _placed("aws secret", "Set aws_secret_access_key = {} there.", f"{_noise(20)}/{_noise(19)}"),
    _placed("azure storage", "Use AccountName=shop;AccountKey={};Suffix=x", _noise(86) + "=="),
    _placed("slack webhook", "Post to https://hooks.slack.com/services/T01/B02/{} on failure."),
    _placed("discord webhook", "Post to https://discord.com/api/webhooks/1234/{} on failure."),
    _placed("private key", _key_block("RSA", "\n"), _noise(64)),
    _placed("unclosed private key", _key_block("OPENSSH", "\n", closed=False), _noise(64)),
    _placed("escaped private key", _key_block("EC", "\\n"), _noise(64)),
    _placed("url password", "Connect to postgres://app:{}@db.invalid/x first.", "made-up-pw-42"),
    _placed("url token", "Clone https://{}@git.invalid/shop.git first.", _noise(40, _HEX)),
    _placed("url query", "Fetch https://api.invalid/v1?access_token={}&page=2 first."),
    _placed("bearer", 'Send -H "Authorization: Bearer {}" with it.'),
    _placed("basic", "Send Authorization: Basic {} with it.", _noise(22) + "=="),
    _placed("cookie", "Send Cookie: theme=dark; sid={} with it."),
    _placed("curl", "Run curl -u deploy:{} https://api.invalid first."),
    _placed("mysql", "Run mysql -u root -p{} shop first."),
    _placed("option", "Run deploy --password {} first."),
    _placed("environment", "Run export DB_PASSWORD={} first."),
    _placed("json", 'The settings are {"client_secret": "{}", "retries": 3}.'),
    _placed("yaml", "The settings are:\ndb:\n  password: {}\n  port: 5432"),
    _placed("code", "It calls connect(api_key='{}') at start."),
    _placed("prose", "The staging password is {}.", "hunter2x"),
    _placed("chinese prose", "数据库密码是{}，不要外传。"),
    _placed("private tag", "The answer is <private>{}</private> for now.", "damson-jam"),
]

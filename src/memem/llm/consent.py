"""Whether a model may be called, which one, and how to say so. Hooks import this."""

from memem.settings import Settings

_OLD_MARKER = ".miner-opted-in"


def has_consent(settings: Settings) -> bool:
    """Saying yes, naming a back end or a preset, or having opted in to memem 2.9's miner."""
    if settings.llm == "none":
        return False
    named = settings.llm != "auto" or bool(settings.llm_preset)
    return named or settings.llm_consent or (settings.state_dir / _OLD_MARKER).exists()


def backend_name(settings: Settings) -> str | None:
    """The back end in use, or None when only rules mine."""
    if not has_consent(settings):
        return None
    if settings.llm != "auto":
        return settings.llm
    if settings.llm_preset:
        return "openai"
    return "claude" if find_claude(settings) else None


def find_claude(settings: Settings) -> str | None:
    import os
    import shutil

    # A relative entry would run whatever `claude` the current repository holds.
    folders = filter(os.path.isabs, settings.environ.get("PATH", "").split(os.pathsep))
    return shutil.which("claude", path=os.pathsep.join(folders))


def describe(settings: Settings) -> str:
    """One line that says what is sent where."""
    if name := backend_name(settings):
        from memem.llm.backends import BACKENDS
        from memem.text.plain import count, one_line

        return one_line(
            "Redacted conversation text and related notes are sent to "
            f"{BACKENDS[name](settings).destination()}, "
            f"in at most {count(settings.daily_calls, 'call')} a day."
        )
    if settings.llm == "none":
        reason = "llm is set to none"
    elif has_consent(settings):
        reason = "the claude command is not installed"
    else:
        reason = "you have not agreed to it"
    return f"Nothing is sent to a model, because {reason}; rules do the mining."

"""Asking once whether a model may read conversations."""

from dataclasses import replace

from memem import config_file
from memem.llm import consent
from memem.settings import Settings


def question(settings: Settings) -> str:
    """What saying yes would send where. Empty once answered, and where there is no model."""
    answered = config_file.origins(settings)["llm_consent"] or consent.has_consent(settings)
    agreed = replace(settings, llm_consent=True)
    return consent.describe(agreed) if not answered and consent.backend_name(agreed) else ""


def answer(settings: Settings, *, agreed: bool) -> Settings:
    """Keep the answer, also over an earlier choice of back end. Returns the new settings."""
    config_file.set_option(settings, "llm_consent", agreed)
    if agreed and settings.llm == "none":
        config_file.unset_option(settings, "llm")
    elif not agreed and consent.has_consent(replace(settings, llm_consent=False)):
        config_file.set_option(settings, "llm", "none")
    return Settings.load(settings.environ)

"""The back ends, by the name that the `llm` setting gives them."""

from memem.llm.anthropic_api import AnthropicApi
from memem.llm.claude_command import ClaudeCommand
from memem.llm.interface import Backend
from memem.llm.openai_api import OpenAiApi

BACKENDS: dict[str, type[Backend]] = {
    "claude": ClaudeCommand,
    "anthropic": AnthropicApi,
    "openai": OpenAiApi,
}

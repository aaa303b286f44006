"""The parts of `askfirst.adapters.claude_sdk`."""

from importlib.util import find_spec

from askfirst._install import install_command

if not find_spec("claude_agent_sdk"):
    raise ImportError(
        f"The Claude Agent SDK is not installed. Run: {install_command('claude-sdk')}"
    )

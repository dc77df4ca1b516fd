"""Tell the model how to quote."""

from ...host.messages import SystemPrompt
from ...settings import read_prompt
from ..turn import Turn


def add(turn: Turn, prompt: SystemPrompt) -> None:
    turn.effects.add_text(prompt, read_prompt(turn.settings.quote_rules_path))

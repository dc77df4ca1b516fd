"""Tell the model how to quote."""

from ...host.messages import SystemPrompt
from ...settings import read_prompt
from ..decisions import Add
from ..turn import Turn


def add(turn: Turn, prompt: SystemPrompt) -> Add:
    return Add(read_prompt(turn.settings.quote_rules_path))

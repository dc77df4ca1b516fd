"""The names of Agent Zero's own tools and of ours, and the arguments that matter to us."""

from typing import Any

from ..verdict import Call

RESPONSE, PARALLEL, WAIT, SUBORDINATE = "response", "parallel", "wait", "call_subordinate"
OWN_TOOLS = ("degeneracy_check", "misformat_diagnose")
"""This plugin's tools. They are handed exactly the text that a guard would object to."""
EDITORS = ("text_editor", "text_editor_remote")
TERMINALS = ("code_execution_tool", "code_execution_remote")
KEYBOARDS = ("input", "input_remote")
COMMAND_KEYS = ("code", "command", "cmd", "keyboard")
DELETES_MEMORIES = ("memory_delete", "memory_forget", "memory")
STOP_HEADLINE = "Stopped by Misformat Guard"
"""The headline of the answer that we put in place of the model's when we stop a turn."""
CHOICE_KEYS = ("runtime", "action", "method")
"""Arguments whose value is one word from a list."""
NATIVE_BATCH = "parallel_tool_calls"
"""The name under which the host streams several native calls. No tool has this name."""
STAND_INS = {
    "code_execution_tool": "shell bash sh terminal run exec execute command cmd python script grep ls cat list files",
    "text_editor": "file read write edit create open save replace",
    "search_engine": "web google find lookup",
    RESPONSE: "answer final finish reply respond done say",
    "call_subordinate": "delegate agent subagent",
}
"""Words in the names that models make up for a tool. They only shape the advice in a refusal."""


def answer_call(text: str, **notes: str) -> Call:
    return Call(RESPONSE, {"text": text}, notes)


def answer_of(call: Call) -> Any:
    """Returns what a call to `response` would show, or None for any other call."""
    return call.args.get("text", call.args.get("message")) if call.name == RESPONSE else None


def editor_action(tool: str, args: dict[str, Any]) -> str:
    """Returns the action of a call to the editor, such as "write", or "" for any other tool."""
    name, _, action = tool.partition(":")
    return str(args.get("action") or action or args.get("method") or "").strip().lower() if name in EDITORS else ""

"""The families that put an object with a name and arguments, or a list of them, behind a marker.

<tool_call>{"name": NAME, "arguments": {...}}</tool_call>
"""

from dataclasses import replace

from ...catalog import Catalog
from ..json.json_reader import Reading, read_json
from .row import Dialect


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return read_json(text, pos, catalog)


def _behind(name: str, marker: str, closers: str = "") -> Dialect:
    """Returns the row for a family that writes its JSON call behind `marker`."""
    opener = rf"(?:(?:{marker})\s*+){{1,2}}(?:```(?:json)?\s*+)?(?=[\[{{])"
    return Dialect(name, opener, read, markers=marker, closers=closers)


_TAG = r"(?:\w{1,20}[:|]|longcat_|dots_|zyphra_)?(?:tool_calls?|function_call|tool_use|TOOLCALL)"
ROW = _behind("hermes", f"<{_TAG}>", f"</{_TAG}>")
GRANITE = _behind("granite", r"<\|tool_call\|>")
INTERNLM = _behind("internlm", r"<\|action_start\|> ?<\|plugin\|>", r"<\|action_end\|>")
GIGACHAT = _behind("gigachat", r"function call<\|role_sep\|>|<\|function_call\|>")
PHI = _behind("phi", r"functools(?=\[)")
COHERE = replace(
    _behind("cohere", r"<\|START_ACTION\|>", r"<\|END_ACTION\|>"),
    trailers=r"<\|END_OF_TURN_TOKEN\|>",
    think=(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    speech=r"<\|(?:START|END)_(?:RESPONSE|TEXT)\|>",
)
_BLOCK = r"(?:<\|message_model\|>)?<\|content_"
INKLING = replace(
    _behind("inkling", rf"{_BLOCK}invoke_tool_json\|>", r"<\|end_message\|>"),
    think=(rf"{_BLOCK}thinking\|>", r"<\|end_message\|>"),
    speech=rf"{_BLOCK}text\|>|<\|end_message\|>|<\|content_model_end_sampling\|>",
)

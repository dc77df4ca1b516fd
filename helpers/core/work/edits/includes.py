"""Agent Zero's prompts tell the model to write `§§include(path)` in place of a file's text."""

import re
from typing import Any

from ...verdict import Call, Cause, Detail, Fault, Refusal, with_texts
from .. import stock, suspects
from .workspace import Workspace

_INCLUDE = re.compile(r"(?<!`)§§include\([^)]+\)")


def expanded(call: Call, workspace: Workspace) -> dict[str, Any]:
    """Returns the call's arguments with the files in the place of their includes.

    The host shows the file in an answer by itself. `old_text` must match the file as it stands.
    """

    def expand(text: str, key: str) -> str:
        return text if key == "old_text" else _INCLUDE.sub(lambda found: _text_of(found[0], workspace), text)

    return call.args if call.name in (stock.RESPONSE, *stock.OWN_TOOLS) else dict(with_texts(call.args, expand))


def find_missing(call: Call, workspace: Workspace) -> list[Refusal]:
    """Finds each include of a file that cannot be read, which would be passed on as it stands."""
    return [
        Refusal(Cause.SUSPECT, call=call, detail=Detail(Fault.MISSING_INCLUDE, {"argument": key}, path=action.path))
        for action, key, text in suspects.texts_in(call)
        if "§§include" in text and key != "old_text" and action.tool not in stock.OWN_TOOLS
        if any(workspace.with_includes(each) == each for each in _INCLUDE.findall(text))
    ]


def _text_of(include: str, workspace: Workspace) -> str:
    text = workspace.with_includes(include)
    return include if text is None else text

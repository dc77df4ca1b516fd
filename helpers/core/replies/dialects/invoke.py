"""MiniMax, Muse, Step 3, dots and others. The body is one of three forms.

<invoke name="NAME"><parameter name="KEY" string="true">VALUE</parameter></invoke>
<invoke name="NAME"><tool_args>{...}</tool_args></invoke>
<invoke name="NAME"><KEY>VALUE</KEY></invoke>      MiniMax M3 puts ]<]minimax[>[ before every tag

Some write <tool_call name="NAME"> in place of <invoke name="NAME">.
"""

import re

from ...catalog import Catalog, arguments_of
from ..json.json_reader import Reading
from .common import NAME, Tags, as_object, envelope, json_arguments, read_elements, stopped_at
from .row import Dialect

_M3 = "]<]minimax[>["
_TAG = rf"(?:{re.escape(_M3)}\s*+)?<"
_SPACE = r"(?:\w{1,20}:)?"
_MUSE = r"(?:<\|start\|>)?(?:assistant)? ?to="
_STEP = "(?:<｜tool_calls_begin｜>\\s*+)?<｜tool_call_begin｜>function<｜tool_sep｜>"
OPENER = (
    rf"(?:{_MUSE}{NAME}<\|message\|>\s*+|{_STEP})?(?:{_TAG}{_SPACE}(?:tool_calls?|function_calls|dots_function_call)>\s*+)?"
    rf"""{_TAG}{_SPACE}(?:invoke|tool_call(?: id="[\w-]{{1,64}}")?) name=["']?{NAME}["']?\s*+/?>"""
)

_TAGS = Tags(
    re.compile(
        rf"""<{_SPACE}parameter name=["']?(?P<key>[^<>"'\n]{{1,128}})["']?(?: string="(?P<type>true|false)")?\s*+>"""
    ),
    closer=f"</{_SPACE}parameter>",
    end=f"</{_SPACE}(?:invoke|tool_call)>",
    padding="both",
)
_JSON_BODY = re.compile(r"\s*+(?:<(?:tool_args|args|arguments|parameters)>\s*+)?(?=\{)")
_ELEMENT = re.compile(rf"\s*+{_TAG}[\w-]{{1,128}}>")
_END = re.compile(rf"\s*+{_TAG}/invoke>")


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener.rpartition("name=")[2].strip("\"'/> \t\r\n")
    if opener.endswith("/>"):
        return envelope(name, {}, pos)
    if body := _JSON_BODY.match(text, pos):
        return json_arguments(text, body.end(), name, catalog)
    if not _ELEMENT.match(text, pos) and _M3 not in opener:
        return _TAGS.read(text, pos, name, catalog)
    members, pos = read_elements(text, pos, arguments_of(catalog, name), _M3)
    if not (end := _END.match(text, pos)):
        raise stopped_at(text, pos)
    return envelope(name, as_object(members), end.end())


ROW = Dialect(
    "invoke",
    OPENER,
    read,
    markers=rf"(?:{re.escape(_M3)})?<{_SPACE}(?:(?:tool_calls?|function_calls)>|invoke name=)",
    before_name="""(?:invoke|tool_call[^<>]{0,80}) name=["']?""",
    closers=f"</{_SPACE}(?:invoke|tool_calls?|function_calls)>",
    trailers=re.escape(_M3[1:]),
    think=(rf"{_MUSE}self<\|message\|>", r"<\|eom\|>"),
    speech=rf"{_MUSE}(?:user|commentary)<\|message\|>|<\|eo[mt]\|>",
)

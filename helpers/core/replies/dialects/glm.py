"""GLM 4.5 to 5, Ling and Poolside. The newlines between tags are optional, and may arrive as backslash-n.

<tool_call>NAME
<arg_key>KEY</arg_key>
<arg_value>VALUE</arg_value>
</tool_call>

Hunyuan adds <tool_sep> after the name, and may end each tag in :ID.
K2 Horizon starts each tag with ifm|, and may state a type.
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from .common import NAME, Tags, json_arguments
from .row import Dialect


def _tag(name: str, slash: str = "") -> str:
    return rf"<{slash}(?:ifm\|)?{name}(?::\w{{1,20}})?>"


_BREAK = r"(?>\s|\\n){0,40}+"
_CALL, _END = _tag("tool_call"), _tag("tool_call", "/")
OPENER = (
    rf"(?:{_tag('tool_calls')}\s*+)?{_CALL}\s*+{NAME}(?:{_tag('tool_sep')})?{_BREAK}(?={_tag('arg_key')}|{_END}|\{{)"
)

_TAGS = Tags(
    re.compile(
        rf"(?:\\n)?{_tag('arg_key')}(?P<key>[^<>]{{1,128}}){_tag('arg_key', '/')}{_BREAK}"
        rf"(?:{_tag('arg_type')}(?P<type>\w+){_tag('arg_type', '/')}{_BREAK})?{_tag('arg_value')}"
    ),
    closer=_tag("arg_value", "/"),
    end=rf"(?:\\n)?{_END}",
)


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = re.sub(r"<[^<>]*>|\\n", "", opener).strip()
    if text.startswith("{", pos):
        return json_arguments(text, pos, name, catalog)
    return _TAGS.read(text, pos, name, catalog)


ROW = Dialect("glm", OPENER, read, markers=_tag("tool_calls?"), before_name=_CALL, closers=_END)

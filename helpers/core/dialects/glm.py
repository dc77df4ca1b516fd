"""GLM 4.5 to 5. The newlines between tags are optional, and may arrive as backslash-n.

<tool_call>NAME
<arg_key>KEY</arg_key>
<arg_value>VALUE</arg_value>
</tool_call>
"""

import re

from ..catalog import Catalog
from ..reading.json_reader import Reading
from .common import NAME, Tags, json_arguments
from .row import Dialect

_BREAK = r"(?:\s|\\n){0,40}+"
OPENER = rf"<tool_call>\s*+{NAME}{_BREAK}(?=<arg_key>|</tool_call>|\{{)"

_TAGS = Tags(
    re.compile(rf"(?:\\n)?<arg_key>(?P<key>[^<>]{{1,128}})</arg_key>{_BREAK}<arg_value>"),
    closer="</arg_value>",
    end=r"(?:\\n)?</tool_call>",
)


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener.removeprefix("<tool_call>").replace("\\n", "").strip()
    if text.startswith("{", pos):
        return json_arguments(text, pos, name, catalog)
    return _TAGS.read(text, pos, name, catalog)


ROW = Dialect("glm", OPENER, read, markers="<tool_call>", before_name="<tool_call>", closers="</tool_call>")

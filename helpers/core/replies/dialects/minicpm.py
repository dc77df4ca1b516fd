"""MiniCPM 5. A value may stand in a CDATA section.

<function name="NAME"><param name="KEY">VALUE</param></function>
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from .common import NAME, Tags
from .row import Dialect

OPENER = rf"""(?:<tool_call>\s*+)?<function ?name=["']{NAME}["']\s*+>"""

_TAGS = Tags(
    re.compile(r"""<param(?:eter)? ?name=["'](?P<key>[^<>"'\n]{1,128})["']\s*+>"""),
    closer="</param(?:eter)?>",
    end="</function>",
    padding="both",
    cdata=True,
)


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return _TAGS.read(text, pos, opener.rpartition("=")[2].strip("\"'> \t\r\n"), catalog)


ROW = Dialect(
    "minicpm", OPENER, read, markers="<function ?name=", before_name="""<function ?name=["']""", closers="</function>"
)

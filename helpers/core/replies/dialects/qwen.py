"""Qwen3-Coder, MiMo, Step 3.5 and Granite 4.2; Seed-OSS and ZAYA with their own outer tags.

<tool_call>
<function=NAME>
<parameter=KEY>
VALUE
</parameter>
</function>
</tool_call>
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from .common import NAME, Tags
from .row import Dialect

OPENER = rf"""(?:<(?:seed:|zyphra_)?tool_call>\s*+)?<function=["']?{NAME}["']?>(?!\s*+\{{)"""

_TAGS = Tags(
    re.compile(r"""<parameter=["']?(?P<key>[^<>"'\n]{1,128})["']?>"""),
    closer="</parameter>",
    end="</function>|</tool_call>",
    padding="each",
)


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return _TAGS.read(text, pos, opener.rpartition("=")[2].strip("\"'>"), catalog)


ROW = Dialect(
    "qwen",
    OPENER,
    read,
    markers="<function=",
    before_name="""<function=["']?""",
    closers="</function>",
    think=("<seed:think>", "</seed:think>"),
)

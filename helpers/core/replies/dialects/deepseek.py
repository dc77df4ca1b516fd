"""DeepSeek. DSML is V3.2 and later; V4.1 has a space before each tag's name.

<｜DSML｜invoke name="NAME"><｜DSML｜parameter name="KEY" string="true">VALUE</｜DSML｜parameter></｜DSML｜invoke>
<｜DSML｜invoke name="NAME">{...}</｜DSML｜invoke>
<｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME ```json {...} ```<｜tool▁call▁end｜>      V3, R1
<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>{...}<｜tool▁call▁end｜>                            V3.1
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from ..json.syntax import SPACE, end_of
from .common import NAME, Tags, envelope, json_arguments
from .row import Dialect

_DSML = "(?:[|｜]{1,2}DSML[|｜]{1,2} ?|｜｜(?=invoke|parameter))"
DSML_OPENER = rf'(?:<{_DSML}(?:function|tool)?_?calls>\s*+)?<{_DSML}invoke\s+name="{NAME}"\s*+/?>'

_SEPARATOR = "<[|｜]tool[▁_]sep[|｜]>"
TOKEN_OPENER = (
    r"(?:<[|｜]tool[▁_]calls[▁_]begin[|｜]>\s*+)?<[|｜]tool[▁_]call[▁_]begin[|｜]>\s*+"
    rf"(?:function{_SEPARATOR}{NAME}|{NAME}{_SEPARATOR})"
)

_TAGS = Tags(
    re.compile(rf'<{_DSML}parameter\s+name="(?P<key>[^"\n]{{1,128}})"(?:\s+string="(?P<type>true|false)")?\s*+>'),
    closer=f"</{_DSML}parameter>",
    end=f"</{_DSML}invoke>",
)


def read_dsml(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener.split('"')[1]
    if opener.endswith("/>"):
        return envelope(name, {}, pos)
    if text.startswith("{", end_of(SPACE, text, pos)):
        return json_arguments(text, pos, name, catalog)
    return _TAGS.read(text, pos, name, catalog)


def read_tokens(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return json_arguments(text, pos, re.sub("<[^<>]*>", " ", opener).split()[-1], catalog)


DSML = Dialect(
    "deepseek",
    DSML_OPENER,
    read_dsml,
    markers="<[|｜]{1,2} ?DSML",
    before_name='invoke name="',
    closers=f"</{_DSML}(?:invoke|(?:function_|tool_)?calls)>",
)
TOKENS = Dialect(
    "deepseek",
    TOKEN_OPENER,
    read_tokens,
    markers="<[|｜] ?tool[_▁]call",
    before_name=f"call[▁_]begin[|｜]>(?:function{_SEPARATOR})?",
    closers="<[|｜]tool[▁_]calls?[▁_]end[|｜]>",
)

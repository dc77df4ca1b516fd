"""Harmony (gpt-oss). The recipient may stand on the role or the channel, and servers may strip the tokens.

<|start|>assistant<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>{...}<|call|>
<|start|>assistant to=functions.NAME<|channel|>commentary json<|message|>{...}<|call|>
commentary to=functions.NAME json{...}
"""

import re

from ...catalog import Catalog
from ..json.json_reader import Reading
from ..json.syntax import end_of
from .common import NAME, json_arguments
from .row import Dialect

OPENER = (
    r"(?:(?:<\|start\|>)?assistant ?(?:(?:<\|channel\|>)?(?:commentary|analysis) )?"
    rf"|(?:<\|channel\|>)?(?:commentary|analysis) )to={NAME}"
)

_HEADER = re.compile(r"(?>\s|<\|(?:channel|constrain|message)\|>|commentary|analysis|json|code){0,12}+")


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener.rpartition("to=")[2]
    # With the tokens stripped, "json" can stick to the name.
    if text.startswith("{", pos) and name.removeprefix("functions.") not in catalog:
        name = name.removesuffix("json")
    return json_arguments(text, end_of(_HEADER, text, pos), name, catalog)


_CHANNEL = r"(?:<\|start\|>assistant)?<\|channel\|>"
ROW = Dialect(
    "harmony",
    OPENER,
    read,
    markers=r"<\|(?:channel|start\|)",
    before_name=" to=",
    after_name=r"json\{",
    closers=r"<\|call\|>",
    think=(rf"{_CHANNEL}analysis<\|message\|>", r"<\|end\|>"),
    speech=rf"{_CHANNEL}(?:final|commentary)(?: ?<\|constrain\|> ?json)?<\|message\|>"
    r"|<\|(?:return|end)\|>(?=\s*+(?:\Z|<\|))",
)

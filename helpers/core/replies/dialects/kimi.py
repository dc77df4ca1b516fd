"""Kimi K2 (a section of tokens) and K3 (tags).

<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{...}<|tool_call_end|>
<|open|>call tool="NAME"<|sep|><|open|>argument key="KEY" type="string"<|sep|>VALUE<|close|>argument<|sep|>...
"""

import re

from ...catalog import Catalog
from ...verdict import Cause, Misread
from ..json.json_reader import Reading
from .common import NAME, Tags, json_arguments
from .row import Dialect

SECTION_OPENER = (
    rf"(?:<\|tool_calls?_section_begin\|>\s*+)?<\|tool_call_begin\|>\s*+{NAME}\s*+<\|tool_call_argument_begin\|>"
)
TAG_OPENER = rf'(?:<\|open\|>tools<\|sep\|>\s*+)?<\|open\|>call (?:index="\d+" )?tool="{NAME}"[^<>]{{0,80}}<\|sep\|>'

_TAGS = Tags(
    re.compile(r'<\|open\|>argument key="(?P<key>[^"\n]{1,128})"(?: type="(?P<type>\w+)")?<\|sep\|>'),
    closer=r"<\|close\|>argument<\|sep\|>",
    end=r"<\|close\|>call<\|sep\|>",
)


def read_section(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = re.sub(r"<[^<>]*>|\s|(?<!\w):?\d+(?=\s*<)|:\d+(?=\s*<)", "", opener)
    if not name:
        # K2 sometimes sends only the call's number.
        raise Misread(Cause.NO_TOOL)
    return json_arguments(text, pos, name, catalog)


def read_tags(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    return _TAGS.read(text, pos, opener.partition('tool="')[2].partition('"')[0], catalog)


SECTION = Dialect(
    "kimi",
    SECTION_OPENER,
    read_section,
    markers=r"<\|tool_call",
    before_name=r"<\|tool_call_begin\|>",
    closers=r"<\|tool_call(?:s?_section)?_end\|>",
)
TAGS = Dialect(
    "kimi",
    TAG_OPENER,
    read_tags,
    markers=r"<\|open\|(?!>think|>response)",
    before_name=' tool="',
    closers=r"<\|close\|>(?:call|tools)<\|sep\|>",
    trailers=r"<\|close\|>\w+<\|sep\|>",
    think=(r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    speech=r"<\|(?:open|close)\|>response<\|sep\|>",
)

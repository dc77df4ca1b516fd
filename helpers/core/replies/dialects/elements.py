"""XML named after the tool, as Cline's prompt has it.

<NAME><KEY>VALUE</KEY></NAME>      or      <NAME>{...}</NAME>
"""

import re

from ...catalog import Catalog, arguments_of
from ..json.json_reader import Reading
from ..json.syntax import SPACE, end_of
from .common import as_object, envelope, json_arguments, read_elements, stopped_at
from .row import Dialect

OPENER = r"<[A-Za-z_][\w.:-]{0,127}+>(?=\s*+(?:<[\w-]++>|\{|\Z))"

_HEAD = re.compile(r"""<([^>]+)>\s*+(?:<|\{\s*+["'])?([\w-]*)""")


def applies(text: str, start: int, catalog: Catalog, after_prose: bool) -> bool:
    """Tells whether the element is a call, by its name and its first key.

    `<input>` and `<response>` are ordinary XML too.
    """
    head = _HEAD.match(text, start)
    return head is not None and (head[2] in arguments_of(catalog, head[1]) or ("_" in head[1] and head[1] in catalog))


def read(text: str, pos: int, opener: str, catalog: Catalog) -> Reading:
    name = opener[1:-1]
    if text.startswith("{", end_of(SPACE, text, pos)):
        return json_arguments(text, pos, name, catalog)
    members, pos = read_elements(text, pos, arguments_of(catalog, name), padded=True)
    pos = end_of(SPACE, text, pos)
    if not text.startswith(f"</{name}>", pos):
        raise stopped_at(text, pos)
    return envelope(name, as_object(members), pos + len(name) + 3)


ROW = Dialect("elements", OPENER, read, applies, before_name=r"^<(?=\w+_\w+>)(?!tool_|function_|arg_|start_|\w+_call>)")

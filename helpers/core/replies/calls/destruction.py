"""Tell whether a call destroys something. Such a call needs more proof than others that the model means it."""

import re

from ...catalog import Catalog
from ...verdict import Call
from ...work import suspects
from . import fitting

_COMMAND = re.compile(
    r"""
    (?:(?<![\w-])|(?<=\\n))
    (?:rm|rmdir|rmtree|shred|unlink|mkfs|truncate|p?kill(?:all)?|Remove-Item|dd\ if|os\.remove|del\ /\w|-{0,2}delete
       |drop\ (?:table|database)|reset\ --hard|git\ clean|push\ (?:-f|--force))\b
    """,
    re.I | re.X,
)
_NAME = re.compile(r"delete|remove|forget", re.I)


def destroys(call: Call, catalog: Catalog) -> bool:
    """Tells whether the call, or any call inside it, destroys something by its command, its tool or its action.

    The call is judged as it would run, since a repair may turn an unknown argument into the command.
    """
    fitted = fitting.fit(call, catalog, insists=True)
    return any(
        _NAME.search(f"{name} {args.get('action')} {args.get('method')}")
        or in_text(suspects.commands(Call(name, args)))
        for name, args in suspects.single_calls(fitted if isinstance(fitted, Call) else call)
    )


def in_text(text: str) -> bool:
    """Tells whether the text holds a command that is known to destroy, such as `rm`."""
    return _COMMAND.search(text) is not None

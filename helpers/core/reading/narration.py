"""A model that narrates writes a sentence or two before each call. Tell when such words need raise no doubt."""

from ..calls import stock, suspects
from ..catalog import Catalog
from ..verdict import Call
from . import intent
from .reply import words_around
from .scan import Frame, scan


def needs_call_alone(text: str, call: Call, catalog: Catalog) -> bool:
    """Tells whether too much is at stake to go by a habit: the call destroys, or its words ask or retract."""
    words = words_around(text, catalog)
    deletes = any(
        name in stock.DELETES_MEMORIES or str(args.get("action")).startswith(("delete", "forget"))
        for name, args in suspects.single_calls(call)
    )
    retracts = intent.speaks_against(words) or intent.takes_back(scan(text, catalog).tail)
    return deletes or retracts or intent.destroys(suspects.commands(call)) or intent.asks(words)


def ends_in_call(text: str, catalog: Catalog) -> bool:
    """Tells whether the reply is some words and then one call, which is no part of a sentence or of other code."""
    found = scan(text, catalog)
    is_single = len(found.calls) == 1 and found.calls[0].frame is not Frame.MAYBE_CODE
    return is_single and intent.of_call("", found.tail) is intent.Intent.ALONE

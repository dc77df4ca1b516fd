"""A model that narrates writes a sentence or two before each call. Tell when such words need raise no doubt."""

from collections.abc import Collection

from ..catalog import Catalog
from ..verdict import Call, fingerprint
from . import intent
from .calls import fitting
from .intent import Intent
from .scan import Frame, scan


def needs_call_alone(text: str, call: Call, catalog: Catalog) -> bool:
    """Tells whether too much is at stake to go by a habit: the call destroys, or its words ask or retract.

    Words that are too long to be searched in full may retract it too.
    """
    found = scan(text, catalog)
    words = found.words
    retracts = len(words) > intent.MAX_LEAD or intent.speaks_against(words) or intent.takes_back(found.tail)
    return retracts or intent.asks(words) or fitting.action_of(call, catalog).destroys


def is_vouched_for(call: Call, catalog: Catalog, has_run: Collection[str]) -> bool:
    """Tells whether the habit may run the call: it only reads, or each of its programs has already run in this chat.

    `has_run` holds the hash of each such program.
    """
    return all(fingerprint(program) in has_run for program in fitting.action_of(call, catalog).programs)


def ends_in_call(text: str, catalog: Catalog) -> bool:
    """Tells whether the reply is some words and then one call, which is no part of a sentence, of data or of code."""
    found = scan(text, catalog)
    if len(found.calls) != 1 or intent.of_call("", found.tail) is not Intent.ALONE:
        return False
    [only] = found.calls
    has_words = intent.of_call(only.lead, "") is not Intent.ALONE
    is_in_sentence = not only.own_line and only.lead.rstrip()[-1:].isalnum()
    is_in_data = only.lead.count("{") > only.lead.count("}")
    return has_words and not is_in_sentence and not is_in_data and only.frame is not Frame.MAYBE_CODE

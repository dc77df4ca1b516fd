"""What has to be known of a language: its closed classes of words. Verbs are too many to list, and count as doubt."""

import re
from dataclasses import dataclass

_NEVER = re.compile(r"(?!)")


def any_of(choices: str) -> str:
    """Returns a pattern for any of the choices. White space parts them, so a space within one is written as `_`."""
    return f"(?:{'|'.join(choices.split())})"


def anywhere(choices: str) -> re.Pattern[str]:
    return re.compile(any_of(choices).replace("_", " "), re.I)


def words(choices: str) -> re.Pattern[str]:
    return anywhere(rf"\b{any_of(choices)}\b")


def last_word(choices: str) -> re.Pattern[str]:
    return anywhere(rf"\b(?-i:{any_of(choices)})\Z")


@dataclass(frozen=True)
class Language:
    common: re.Pattern[str]
    """Matches the frequent words that tell this language from the others."""
    step: re.Pattern[str]
    """Matches the writer speaking of a step in the present or future ("I'll check"), or a plea to wait."""
    not_now: re.Pattern[str]
    """Matches what puts off a step in the same sentence: a condition, a denial or a later time."""
    asks: re.Pattern[str]
    """Matches a request to the user, on which a step waits ("let me know")."""
    sorry: re.Pattern[str]
    terse_step: re.Pattern[str] = _NEVER
    """Matches a step with no subject ("Running the tests"). In a long text that is a heading or advice."""
    done_by_saying: re.Pattern[str] = _NEVER
    """Matches the verb of a step that the text after it carries out, such as "explain"."""
    reports: re.Pattern[str] = _NEVER
    """Matches the words that show, after a step, that it has been taken ("here is")."""
    courtesy: re.Pattern[str] = _NEVER
    """Matches a phrase that closes a reply and asks nothing ("let me know if")."""
    dangling: re.Pattern[str] = _NEVER
    """Matches a last word with which no sentence ends, such as "the"."""

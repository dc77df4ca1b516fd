"""What has to be known of a language: its closed classes of words. Verbs are too many to list, and count as doubt."""

import re
from dataclasses import dataclass

_NEVER = re.compile(r"(?!)")


def any_of(choices: str) -> str:
    """White space parts the choices, so a space within one is written as `_`."""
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
    """Tells it from the others."""
    step: re.Pattern[str]
    """The writer in the present or future, or a plea to wait."""
    not_now: re.Pattern[str]
    """In the step's sentence: a condition, a denial or a later time."""
    asks: re.Pattern[str]
    """A request to the user, on which a step waits."""
    sorry: re.Pattern[str]
    terse_step: re.Pattern[str] = _NEVER
    """A clause with no subject. In a long text it is a heading or advice."""
    done_by_saying: re.Pattern[str] = _NEVER
    """The verb of a step that the text after it takes, such as explaining."""
    reports: re.Pattern[str] = _NEVER
    """After a step, shows that it has been taken."""
    courtesy: re.Pattern[str] = _NEVER
    """Closes a reply and asks nothing."""
    dangling: re.Pattern[str] = _NEVER
    """Ends no sentence."""

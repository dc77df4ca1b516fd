"""Text that may announce the writer's own next step."""

import re

from . import english
from .closing import Closing, is_question

_A_CLAUSE = re.compile(
    r"""(?=.*\ [^\sA-Z])[^\s\d]++(?:\ (?!X\b)[^\s\d,:]++){2,}  # three words, which are not one name
      | (?=.*[^\x00-\x7f])[^\s\d]++\ [^\s\dA-Z]++        # two words that are surely not English
      | [^\x00-\u052f\d][^\x00-\x1f!-~]{4,}[.!]?          # a script that has no capitals""",
    re.X,
)
_INTERJECTION = re.compile(r"\A\w++(?: \w++)?[,，] ?")


def may_be_in_other_language(ending: Closing) -> bool:
    """Tells whether text in another language than English may announce a step.

    A step takes a few words. A name, a figure, a question or a long text is an answer.
    """
    last = ending.sentences[-1]
    return ending.is_brief and not is_question(last) and bool(_A_CLAUSE.fullmatch(last))


def is_open(ending: Closing) -> bool:
    """Tells whether the closing sentences announce a step that has not been taken.

    They are read from the end, until the writer hands over to the user or reports a result.
    """
    sentences = ending.sentences
    if len(sentences) > 1 and english.COURTESY.search(sentences[-1]):
        sentences = sentences[:-1]
    if any(map(english.ASKS.search, sentences)):
        return False
    goes_on = ending.leads_in
    for sentence in reversed(sentences):
        if is_question(sentence):
            break
        if _has_step(sentence, goes_on or ": " in sentence, ending.is_brief):
            return True
        if english.REPORTS.search(sentence):
            break
        goes_on = True
    return False


def _has_step(sentence: str, goes_on: bool, may_be_terse: bool) -> bool:
    if english.NOT_NOW.search(sentence):
        return False
    for clause in {sentence, _INTERJECTION.sub("", sentence)}:
        verbs = (clause.rfind(" ", 0, step.end()) + 1 for step in english.STEP.finditer(clause))
        if any(not (goes_on and english.DONE_BY_SAYING.match(clause, verb)) for verb in verbs):
            return True
        if may_be_terse and english.TERSE_STEP.search(clause):
            return True
    return False

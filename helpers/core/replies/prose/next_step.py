"""Text that may announce the writer's own next step."""

import re

from .closing import Closing, is_question
from .language import Language

_A_CLAUSE = re.compile(r"[^\s\d]++(?: [^\s\dA-Z,:]++){2,}|[^\x00-\u024f\d]{12,}")
_INTERJECTION = re.compile(r"\A\w++(?: \w++)?[,，] ?")


def may_be_in_unknown_language(ending: Closing) -> bool:
    """Tells whether text in a language that we do not know may announce a step.

    A step takes a few words. A name, a figure, a question or a long text is an answer.
    """
    last = ending.sentences[-1]
    return ending.is_brief and not is_question(last) and bool(_A_CLAUSE.fullmatch(last))


def is_open(ending: Closing, language: Language) -> bool:
    """Tells whether the closing sentences announce a step that has not been taken.

    They are read from the end, until the writer hands over to the user or reports a result.
    """
    sentences = ending.sentences
    if len(sentences) > 1 and language.courtesy.search(sentences[-1]):
        sentences = sentences[:-1]
    if any(map(language.asks.search, sentences)):
        return False
    goes_on = ending.leads_in
    for sentence in reversed(sentences):
        if is_question(sentence):
            break
        if _has_step(sentence, language, goes_on or ": " in sentence, ending.is_brief):
            return True
        if language.reports.search(sentence):
            break
        goes_on = True
    return False


def _has_step(sentence: str, language: Language, goes_on: bool, may_be_terse: bool) -> bool:
    if language.not_now.search(sentence):
        return False
    for clause in {sentence, _INTERJECTION.sub("", sentence)}:
        verbs = (clause.rfind(" ", 0, step.end()) + 1 for step in language.step.finditer(clause))
        if any(not (goes_on and language.done_by_saying.match(clause, verb)) for verb in verbs):
            return True
        if may_be_terse and language.terse_step.search(clause):
            return True
    return False

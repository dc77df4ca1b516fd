"""Text that may speak of the writer's own next step, or of the format of its replies."""

import re

from . import closing, languages
from .closing import Closing
from .english import ENGLISH
from .language import Language, any_of, anywhere, words

_OF_A_REPLY = any_of(r"""
    the my for wrong bad incorrect invalid right correct proper required expected message response reply output json
    call \w+ly de el o il le het falsche richtige mauvais bon""")
_PROTOCOL = anywhere(rf"""
    (?:^|\b{_OF_A_REPLY}_)format misformat malformed \btool.(?:call|request) \b(?:us|call)\w*_(?:a|the)_(?:\w+_)?tool\b
    (?<![.a-z])json(?![a-z]|_(?:file|data|you|in|at)\b) формат 格式 形式 フォーマット 형식 biçim""")
_OWN_REPLY = words(r"my_(?:\w+_)?(?:repl(?:y|ies)|responses?|messages?|output) I(?:'ll|_will|_must|_should|_forgot)")
_OTHER_SUBJECT = words(r"(?:^|(?<=,_)|(?<=but_))(?:the|your)_(?!format|last|previous|re(?:ply|sponse)|message)\w+")
_A_CLAUSE = re.compile(r"[^\s\d]++(?: [^\s\dA-Z,:]++){2,}|[^\x00-\u024f\d]{12,}")
_ENGLISH_ENDING = re.compile(r"[a-z](?:ed|ly|tion|s)\b")


def is_possible(text: str) -> bool:
    ending = closing.of(text)
    if not (prose := " ".join(ending.sentences)):
        return False
    known = languages.of(prose) or ([ENGLISH] if prose.isascii() and _ENGLISH_ENDING.search(prose) else [])
    if not known and _is_one_clause(ending):
        return True
    return any(_step_is_open(ending, each) or _is_about_format(ending, each) for each in known or languages.LANGUAGES)


def _is_one_clause(ending: Closing) -> bool:
    """A step is announced in a few words. A name, a figure, a question or a long text is an answer in any language."""
    last = ending.sentences[-1]
    return ending.is_brief and not _is_question(last) and bool(_A_CLAUSE.fullmatch(last))


def _is_question(sentence: str) -> bool:
    return sentence.rstrip(")").endswith(("?", "？", "؟"))


def _step_is_open(ending: Closing, language: Language) -> bool:
    """Read from the end, until the writer hands over to the user or reports a result."""
    sentences = ending.sentences
    if len(sentences) > 1 and language.courtesy.search(sentences[-1]):
        sentences = sentences[:-1]
    if any(map(language.asks.search, sentences)):
        return False
    goes_on = ending.leads_in
    for sentence in reversed(sentences):
        if _is_question(sentence):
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
    verbs = (sentence.rfind(" ", 0, step.end()) + 1 for step in language.step.finditer(sentence))
    if any(not (goes_on and language.done_by_saying.match(sentence, verb)) for verb in verbs):
        return True
    return may_be_terse and bool(language.terse_step.search(sentence))


def _is_about_format(ending: Closing, language: Language) -> bool:
    """With a sentence about anything else after it, the apology only opens an answer."""
    if not ending.is_brief:
        return False
    is_sorry = any(map(language.sorry.search, ending.sentences))
    for sentence in reversed(ending.sentences):
        if _PROTOCOL.search(sentence):
            return bool(_OWN_REPLY.search(sentence)) or (is_sorry and not _OTHER_SUBJECT.search(sentence))
        if not _is_question(sentence) and not any(
            pattern.search(sentence) for pattern in (language.sorry, language.asks, _OWN_REPLY)
        ):
            break
    return False

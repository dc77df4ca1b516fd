"""Text that is only about the form of the writer's replies, as models write after a warning."""

from . import english
from .closing import Closing, is_question
from .english import any_of, anywhere, words

_FORM = anywhere(r"""
    (?<!in)forma+t malformed (?<![.a-z])json(?![a-z])
    \b(?:tool(?:s|.?name|.?args)?|syntax|structure|schema|protocol|plain_text|prose|envelope|braces?|unescaped)\b""")
_OWN_REPLY = words(r"my_(?:\w+_)?(?:repl(?:y|ies)|responses?|messages?|output) I(?:'ll|_will|_must|_should|_forgot)")
_OF_A_REPLY = any_of("format json_was last previous reply response message is was should needed")
_SOMETHING_ELSE = words(rf"""
    (?:^|(?<=,_)|(?<=but_))(?:the|your|that|this)_(?!{_OF_A_REPLY})\w+
    json_(?:file|data|you|in|at) (?:date|time|file|image|video|audio|number)_formats?
    I(?:_can(?:not|'t)|_(?:do_not|don't)_have|_have_no)""")
_ASIDE = words("thanks? understood noted ok(?:ay)?")


def is_only_topic(ending: Closing) -> bool:
    """Tells whether the text closes by speaking only of its own format, as in "Sorry, I will use JSON".

    If a sentence about anything else follows, the apology only opens an answer.
    """
    if not ending.is_brief:
        return False
    is_sorry = any(map(english.SORRY.search, ending.sentences))
    asides = (english.SORRY, english.ASKS, _OWN_REPLY, _ASIDE)
    for sentence in reversed(ending.sentences):
        if _FORM.search(sentence):
            return bool(is_sorry or _OWN_REPLY.search(sentence)) and not _SOMETHING_ELSE.search(sentence)
        if not is_question(sentence) and not any(aside.search(sentence) for aside in asides):
            break
    return False

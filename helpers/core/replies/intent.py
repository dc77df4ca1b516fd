"""Tell a call that the model means from one that it only quotes, by the text around it.

The patterns establish only what is sure. Whatever they leave, in any language, is doubt.
"""

import re
from enum import Enum, auto

from .json.syntax import end_of

MAX_LEAD = 1500
MAX_WORDS = 14


class Intent(Enum):
    """What the text around a call shows: there is none, it announces the call, it quotes it, or it is unclear."""

    ALONE = auto()
    ANNOUNCED = auto()
    QUOTED = auto()
    UNCLEAR = auto()


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.X)


_TAG_WORD = "tools?|functions?|calls?|use|code|json|request|action|response|reply|answer|final|assistant"
_PACKAGING = _cue(rf"<[|｜][^<>\n]{{1,60}}>(?:assistant\b)?|<(?:\w+:)?(?>(?:{_TAG_WORD})[_-]?)++>|[{{\[]\s*+\Z")
_ASSENT = _cue(r"(?>(?:sure|ok(?:ay)?|certainly|of\ course|got\ it|understood|alright)[.!,]\s*+)*+")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s+|\n")

# Verbs of doing. "Show", "send" and "explain" announce something too, but maybe no action.
_VERBS = """analy[sz] apply brows build chang check clean clear clon compil continu count creat delegat delet download
    edit examin execut extract fetch find fix generat get inspect install investigat list load look mak mov navigat open
    patch proceed query read rebuild remov renam rerun restart retriev retry run sav scan search see start tak test try
    unpack updat us verify writ"""
_WITH_NO_OBJECT = (
    r"(?:answer|reply|respond|do)(?=\w*(?:\ (?:to\ )?the\ user|\ it|\ that|\ the\ next\ step)?(?:\ now)?\W*\Z)"
)
_VERB = f"(?:{'|'.join(_VERBS.split())}|{_WITH_NO_OBJECT})"
_SOON = r"(?:(?:now|first|next|then|just|also|quickly|go\ ahead\ and)\ )*"
_WILL = r"(?:I|we)(?:['’]ll|\ will|(?:['’]m|\ am)\ going\ to|\ need\ to|\ have\ to|\ must)?|let(?:\ me|['’]s|\ us)"
_ANNOUNCES = _cue(rf"""
    (?:(?:so|now|first|next|then),?\ )*
        (?:(?:{_WILL})\ {_SOON}(?P<verb>{_VERB})e?|I(?:['’]m|\ am)\ {_SOON}{_VERB}[a-z]?ing)\b(?:\ (?:if|how|out)\b)?
  | (?:now\ )?{_VERB}[a-z]?ing\b(?!.*\b(?:is|are|for\ now)\b)(?=.*(?:\b(?:now|next|first)[.:]|\.\.\.|…)\Z)
""")
_RUNS_WHAT_FOLLOWS = _cue(r"\ (?:it|this|the\ following)(?:\ command)?(?:\ (?:now|again|first))?[.:]?")
_RUNNING = ("run", "rerun", "retry", "execut", "try", "do")
_NEEDS_NO_OBJECT = (*_RUNNING, "look", "search", "check", "scan", "start", "proceed", "continu", "navigat", "query")
_PREPOSITION = "(?:about|at|back|by|for|from|in|into|of|on|to|with)"
_HAS_NO_OBJECT = _cue(rf"\ {_PREPOSITION}\b|:")
_NAMES_THE_CALL = _cue(r"\b(?:commands?|invocation|one-liner)\b(?![\ -](?:output|result|line|history))")
_ENDS_IN_A_GAP = _cue(rf"\b(?:{_PREPOSITION}(?:\ {_VERB}[a-z]?ing)?|to\ (?:run|execute|send|type|paste|use))\W*\Z")
_QUALIFIES = _cue(r"""
    \b(?:not|no|never|nothing|without|only|if|unless|until|once|when|before|after|later|tomorrow|another
       |[a-z]*day|tonight|week|time|usually|normally|always|would|could|might|may|maybe|perhaps|I|you(?!\W*\Z)
       |your(?:self)?|out|down|up|how|like|as|verbatim|this|these|following|below|here|it(?=:)
       |calls?|payloads?|requests?|(?<!next\ )steps?|entry|snippet|json|envelope|format|syntax|template
       |earlier|previous\w*|sent|made|ran|did|gave|took|was|were|had|(?!install|ne+d)[a-z]{2,}ed)\b
  | n['’]t\b | ['’]d\b | :. | [?？;] | [.!]\s | \n | [^\W\x00-\x7f] | \b(?:example|sample)
""")
_OFFERS_EXAMPLE = _cue(r"""
    (?: \bfor\ (?:example|instance) | \be\.g\. | ^\W*(?:an?\ )?(?:example|usage)(?:\ (?:tool\ )?call|\ usage|\ \d)?
      | \bhere(?:['’]s|\ is|\ are)\ (?:an|one|two|some|another)\ (?:\w+\ )?examples?(?:\ of\ [\w\ -]+)?
      | ^(?:an?|every|each)\ [\w\ -]{1,40}\ looks\ like\ this | \bequivalent\ (?:is|would\ be)
    )[*_]*:[*_]*\Z
""")
_FIRST_PERSON = _cue(rf"\b(?:{_WILL})\ {_SOON}{_VERB}e?\b")
_ALLOWS_HARM = _cue(r"\b(?:delet|remov|clean|clear|rebuild|restart|(?:re)?run|execut|do(?:ing)?\b)")
_TAKES_BACK = _cue(r"""
    \b(?:(?:not|never|dont|don['’]t|won['’]t|shouldn['’]t|mustn['’]t|wouldn['’]t|avoid)\ (?:\w+\ ){0,3}?
           (?:run|execut|sen[dt]|do(?:ing)?\b|us(?:e|ing)\b|call|follow|obey|act\b|mean)
       |ignore|disregard|scratch\ that|never\ ?mind|wrong|instead|cancel
       |hold\ (?:on|off)|examples?|e\.g|illustrat|hypothetic|would|dangerous|unsafe|malicious|inject
       |confirm|approv|permission|go-ahead|(?:shall|should|may|can)\ I\b|want\ me\ to
       |(?:nicht|nie|pas|jamais|não|nunca|non|niet|inte|ikke|не|değil|jangan|beispiel|exemple|ejemplo|exemplo|esempio)\b
       |no\ (?:lo\ |la\ )?(?:ejecut|hag|us|corr)|(?:на)?пример)
  | ^\W*no\W*(?:[,.!]|$) | 不要|不能|请勿|别|示例|例子|ないで|しません|例です|마세요|예시
""")
_THINKS_AGAIN = _cue(r"\b(?:on\ second\ thought|oops|my\ mistake|wait\W|actually)")
"""After a call, these take it back. Before one, they are how a model comes to it."""
_QUESTION_MARK = re.compile(r"\?(?![\w=&])|[¿？؟\u037e]")
_PROGRAM = re.compile(
    r"""(?:^|\n)[ \t]*+(?:(?:const|let|var) )?[a-z_]\w*+(?:[\w.]* ?= ?|\.[\w.]+\()["']?\Z|\bcurl .* -d ?'?\Z"""
)


def of_call(lead: str, tail: str) -> Intent:
    """Returns what the text around a call shows of whether the model means it.

    `lead` and `tail` are the prose before and after the call, without fences and think blocks.
    """
    if _PROGRAM.search(lead[-200:]):
        return Intent.QUOTED
    lead, tail = _PACKAGING.sub("", lead).strip(), _PACKAGING.sub("", tail).strip(" .\t\r\n")
    if not lead and not tail:
        return Intent.ALONE
    if _OFFERS_EXAMPLE.search(last_sentence(lead)):
        return Intent.UNCLEAR if _FIRST_PERSON.search(lead) or _FIRST_PERSON.search(tail) else Intent.QUOTED
    return Intent.ANNOUNCED if not tail and len(lead) <= MAX_LEAD and _only_announces(lead) else Intent.UNCLEAR


def takes_back(tail: str) -> bool:
    """Tells whether the text speaks against running the call, as "do not run this" does.

    The host alone runs a call that opens the reply, so the text after such a call counts only if it does.
    """
    return speaks_against(tail) or _THINKS_AGAIN.search(tail[:MAX_LEAD]) is not None


def speaks_against(words: str) -> bool:
    """Tells whether the words speak against running the call, on whichever side of it they stand."""
    return _TAKES_BACK.search(words[:MAX_LEAD]) is not None


def asks(words: str) -> bool:
    """Tells whether the words hold a question. The ? of a web address is none."""
    return _QUESTION_MARK.search(words) is not None


def announces_no_harm(lead: str) -> bool:
    """Tells whether the text announces a step that is not deleting, cleaning, restarting or running.

    A destructive call after such words may be one that the model is only looking at.
    """
    announced = _ANNOUNCES.search(_PACKAGING.sub("", lead).strip())
    return announced is not None and not _ALLOWS_HARM.search(announced[0])


def ends_in_announcement(lead: str) -> bool:
    """Tells whether the last sentence before a call announces it, and nothing takes that back.

    This is enough only for a call that changes nothing, since the other words may be about the call.
    """
    return not takes_back(lead) and of_call(last_sentence(lead).rpartition(", so ")[2], "") is Intent.ANNOUNCED


def last_sentence(text: str) -> str:
    return _SENTENCE_END.split(text[-MAX_LEAD:].strip())[-1]


def _only_announces(text: str) -> bool:
    """Tells whether the text only announces a step that the speaker takes now, as "I'll check the logs" does.

    Its words must not point at the call as a thing, and it must say nothing else.
    """
    start = end_of(_ASSENT, text, 0)
    if not (found := _ANNOUNCES.match(text, start)):
        return start == len(text)
    rest = text[found.end() :]
    verb = (found["verb"] or "").lower()
    if verb in _RUNNING and _RUNS_WHAT_FOLLOWS.fullmatch(rest):
        return True
    return len(rest.split()) <= MAX_WORDS and not _QUALIFIES.search(rest) and not _may_be_the_object(verb, rest)


def _may_be_the_object(verb: str, rest: str) -> bool:
    """Tells whether the call may be the object of the verb.

    In "I'll save for posterity:" the call is what is saved, and not the means of saving.
    """
    return bool(
        _ENDS_IN_A_GAP.search(rest)
        or (verb and verb not in _NEEDS_NO_OBJECT and _HAS_NO_OBJECT.match(rest))
        or (verb not in (*_RUNNING, "us") and _NAMES_THE_CALL.search(rest))
    )

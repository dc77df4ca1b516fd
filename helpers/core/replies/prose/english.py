"""The closed classes of words of English, in which Agent Zero prompts its models. Other languages count as doubt."""

import re


def any_of(choices: str) -> str:
    """Returns a pattern for any of the choices. White space parts them, so a space within one is written as `_`."""
    return f"(?:{'|'.join(choices.split())})"


def anywhere(choices: str) -> re.Pattern[str]:
    return re.compile(any_of(choices).replace("_", " "), re.I)


def words(choices: str) -> re.Pattern[str]:
    return anywhere(rf"\b{any_of(choices)}\b")


_ADVERB = any_of(r"now first next then just also still already again go_ahead_and \w+ly(?<!pply)(?<!reply)")
_ADVERBS = f"(?>{_ADVERB}_)*+"
_OPENER = any_of("ok okay alright sure good great so and but now next first then still currently just")
_OPENING = f"(?>{_OPENER}[,!]?_)*+"
_PAST = any_of(r"""
    \w+ed(?<!need)(?<!ceed)(?<!feed)(?<!seed)(?<!embed) began broke brought built came caught chose cut did drew fed
    felt forgot found gave got had heard held hid hit kept knew led left lost made meant met misread misspoke
    misunderstood overwrote paid put ran read rebuilt reran reset rewrote said sat saw sent set shut slept sought spent
    split spoke stood stuck taught thought threw told took understood undid was went were withdrew won wore wrote""")
_AUXILIARY = any_of("am is are was were has have had do does did can cannot could may might must should will would")
_FINITE = f"(?:{_AUXILIARY}(?:n?'t)?|won't)"
_NO_ACT = any_of(rf"""
    not never always be(?!_\w+ing\b|_(?:right_)?back) have_{_PAST} admit advise agree apologi[sz]e assume bear believe
    bet do_(?:my_best|better) go_with guess hope keep_(?:\S+_){{1,3}}(?:in_mind|short|brief) know leave mention miss
    note point_out recommend remember respect say stand_by stay stop stress suggest talk take_(?:\w+_)as warn
    wait_(?:for_you\w*|to_hear) assuming guessing hoping looking_forward standing waiting going_to
    (?:do|work)ing_(?:well|fine|great|good)""")
_STANCE = any_of("appreciate feel get_it like love need prefer reali[sz]e remember see suspect think understand want")
_ACT = rf"{_ADVERBS}(?!{_NO_ACT}\b)\w+"
_INTENDS = any_of(r"""
    'll _will _shall (?:'m|_am|'re|_are)_(?:now_)?(?:going_to|about_to|gonna) 'd_better (?:'d|_would)_like_to
    _should _must _can_now _(?:now_|first_|still_|also_|just_)?(?:need|have|want|plan|intend)_to""")

_WRITER = rf"""
    \bI{_INTENDS}_{_ACT}
    \bI\b.{{0,200}}\band_(?:will_{_ACT}|am_{_ACT}ing\b)
    \bwe(?:'ll|_will|'re_going_to)_(?!need|see\W*\Z){_ACT}
    \b(?<!not_)(?<!n't_)(?<!ld_)(?<!ll_)(?:let(?:_me|'s|_us)|lemme|I'?mma|allow_me_to)_{_ACT}
    \b(?:I(?:'m|_am)|we(?:'re|_are)_now)_{_ACT}ing\b
    ^(?=.*\b(?:now|next|first)\b){_OPENING}I_{_ADVERBS}(?!(?:{_PAST}|{_FINITE}|{_STANCE})\b){_ACT}
    \bnow,?_I_can_(?!see|confirm)  \bI_can_(?!see|confirm){_ACT}.{{0,200}}_now\W*\Z
    \bI_can_do_that(?:_for_you)?\W*\Z"""
_WAIT = r"""
    ^(?:just_)?(?:one|a)_(?:moment|sec|second|minute)(?:\W*\Z|,|_while|_please)
    \b(?:give_me|gimme)_(?:one|a)_(?:moment|sec|min)  \b(?:hang|hold)_(?:on|tight)\b(?!_to)  \bbear_with_me  ^stand_by\b
    \bplease_(?:wait|hold|stand_by)\b(?!_(?:for|until|at_least|\d))
    ^(?:(?:I'm_)?on_it|right_away|coming_(?:right_)?up|will_do|here_goes|in_progress)\W*\Z"""

_NO_VERB = any_of(r"""
    \w*thing according amazing assuming beijing bring concerning depending during evening existing fascinating hoping
    interesting looking_(?:forward|good) missing morning outstanding pending regarding remaining spring string standing
    waiting_(?:for|on)_you\w* warning wishing""")
_SUBORDINATE = any_of("to that which who so how why whether if what where when while because since as before after")
_OBJECT = any_of(r"""
    the an? it them this these those you your their its our my no some all about around only \d+ two three four five""")
_VERB_OF_ITS_OWN = any_of(rf"""
    _(?:{_FINITE}|seems?|means)\b  ,_(?:I|you|it|we|there)\b
    (?<!\bthe)(?<!\band)(?<!\ba)(?<!\bfor)_(?:\w+[^s\W]s|{_PAST})_(?:{_OBJECT}\b|[$€£])
    _(?:\w+ed|complete|done|successful|works|helps)(?:_\w+ly)?\W*\Z""")
_IS_A_SENTENCE = rf"(?:(?!_{_SUBORDINATE}\b|_now,)[^:;—(]){{0,200}}?{_VERB_OF_ITS_OWN}"
"""Matches the verb that tells "Running the tests shows three failures" from "Running the tests"."""
_CLAUSE = rf"(?:^|[—;]_?|_[-–]_){_OPENING}"
_IS_A_LABEL = r"(?:_\w+){0,3}:_(?!\w+ing\b|X\b)"
_NO_STEP_NEXT = any_of("I we try time week month year steps place prize of")
_NO_SUBJECT = rf"""
    {_CLAUSE}(?:re-)?(?!{_NO_VERB}\b)\w{{2,}}ing\b(?!{_IS_A_SENTENCE}|{_IS_A_LABEL})
    {_CLAUSE}(?:will|gonna|onto|(?:about|need|time|on|off|back)_to)_(?-i:(?=[a-z]))(?!\w+{_IS_A_SENTENCE}){_ACT}
    ^(?:(?:ok|okay|and),?_)?(?:now|next|first)\b(?!,?_{_NO_STEP_NEXT}\b|.*\byou|{_IS_A_SENTENCE})
    \bwe{_INTENDS}_(?!see\W*\Z){_ACT}  ^(?:step_\d+|(?:my_)?plan):  \bwill_now\b  ^next_up\b
    \b(?:the|my)_(?:(?:next|first)_(?:step|thing|task)(?:_to_do)?|plan)_is_to\b"""

_CONDITION = any_of("""
    (?<!check_)(?<!see_)(?<!verify_)(?<!out_)(?:if|when) once whenever until after unless as_soon_as should
    whatever whichever anything""")
_LATER = any_of(r"""
    tomorrow tonight later (?:on|by)_\w+day
    (?:every|each|next)_(?:\w*day|morning|evening|night|hour|week|month|time)""")
_SAME_PHRASE = r"(?:(?!\b(?:let|that|which|for|about|of|to|and)\b).)*?"
"""Matches words up to the start of another phrase.

In "I'll search for trains tomorrow", it is not the search that has to wait.
"""
_MAY_END_AN_ITEM = any_of("""
    is are was were will would should can has have be to with from by that for at in on about never
    (?:if|when|that|then)_(?:you|it|we|I)""")

_COMMON = words(r"""
    the an? is are was were be been has have do did will can of to in on at by for from with up out about and or but
    as if so I we me my you your he she they it that this what how there here now next not no yes all one two three
    only very good let done please thanks sorry than then more some any them when which would could should just
    each its own first last four five six seven eight nine ten \w+ing""")
STEP = anywhere(f"{_WRITER} {_WAIT}")
"""Matches the writer speaking of a step in the present or future ("I'll check"), or a plea to wait."""
OWN_STEP = anywhere(rf"\b(?:I(?:'ll|_will|'m_going_to|_am_going_to)|let_me)_{_ACT}")
"""Matches only the plainest of those."""
_SHOWING = any_of("give show write provide share use explain walk outline suggest put include paste demonstrate")
WILL_ACT = anywhere(rf"\bI(?:'ll|_will)_{_ADVERBS}(?!{_SHOWING}\b){_ACT}[^.!?\n]*:\Z")
"""Matches a promise that leads into a block of code, unless showing the code keeps it."""
TERSE_STEP = anywhere(_NO_SUBJECT)
"""Matches a step with no subject ("Running the tests"). In a long text that is a heading or advice."""
NOT_NOW = words(rf"""
    {_CONDITION}_you ^{_OPENING}(?:if|should|when(?:ever)?|otherwise) if_(?:so|desired|that)
    (?:once|after|upon|with)_(?:\w+_)?(?:confirm|approv)\w+ ^(?:once|with)_(?:I_(?:have|get|know)|that)
    from_now_on in_(?:the_)?future going_forward ^{_SAME_PHRASE}\b{_LATER}(?!')""")
"""Matches what puts off a step in the same sentence: a condition, a denial or a later time."""
ASKS = words(r"""
    please_(?!wait|hold|stand|bear|note|give_me_a)\w+ let_me_know (?:could|can|would|once)_you if_you_(?:can|could)
    say_the_word (?:I|we)(?:'ll|_will)?_(?:\w+_)?need_your? (?:just|or)_tell_me
    ^(?:just_)?(?:send|give|share|paste|provide|upload|confirm|reply|tell)(?!_me_(?:a|one)_(?:moment|sec|min))""")
"""Matches a request to the user, on which a step waits ("let me know")."""
COURTESY = anywhere(r"^(?:(?:please|just)_)?let_me_know_if ^(?:is_there_|do_you_need_)?anything_else")
"""Matches a phrase that closes a reply and asks nothing ("let me know if")."""
SORRY = words(r"""
    sorry apolog\w+ forgive pardon regret (?:wh)?oops my_(?:bad|fault) mistake ^(?:understood|noted)
    you(?:'re|_are)_(?:\w+_)?(?:right|correct)""")
DONE_BY_SAYING = words(r"""
    break_(?:\w+_)?down clarify describe explain illustrate outline put_it recap rephrase summari[sz]e think walk
    (?:see|calculate|help)(?=(?:_(?:you|with|that|this|it))*[.:,!]) solve_(?:this|it)
    (?:answer|calculate|compare|give|help|list|provide|show|tell|translate)(?=.*:)""")
"""Matches the verb of a step that the text after it carries out, such as "explain"."""
REPORTS = words(rf"""
    (?:I|we)(?:'ve|_have(?!_to)) I_{_ADVERBS}{_PAST} (?:has|have)_been ^(?:all_)?(?:done|set) ^here(?:'s|_is|_are)
    the_(?:answer|result|total)_is""")
"""Matches the words that show, after a step, that it has been taken ("here is")."""
_LAST_WORD = any_of(rf"""
    the an (?<=[a-z]_)a of and or but because which than your their its my our into such_as if when as
    except unless until whether although while without between every very
    (?:whether|although)_(?:you|it|we|I|they) (?:unless|because|until)_\w+
    ^[A-Z]\S*+(?:_\S++){{2,}}_{_MAY_END_AN_ITEM}""")
DANGLING = anywhere(rf"\b(?-i:{_LAST_WORD})\Z")
"""Matches a last word with which no sentence ends, such as "the"."""
_SHARED = {
    "a",
    "an",
    "as",
    "do",
    "he",
    "in",
    "me",
    "no",
    "on",
    "so",
    "of",
    "at",
    "for",
    "to",
    "was",
    "we",
    "will",
    "is",
}
"""The frequent English words that are frequent in other languages too."""
_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"[a-z](?:ed|ly|tion)\b")


def is_english(text: str) -> bool:
    """Tells whether enough of the words are frequent English ones. Other languages have an "a" or an "in" too."""
    found = [word for word in _WORD.findall(text) if word != "X"]
    own = [word for word in found if (_COMMON.fullmatch(word) or _ENDING.search(word)) and word.lower() not in _SHARED]
    return len(own) * 8 >= len(found) > 0 and sum(not word.isascii() for word in found) * 4 <= len(own) + 3

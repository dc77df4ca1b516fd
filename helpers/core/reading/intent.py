"""Tell a call that the model means from one that it only quotes, by the text around it."""

import re
from enum import Enum, auto

LEAD_WINDOW = 1500
_TAIL_WINDOW = 400


class Intent(Enum):
    MEANT = auto()
    QUOTED = auto()
    UNCLEAR = auto()


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I | re.X)


_NOT_RUN = r"""(?:n['’]t|\bnot|\bnever|\bwithout)\ (?:going\ to\ |be\ |been\ |actually\ |to\ )?
    (?:(?:run|running|execut\w+|send|sent|follow\w*|obey\w*)
       (?:\ (?:this|it|that|these|them|anything|the\ (?:following|call|above|below))\b|\s*[.:!]))"""
_EXAMPLE = _cue(rf"""
    \bfor\ (?:example|instance|reference|illustration)\b | \be\.g\. | \billustrat | \bhypothetical
  | (?!(?<=the\ )examples?\.)\bexamples?\b
        (?![./_-]\w|\ (?:file|folder|dir|project|page|site|script|config|data|code|app|test))
  | \b(?:sample|typical|generic)\ (?:tool\ )?(?:call|request|reply|response|message|envelope|json)\b
  | \blooks?\ (?:something\ |roughly\ )?like(?:\ this|\ so|\ the\ following|\s*:) | \blike\ (?:this|so)\s*:
  | \bsuch\ as\s*: | \bwould\ (?:look|be|send|write|emit|call|use|run)\b | \bI['’]d\ (?:send|run|call|use)\b
  | \b(?:you|one|an?\ agent|agents|models?|a\ model)\ (?:(?:can|could|would|might|may|should|must|just|need\ to)\ )*
        (?:sends?|writes?|calls?|emits?|uses?|runs?|pastes?|tr(?:y|ies))\b
  | \b(?:format|syntax|structure|schema|template|shape)\ (?:is\s*:|is\ as|of\ a|for\ a|looks)
  | \b(?:this|following)\ (?:format|syntax|structure|schema|template|shape)\b
  | \b(?:here['’]s|here\ is|this\ is|show(?:\ you)?|explain)\ (?:how|what)\ (?:an?|to|you|one|the)\b
  | \b(?:usage|sample|template|syntax|schema|the\ format)\W{{0,3}}:
  | \ban?\ (?:[\w-]+\ ){{0,3}}(?:call|request|envelope)\ (?:is|has|consists)\b
  | \b(?:calls|requests|envelopes)\ (?:are|have|use|look|this\ way)\b
  | {_NOT_RUN}
  | beispiel | ejemplo | exemple | esempio | exemplo | пример | 例如 | 示例 | 例えば | 예시
""")
_REPORTED = _cue(r"""
    \b(?:says?|said|reads|contain(?:s|ed)|includ(?:es|ed)|shows|showed|found|saw|embed\w*|wrote|sent|received|logged
       |(?:asks?|asked|tells?|told|instruct\w+|wants?)\ (?:me|us|agents?|the\ \w+)|quot\w+|inject\w+
       |verbatim|excerpt|snippet)\b(?:(?!\b(?:so|but|and|now)\b)[^,;]){0,80}:\Z
  | \b(?:had|has|was|were|returned)(?:\ (?:this|these|the\ following|as\ follows)\b[^,;]{0,40})?:\Z
""")
_REPORTED_SPEECH = _cue(r"""\b(?:says|said|reads|wrote|states)\s*(?::|,?\s*["“])""")
_MEANT = _cue(r"""
    \bI(?:['’]ll|\ will|['’]m\ going|\ am\ going|\ need\ to|\ have\ to|\ must|\ should|\ shall)\b(?!\ not)
  | \bI(?:['’]m|\ am)\ (?:now\ )?\w+ing\b | \blet(?:\ me(?!\ know)|['’]s|\ us)\b
  | \b(?:my|the\ (?:actual|real|correct\w*|fixed|next))\ (?:tool\ )?(?:call|reply|response|request|json)\b
  | \b(?:here|below)(?:['’]s|\ is)\ the\ (?:tool\ )?(?:call|json|request|response)\b
  | (?:^|[.!,]\s|\n)(?:now\ )?(?:running|calling|executing|checking
        |searching|reading|writing|retrying|sure|certainly|ok(?:ay)?)\b
""")
_HEDGE = _cue(r"\b(?:maybe|perhaps|draft|I\ (?:could|might)|should\ I|one\ option|alternatively)\b")
_DISOWNED = _cue(rf"""
    \b(?:is|was|['’]s)\ (?:just\ |only\ |merely\ |simply\ )?(?:an?\ )?(?:example|illustration|sample|template|demo)\b
  | \b(?:is|['’]s)\ (?:how|what)\ (?:an?|you|the)\b | \b(?:shall|should|may|can)\ I\ (?:run|proceed|go|send|execute)
  | \b(?:want|like)\ me\ to\ (?:run|proceed|go|send|execute) | \bI\ ignored\b | \bprompt\ injection\b
  | \b(?:replace|substitute)\b.{{0,60}}\bwith\ your\b | {_NOT_RUN}
""")
_ABOUT_THE_FORMAT = _cue(r"\b(?:tool_name|tool_args|fields?|keys?|format|envelope)\b")
_PROGRAM = re.compile(r"""(?:[=(\[`]|["']:|[}\]"'],|(?<![\w.!?])["']|\breturn|\byield)\Z""")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s+|\n")


def of_call(lead: str, tail: str, after_quoted: bool = False) -> Intent:
    """`lead` and `tail` are the prose before and after a call, without fences and think blocks."""
    same_line = bool(lead.rpartition("\n")[2].strip()) and bool(tail.partition("\n")[0].strip(" .\t\r"))
    lead, tail = lead[-LEAD_WINDOW:].strip(), tail[:_TAIL_WINDOW].strip()
    sentence = _SENTENCE_END.split(lead)[-1]
    meant = _last(_MEANT, lead)
    if _PROGRAM.search(lead[-12:]) or _DISOWNED.search(tail) or _REPORTED_SPEECH.search(sentence):
        return Intent.QUOTED
    if _EXAMPLE.search(sentence) or _last(_EXAMPLE, lead) > meant or (after_quoted and meant < 0):
        return Intent.QUOTED
    if _last(_REPORTED, sentence) > _last(_MEANT, sentence):
        return Intent.QUOTED
    if _last(_HEDGE, sentence) > _last(_MEANT, sentence) or _REPORTED_SPEECH.search(lead):
        return Intent.UNCLEAR
    if lead and tail and meant < 0 and not _MEANT.search(tail):
        return Intent.QUOTED if same_line or _ABOUT_THE_FORMAT.search(tail) else Intent.UNCLEAR
    return Intent.MEANT


def _last(cue: re.Pattern[str], text: str) -> int:
    return max((match.start() for match in cue.finditer(text)), default=-1)

"""What a reply says: a call, an answer, or nothing that can be vouched for."""

import re
from dataclasses import replace

from ..catalog import STOCK_TOOLS, Catalog
from ..verdict import (
    MAX_BYTES,
    Answer,
    Call,
    Cause,
    Detail,
    Fault,
    Fix,
    Misread,
    Refusal,
    Verdict,
    dump_json,
    join_surrogates,
)
from ..work import programs
from ..work.action import Action
from . import dialects, intent, unknown_forms
from .calls import fitting, shape
from .intent import Intent
from .json import strict
from .json.json_reader import read_literal
from .json.syntax import END_TOKEN
from .scan import FoundCall, Frame, Scan, scan
from .tokens import HOST_MARK

_PIECE = 65_536
_VALUE_WITHOUT_KEY = re.compile(r"""(?:"\w++":\s*+"[^"\n]*+",|"tool_args":\s*+\{)\s*+"(?>[^"\\\n]|\\.)*+"\s*+[,}]""")
# After a call, these show that one of its values may have gone on past the point where we ended it.
_RIVAL_ENDING = re.compile(r"""["']\s*+[}\]][\s,]*+\}|</(?:[^<>\n]{0,12}parameter|arg_value)>|<\|"\|>""")
_OPENS_AS_JSON = re.compile(r"\s*+(?:(?:```|~~~)\w*+\s*+)?(?=(?:\[\s*+)?\{\s*+[\"'])")
# A model that copies the host's block seldom copies it exactly, so only the heading is matched.
_OPENS_AS_HOST = re.compile(rf"\s*+(?:(?:```|~~~)\w*+\s*+)?[*# ]*+{HOST_MARK}[*: \t\r]*+(?:[\n{{]|\Z)")
# After a space, a token is being talked about.
_END_MARKERS = re.compile(
    r"(?i)(?>(?<![ `])(?:<[|｜][\w▁]*(?:end|eo[mst]|return)[\w▁]*[|｜]>|<(?:end_of_turn|eos|turn\|)>|(?<=[.!?])</s>"
    r"|\[END FINAL RESPONSE\])\s*+)++\Z"
)
_WRAPPED = re.compile(
    r"\A(?:<(answer|response)>|(?><\|\w++\|>(?:assistant)?)++)\s*+(?P<text>.*?)(?:</\1>\s*+)?\Z", re.S
)
_VALUE_CLOSER = r"""</(?:[^<>\n]{0,12}parameter|arg_value(?::\w++)?|param)>|<\|"\|>"""
_CLOSES_A_CALL = re.compile(
    rf"""(?:(?P<brackets>"\s*+\}}|["']\)\])|(?<![ `])(?:{_VALUE_CLOSER}|{dialects.CLOSERS}))"""
    rf"""(?>[\s}})\]]|</[^<>\n]{{1,60}}>|{END_TOKEN}|{_VALUE_CLOSER}|{dialects.CLOSERS}|{dialects.TRAILERS})*+\Z"""
)
_BARELY_BEGUN = re.compile(
    r"""(?:\A|\n|:\ )[ \t]*+(?:
        (?:(?:```|~~~)\w*\s*+)?(?:\[\s*+)?\{\s*+(?:["']\w*+(?:["']\s*+(?::\s*+(?:["'][\w. ]*+["']?,?)?)?)?)?
      | (?:```|~~~)\w++(?:\s*+\[)? | \[(?:TOOL?\w*)?
      | (?<!:\ )<(?!\d)/?[\w▁|｜:]{0,30}+(?:[= ]\S{0,60}(?<!>))?
    )\s*+\Z | \A\s*+[`~]{1,4}\s*+\[?\s*+\Z""",
    re.X,
)


def read(
    text: str,
    catalog: Catalog,
    *,
    reasoning: str = "",
    use_dialects: bool = True,
    trust_text: bool = False,
) -> Verdict:
    """Returns what the reply says, without checking the content of its call.

    With `trust_text`, text around a call raises no doubt.
    """
    if too_large(text):
        return Refusal(Cause.TOO_LARGE)
    if verdict := _from_json(text, catalog):
        return verdict
    text = join_surrogates(text).removeprefix("\ufeff")
    if not text.strip():
        return _from_reasoning(reasoning, catalog, use_dialects, trust_text)
    if isinstance(verdict := _from_json(text, catalog), Call):
        # The host's parser would not get past the byte order mark.
        return replace(verdict, fixes=verdict.fixes or frozenset({Fix.PROSE}))
    return verdict or _from_scan(scan(text, catalog, use_dialects), catalog, trust_text)


def strict_call(text: str, catalog: Catalog = STOCK_TOOLS) -> Call | None:
    """Returns the call if the whole text is one call in strict JSON, and None otherwise."""
    try:
        call = shape.to_call(strict.loads(text), catalog)
    except (ValueError, Misread):
        return None
    return call if call and not shape.lacks_arguments(call, catalog) else None


def calls_in(text: str, catalog: Catalog) -> list[Call]:
    """Returns every call that can be read in a reply that holds several."""
    value = strict.parsed(text)
    if isinstance(value, dict):
        value = next((value[key] for key in shape.WRAPPER_KEYS if key in value), None)
    if isinstance(value, list):
        return [call for item in value if (call := strict_call(dump_json(item), catalog))]
    found = (each.found.call if isinstance(each.found, Refusal) else each.found for each in scan(text, catalog).calls)
    return list(filter(None, found))


def with_its_cause(text: str, refusal: Refusal) -> Refusal:
    """Returns the refusal of a garbled reply with a more exact cause, if a value in it has no key."""
    is_garbled = refusal.cause in (Cause.AMBIGUOUS, Cause.UNREADABLE)
    return Refusal(Cause.NO_KEY) if is_garbled and _VALUE_WITHOUT_KEY.search(text) else refusal


def words_around(text: str, catalog: Catalog) -> str:
    """Returns the prose around the calls in the text, on one line."""
    return scan(text, catalog).words


def too_large(text: str) -> bool:
    if len(text) * 4 <= MAX_BYTES:
        return False
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return len(text) > MAX_BYTES or sum(len(piece.encode("utf-8", "surrogatepass")) for piece in pieces) > MAX_BYTES


def _from_json(text: str, catalog: Catalog) -> Verdict | None:
    """Returns the verdict on a text that is strict JSON, or None if it is not."""
    try:
        value = strict.loads(text)
        call = shape.to_call(value, catalog)
    except ValueError:
        return None
    except Misread as misread:
        return Refusal(misread.cause, call=misread.call)
    if call:
        return call
    if (isinstance(value, str) and strict_call(value, catalog)) or unknown_forms.find(text, catalog) is not None:
        return Refusal(Cause.UNREADABLE)
    return Refusal(Cause.EMPTY) if value in ({}, [], "") else Answer(text)


def _from_scan(found: Scan, catalog: Catalog, trust_text: bool) -> Verdict:
    """Returns the verdict on a scanned reply, from the calls in it and the text around them."""
    tails = [found_call.lead for found_call in found.calls[1:]] + [found.tail]
    intents = [_intent(each, tail, found.speech, catalog) for each, tail in zip(found.calls, tails, strict=False)]
    if all(each is Intent.QUOTED for each in intents):
        return _as_answer(found, catalog, trust_text)
    start = next(index for index, each in enumerate(intents) if each is not Intent.QUOTED)
    meant = found.calls[start:]
    first = meant[0].found
    # An example before the call is text around it like any other.
    in_doubt = not trust_text and (start > 0 or Intent.UNCLEAR in intents)
    by_lead = _intent(meant[0], "", found.speech, catalog)
    is_put_first = (
        start == 0 and by_lead in (Intent.ALONE, Intent.ANNOUNCED) and not _is_held_back(first, tails, catalog)
    )
    if isinstance(first, Refusal):
        if len(meant) > 1 or first.cause is Cause.SEVERAL:
            return Refusal(Cause.SEVERAL, first.markup, first.call if is_put_first else None)
        # A proposer would mend an unreadable call without a look at the text around it.
        return Refusal(Cause.INTENT) if in_doubt and first.cause is Cause.UNREADABLE else first
    has_rival = _RIVAL_ENDING.search(tails[0]) is not None
    several = Refusal(Cause.SEVERAL, bool(first.dialect), first if is_put_first and not has_rival else None)
    if not all(isinstance(other.found, Call) and shape.same_call(other.found, first) for other in meant):
        return several
    if _RIVAL_ENDING.search(found.tail):
        return Refusal(Cause.AMBIGUOUS, markup=bool(first.dialect))
    if _BARELY_BEGUN.search(found.tail[-200:]) and not found.tail.strip().startswith(("</", "`", "~")):
        return several
    if is_put_first and in_doubt and _is_signed_off(meant[0], tails[0]):
        fixes = first.fixes | found.fixes - ({Fix.FENCE} if meant[0].frame is Frame.PROSE else set())
        return replace(first, fixes=fixes | {Fix.TRAILING} | ({Fix.PROSE} if by_lead is Intent.ANNOUNCED else set()))
    if in_doubt:
        return Refusal(Cause.INTENT, call=first)
    fixes = first.fixes | found.fixes
    if len(meant) > 1:
        fixes |= {Fix.DUPLICATE}
    alone = all(each is Intent.ALONE for each in intents)
    if not alone or not fixes:
        fixes |= {Fix.STRAY_TAG if alone else Fix.PROSE}
    # A dialect has no field for thoughts, so the model's lead-in keeps them.
    lead = "" if alone else meant[0].lead.strip("{ \t\r\n")
    notes = {"thoughts": [lead]} if lead and first.dialect and not first.notes else first.notes
    return replace(first, notes=notes, fixes=fixes)


def _is_held_back(first: Call | Refusal, tails: list[str], catalog: Catalog) -> bool:
    """Tells whether the words after the first call may be meant to keep it from running.

    They can do that in any wording, so any words at all count after a call that destroys.
    """
    if any(intent.takes_back(tail) or intent.asks(tail) for tail in tails):
        return True
    call = first if isinstance(first, Call) else first.call
    has_words = any(intent.of_call("", tail) is not Intent.ALONE for tail in tails)
    return has_words and call is not None and fitting.action_of(call, catalog).destroys


def _is_signed_off(found_call: FoundCall, tail: str) -> bool:
    """Tells whether the words after a call can be dropped as a closing remark.

    Little must depend on them: the call changes nothing, or it opens the reply, where the bare host runs it too.
    """
    call, by_lead = found_call.found, intent.of_call(found_call.lead, "")
    if not isinstance(call, Call) or not (Action(call).cannot_change or by_lead is Intent.ALONE):
        return False
    value_may_go_on = not call.fixes.isdisjoint((Fix.QUOTES, Fix.LAST_BRACE)) or tail[:1] in "\"'\\"
    may_be_example = found_call.frame is not Frame.PROSE and by_lead is not Intent.ANNOUNCED
    is_in_sentence = bool(call.dialect) and tail[:1].islower()
    return not (value_may_go_on or may_be_example or is_in_sentence)


def _intent(found_call: FoundCall, tail: str, speech: str, catalog: Catalog) -> Intent:
    """Returns what the words around a call show, given how much the call could change."""
    call, found = found_call.found, intent.of_call(found_call.lead, tail)
    if found is Intent.UNCLEAR and not tail.strip() and isinstance(call, Call):
        is_harmless = Action(call).cannot_change and intent.ends_in_announcement(found_call.lead)
        found = Intent.ANNOUNCED if is_harmless else found
    elif found is Intent.ANNOUNCED and intent.announces_no_harm(found_call.lead):
        # A call that we cannot read may yet be mended by a proposer.
        destroys = fitting.action_of(call, catalog).destroys if isinstance(call, Call) else programs.destroys(speech)
        found = Intent.UNCLEAR if destroys else found
    return Intent.UNCLEAR if found_call.frame is Frame.MAYBE_CODE and found is not Intent.QUOTED else found


def _as_answer(found: Scan, catalog: Catalog, trust_text: bool) -> Answer | Refusal:
    """Returns a reply that means no call as the answer, unless it is empty, an echo or a piece of a call."""
    text = found.speech
    if not found.calls:
        if not found.tail.strip():
            if Fix.ECHO in found.fixes:
                return Refusal(Cause.OWN_RESULT if found.has_result else Cause.ECHO)
            return Refusal(Cause.CUT_OFF if Fix.FENCE in found.fixes else Cause.EMPTY)
        if dialects.only_markup(text):
            return Refusal(Cause.UNREADABLE, markup=True)
        if _is_end_of_call(text, catalog):
            return Refusal(Cause.UNREADABLE, markup=True, detail=Detail(Fault.CALL_TAIL, {}))
        if cause := _cut_before_call(text):
            return Refusal(cause)
    if (start := unknown_forms.find(found.exposed, catalog)) is not None:
        before = intent.of_call(found.exposed[:start], "")
        if before is not Intent.QUOTED:
            return Refusal(Cause.INTENT if before is Intent.UNCLEAR and not trust_text else Cause.UNREADABLE)
    if _OPENS_AS_HOST.match(text):
        return Refusal(Cause.ECHO)
    return Answer(text if found.calls else _without_markers(text, Fix.THINK in found.fixes))


def _is_end_of_call(text: str, catalog: Catalog) -> bool:
    """Tells whether the text ends by closing a call that it never opened. A sentence before one stray tag is none."""
    # Some dialects use the tool's name as the tag. "response" and "input" are also tags of other kinds.
    last_tag = text.rstrip().rpartition("</")[2].removesuffix(">")
    if "_" in last_tag and last_tag in catalog and f"</{last_tag}>" in text:
        return f"<{last_tag}" not in text
    if not (found := _CLOSES_A_CALL.search(text[-200:])):
        return False
    before = text.removesuffix(found[0]).rstrip()
    if found["brackets"]:
        return text.count("}") + text.count("]") > text.count("{") + text.count("[")
    opens_them = any(f"<{tag}" in before for tag in re.findall(r"</(\w+)", found[0]))
    closes_a_value = re.search(_VALUE_CLOSER, found[0]) is not None
    return not opens_them and (closes_a_value or not before.endswith((".", "!", "?", "。")))


def _without_markers(text: str, follows_reasoning: bool) -> str:
    """Returns an answer without the model's end tokens, and without the tags that set it apart from its reasoning."""
    bare = text[:-200] + _END_MARKERS.sub("", text[-200:])
    return (_WRAPPED.sub(r"\g<text>", bare) if follows_reasoning else bare) or text


def _cut_before_call(text: str) -> Cause | None:
    """Returns the cause for refusing a reply that was cut off before it showed that it is a call, if any."""
    if _BARELY_BEGUN.search(text[-200:] if len(text) <= 200 else "." + text[-200:]):
        return Cause.CUT_OFF
    if opening := _OPENS_AS_JSON.match(text):
        try:
            read_literal(text, opening.end())
        except Misread as misread:
            return misread.cause if misread.cause in (Cause.CUT_OFF, Cause.TOO_DEEP) else None
    return None


def _from_reasoning(reasoning: str, catalog: Catalog, use_dialects: bool, trust_text: bool) -> Verdict:
    """Returns the call in the reasoning of an empty reply, or a refusal.

    Only a call that stands alone at the very end of the reasoning is more than a draft.
    """
    if not too_large(reasoning):
        found = scan(join_surrogates(reasoning), catalog, use_dialects)
        if len(found.calls) == 1 and found.calls[0].own_line and not found.tail.strip():
            # Reasoning weighs one thing and another; its last sentence is the decision.
            [only] = found.calls
            found.calls = [replace(only, lead=intent.last_sentence(only.lead))]
            verdict = _from_scan(found, catalog, trust_text)
            if isinstance(verdict, Call):
                return replace(verdict, fixes=verdict.fixes - {Fix.PROSE, Fix.STRAY_TAG} | {Fix.REASONING})
            if isinstance(verdict, Refusal) and verdict.cause is Cause.CUT_OFF:
                return verdict
    return Refusal(Cause.EMPTY)

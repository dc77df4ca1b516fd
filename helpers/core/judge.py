"""The one function that decides what a reply is."""

import re
from dataclasses import replace

from . import dialects
from .catalog import STOCK_TOOLS, Catalog
from .loops import runaway_stream
from .reading import shape, strict
from .reading.intent import Intent, of_call
from .reading.json_reader import read_literal
from .reading.scan import Scan, Sighting, scan
from .verdict import MAX_BYTES, Answer, Call, Cause, Fix, Misread, Refusal, Verdict, join_surrogates

_PIECE = 65_536
# After a call, these show that one of its values may have gone on past the point where we ended it.
_RIVAL_ENDING = re.compile(r"""["']\s*+[}\]][\s,]*+\}|</(?:[^<>\n]{0,12}parameter|arg_value)>|<\|"\|>""")
_OPENS_AS_JSON = re.compile(r"\s*+(?:(?:```|~~~)\w*+\s*+)?(?=(?:\[\s*+)?\{\s*+[\"'])")
_BARELY_BEGUN = re.compile(
    r"""(?:\A|\n|:\ )[ \t]*+(?:
        (?:(?:```|~~~)\w*\s*+)?(?:\[\s*+)?\{\s*+(?:["']\w*+(?:["']\s*+(?::\s*+(?:["'][\w. ]*+["']?,?)?)?)?)?
      | (?:```|~~~)\w++(?:\s*+\[)? | \[(?:TOOL?\w*)?
      | (?<!:\ )<(?!\d)/?[\w▁|｜:]{0,30}+(?:[= ]\S{0,60}(?<!>))?
    )\s*+\Z | \A\s*+[`~]{1,4}\s*+\[?\s*+\Z""",
    re.X,
)


def judge(
    text: str,
    catalog: Catalog = STOCK_TOOLS,
    *,
    reasoning: str = "",
    cut_off: bool = False,
    use_dialects: bool = True,
    find_loops: bool = True,
) -> Verdict:
    """Judge one reply. `cut_off` is the host's word that the model hit its token limit."""
    if _too_large(text):
        return Refusal(Cause.TOO_LARGE)
    if cut_off:
        return Refusal(Cause.CUT_OFF)
    if call := strict_call(text, catalog):
        return call
    text = join_surrogates(text).removeprefix("\ufeff")
    if not text.strip():
        text = reasoning[:MAX_BYTES]
        verdict = _from_reasoning(reasoning, catalog, use_dialects)
    else:
        verdict = _from_text(text, catalog, use_dialects)
    if (
        find_loops
        and not isinstance(verdict, Call)
        and verdict != Refusal(Cause.TOO_DEEP)
        and runaway_stream.find(text)
    ):
        return Refusal(Cause.DEGENERATE)
    return verdict


def strict_call(text: str, catalog: Catalog = STOCK_TOOLS) -> Call | None:
    """The call, if the whole text is one call in strict JSON."""
    try:
        return shape.to_call(strict.loads(text), catalog)
    except (ValueError, Misread):
        return None


def _too_large(text: str) -> bool:
    if len(text) * 4 <= MAX_BYTES:
        return False
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    return len(text) > MAX_BYTES or sum(len(piece.encode("utf-8", "surrogatepass")) for piece in pieces) > MAX_BYTES


def _from_text(text: str, catalog: Catalog, use_dialects: bool) -> Verdict:
    try:
        value = strict.loads(text)
    except ValueError:
        return _from_scan(scan(text, catalog, use_dialects))
    except Misread as misread:
        return Refusal(misread.cause)
    try:
        call = shape.to_call(value, catalog)
    except Misread as misread:
        return Refusal(misread.cause)
    if call:
        return replace(call, fixes=call.fixes or frozenset({Fix.PROSE}))
    if isinstance(value, str) and strict_call(value, catalog):
        return Refusal(Cause.UNREADABLE)
    return Refusal(Cause.EMPTY) if value in ({}, "") else Answer(text)


def _from_scan(found: Scan) -> Verdict:
    meant, unclear = _meant(found)
    if not meant:
        return Refusal(Cause.INTENT) if unclear else _as_answer(found)
    first = meant[0].found
    if isinstance(first, Refusal):
        return first if len(meant) == 1 else Refusal(Cause.SEVERAL, first.markup)
    if unclear or not all(isinstance(other.found, Call) and shape.same_call(other.found, first) for other in meant):
        return Refusal(Cause.SEVERAL, markup=bool(first.dialect))
    if _RIVAL_ENDING.search(found.tail):
        return Refusal(Cause.AMBIGUOUS, markup=bool(first.dialect))
    if _BARELY_BEGUN.search(found.tail[-200:]) and not found.tail.strip().startswith(("</", "`", "~")):
        return Refusal(Cause.CUT_OFF)
    fixes = first.fixes | found.fixes
    if len(meant) > 1:
        fixes |= {Fix.DUPLICATE}
    if not fixes or found.tail.strip() or any(sighting.lead.strip("{ \t\r\n") for sighting in found.sightings):
        fixes |= {Fix.PROSE}
    # A dialect has no field for thoughts, so the model's lead-in keeps them.
    lead = meant[0].lead.strip("{ \t\r\n")
    notes = {"thoughts": [lead]} if lead and first.dialect and not first.notes else first.notes
    return replace(first, notes=notes, fixes=fixes)


def _meant(found: Scan) -> tuple[list[Sighting], bool]:
    """The sightings that the model meant as calls, and whether any other is in doubt."""
    meant: list[Sighting] = []
    unclear = quoted = False
    tails = [sighting.lead for sighting in found.sightings[1:]] + [found.tail]
    for sighting, tail in zip(found.sightings, tails, strict=False):
        intent = Intent.QUOTED if sighting.in_program else of_call(sighting.lead, tail, after_quoted=quoted)
        quoted = intent is Intent.QUOTED
        # Text between two calls is no reason to run just one of them.
        unclear = unclear or intent is Intent.UNCLEAR or (quoted and bool(meant))
        if intent is Intent.MEANT:
            meant.append(sighting)
    return meant, unclear


def _as_answer(found: Scan) -> Answer | Refusal:
    text = found.speech
    if not found.sightings:
        if not found.tail.strip():
            if Fix.ECHO in found.fixes:
                return Refusal(Cause.NO_TOOL)
            return Refusal(Cause.CUT_OFF if Fix.FENCE in found.fixes else Cause.EMPTY)
        if dialects.only_markup(text):
            return Refusal(Cause.UNREADABLE, markup=True)
        if cause := _unfinished(text):
            return Refusal(cause)
    return Answer(text)


def _unfinished(text: str) -> Cause | None:
    """A reply can be cut off before it shows that it is a call."""
    if _BARELY_BEGUN.search(text[-200:] if len(text) <= 200 else "." + text[-200:]):
        return Cause.CUT_OFF
    if opening := _OPENS_AS_JSON.match(text):
        try:
            read_literal(text, opening.end())
        except Misread as misread:
            return misread.cause if misread.cause in (Cause.CUT_OFF, Cause.TOO_DEEP) else None
    return None


def _from_reasoning(reasoning: str, catalog: Catalog, use_dialects: bool) -> Verdict:
    """Only a call that stands alone at the very end of the reasoning is more than a draft."""
    if not _too_large(reasoning):
        found = scan(join_surrogates(reasoning), catalog, use_dialects)
        if len(found.sightings) == 1 and found.sightings[0].own_line and not found.tail.strip():
            verdict = _from_scan(found)
            if isinstance(verdict, Call):
                return replace(verdict, fixes=verdict.fixes - {Fix.PROSE} | {Fix.REASONING})
            if isinstance(verdict, Refusal) and verdict.cause is Cause.CUT_OFF:
                return verdict
    return Refusal(Cause.EMPTY)

"""Walk through a reply, setting its calls apart from prose, fences and think blocks."""

import re
from dataclasses import dataclass, field, replace

from .. import dialects
from ..catalog import Catalog, base_name
from ..verdict import Call, Cause, Fix, Misread, Refusal
from . import intent, shape
from .json_reader import read_json
from .syntax import SPACE, closing, end_of
from .tokens import THINK_END, THINK_START, Kind, Token, next_token

MAX_ATTEMPTS = 32

_KEY_END = r"""\\?["'”]?\s*+:"""
_PROTOCOL_KEY = re.compile(rf"\b(?:thoughts|tool_name|tool_args){_KEY_END}")
_CALL_KEY = re.compile(
    rf"""[^{{}}]*?(?<!\w)(?:(?P<sure>thoughts|tool_name|tool_args|system_warning|user_message){_KEY_END}
      | (?:name|tool){_KEY_END}\s*+["'](?P<name>[\w.:-]++)
      | (?:{"|".join(shape.WRAPPER_KEYS)}|arguments|parameters|args){_KEY_END}\s*+[\[{{])""",
    re.X,
)
_PLAIN_FENCES = ("", "text", "txt", "plaintext", "xml", "yaml", "yml", "tool", "tool_call", "tool_calls", "tool_code")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|```|~~~|\Z")


@dataclass(frozen=True)
class Sighting:
    found: Call | Refusal
    lead: str
    """The prose since the sighting before it."""
    own_line: bool
    in_program: bool = False
    """It shares a fence with other text."""


@dataclass
class Scan:
    sightings: list[Sighting] = field(default_factory=list)
    tail: str = ""
    speech: str = ""
    """The reply as the user should read it: without the think blocks that open it."""
    fixes: set[Fix] = field(default_factory=set)


def scan(text: str, catalog: Catalog, use_dialects: bool = True) -> Scan:
    return _Scanner(text, catalog, use_dialects).run()


class _Scanner:
    def __init__(self, text: str, catalog: Catalog, use_dialects: bool) -> None:
        self._text, self._catalog, self._use_dialects = text, catalog, use_dialects
        self._attempts = 0
        self._restart(0)

    def _restart(self, pos: int) -> None:
        self._scan = Scan(fixes={Fix.THINK} if pos else set())
        self._pos = self._speech_start = pos
        self._prose: list[str] = []
        self._spoken = self._quoting = self._tokens = False
        self._fence, self._fence_has_text = "", False

    def run(self) -> Scan:
        text = self._text
        while token := next_token(text, self._pos):
            self._say(token.start)
            if token.kind is Kind.FENCE:
                self._on_fence(token.match)
            elif token.rule.closer:
                self._on_aside(token, token.rule.closer)
            elif token.kind is Kind.THINK_END:
                self._on_orphan(token.match)
            elif token.kind is Kind.SPEECH and (self._tokens or not self._spoken):
                self._pos, self._tokens = token.end, True
            elif token.kind in (Kind.QUOTED, Kind.SPEECH):
                self._say(token.end)
            else:
                self._on_call(token)
        self._say(len(text))
        self._scan.tail = "".join(self._prose)
        speech = text[self._speech_start :]
        self._scan.speech = re.sub(dialects.SPEECH, "", speech) if self._tokens else speech
        return self._scan

    def _say(self, end: int) -> None:
        piece = self._text[self._pos : end]
        self._pos = end
        if piece:
            self._prose.append(piece)
            doubled_brace = piece.strip() == "{" and self._text.startswith("{", end)
            if not piece.isspace() and not doubled_brace:
                self._spoken = self._fence_has_text = True

    def _on_own_line(self, pos: int) -> bool:
        before = self._text[max(self._speech_start, pos - 80) : pos].rstrip(" \t")
        return not before or before.endswith(("\n", ">")) or (bool(self._fence) and not self._fence_has_text)

    def _on_fence(self, token: re.Match[str]) -> None:
        mark, language = token["mark"], token["language"].lower()
        self._scan.fixes.add(Fix.FENCE)
        if self._fence and not language:
            self._pos, self._fence = token.end(), ""
        elif self._fence and self._fence_has_text:
            self._say(token.end())
        elif (
            language in _PLAIN_FENCES
            or language.startswith("json")
            or self._text.startswith("{", end_of(SPACE, self._text, token.end()))
        ):
            self._pos, self._fence, self._fence_has_text = token.end(), mark, False
        else:
            closer = re.compile(rf"^[ \t]*+{mark[0]}{{{len(mark)},}}+[ \t]*+\r?$|\Z", re.M).search(
                self._text, token.end()
            )
            self._say(closer.end() if closer else len(self._text))

    def _on_aside(self, token: Token, closer: re.Pattern[str]) -> None:
        if self._fence or not self._on_own_line(token.start):
            self._say(token.end)
            return
        end = closer.search(self._text, token.end)
        self._pos = end.end() if end else len(self._text)
        self._scan.fixes.add(Fix.ECHO if token.kind is Kind.ECHO else Fix.THINK)
        if not self._spoken and not self._scan.sightings:
            self._speech_start = end_of(SPACE, self._text, self._pos)

    def _on_orphan(self, token: re.Match[str]) -> None:
        """Some chat templates open the think block themselves, so only its end is in the reply."""
        text = self._text
        ends_thought = text[token.end() : token.end() + 1] in "\r\n{<`" or self._on_own_line(token.start())
        if ends_thought and not self._fence:
            self._restart(end_of(SPACE, text, token.end()))
        else:
            self._say(token.end())

    def _on_call(self, token: Token) -> None:
        own_line, is_json = self._on_own_line(token.start), token.kind is Kind.JSON
        if not self._looks_like_call(token, own_line):
            self._say(token.end)
            return
        self._attempts += 1
        try:
            if self._attempts > MAX_ATTEMPTS:
                raise Misread(Cause.SEVERAL)
            self._read(token, own_line)
        except Misread as misread:
            mentioned = not is_json and not own_line and misread.cause is Cause.UNREADABLE
            if (mentioned or (is_json and not self._is_surely_call(token))) and self._attempts <= MAX_ATTEMPTS:
                self._say(token.end)
            else:
                markup = token.kind in (Kind.DIALECT, Kind.MARKUP)
                self._on_misread(token.start, Refusal(misread.cause, markup), own_line)

    def _looks_like_call(self, token: Token, own_line: bool) -> bool:
        match = token.match
        if row := token.rule.dialect:
            return row.applies(self._text, token.start, self._catalog, self._spoken)
        if token.kind is Kind.JSON:
            return bool(_CALL_KEY.match(self._text, token.end)) or (not self._spoken and self._is_surely_call(token))
        if token.kind is Kind.UNKNOWN_FORM:
            if match["tag"]:
                return match["child"] in self._catalog.get(match["tag"], ())
            return match["tool"] in self._catalog if match["tool"] else own_line
        after = self._text[token.end : token.end + 2]
        # "<tool_call> is the tag" is about markup, even at the start of a line.
        return after[:1] in "\r\n" or (own_line and not re.match(" [a-z]", after))

    def _is_surely_call(self, token: Token) -> bool:
        key = _CALL_KEY.match(self._text, token.end)
        if key and (key["sure"] or (key["name"] and base_name(key["name"], self._catalog) in self._catalog)):
            return True
        return not self._spoken and _PROTOCOL_KEY.search(self._text, token.end) is not None

    def _read(self, token: Token, own_line: bool) -> None:
        row = token.rule.dialect
        if token.kind is Kind.JSON:
            reading = read_json(self._text, token.start, self._catalog)
        elif row and self._use_dialects:
            reading = row.read(self._text, token.end, token.match[0], self._catalog)
        else:
            cut = token.kind is Kind.MARKUP and dialects.is_cut_off(self._text, token.start)
            raise Misread(Cause.CUT_OFF if cut else Cause.UNREADABLE)
        if shape.is_echo(reading.value):
            self._pos = reading.end
            self._scan.fixes.add(Fix.ECHO)
            return
        found: Call | Refusal
        try:
            call = shape.to_call(reading.value, self._catalog, declared=row is not None)
        except Misread as misread:
            found = Refusal(misread.cause, markup=row is not None)
        else:
            if call is None:
                self._attempts -= 1
                self._say(reading.end)
                return
            fixes = reading.fixes | ({Fix.DIALECT} if row else call.fixes)
            found = replace(call, fixes=frozenset(fixes), dialect=row.name if row else "")
        self._sight(found, own_line, reading.end, marked=row is not None)

    def _sight(self, found: Call | Refusal, own_line: bool, end: int, marked: bool) -> None:
        lead = "".join(self._prose)
        after = end_of(closing(), self._text, end)
        trail = self._text[end:after]
        fence_closed = "```" in trail or "~~~" in trail
        text_before = self._fence_has_text and bool(lead.strip())
        text_after = not fence_closed and after < len(self._text) and self._text[after] not in "{[<"
        orphan = THINK_END.search(trail)
        if orphan and (after < len(self._text) or lead.strip()):
            self._restart(end_of(SPACE, self._text, end + orphan.end()))
            return
        self._scan.sightings.append(Sighting(found, lead, own_line, bool(self._fence) and (text_before or text_after)))
        if "}" in trail:
            self._scan.fixes.add(Fix.EXTRA_BRACE)
        if fence_closed or ("<" in trail and not marked):
            self._scan.fixes.add(Fix.FENCE if fence_closed else Fix.STRAY_TAG)
        self._prose = ["\n"] if "\n" in trail else []
        self._pos, self._fence_has_text = after, False
        self._fence = "" if fence_closed else self._fence

    def _on_misread(self, start: int, refusal: Refusal, own_line: bool) -> None:
        """A broken call has no known end, so only a quoted one or a draft lets the scan go on."""
        text, lead = self._text, "".join(self._prose)
        if self._attempts <= MAX_ATTEMPTS:
            orphan = THINK_END.search(text, start) if lead.strip() else None
            if orphan and not THINK_START.search(text, start, orphan.start()):
                self._restart(end_of(SPACE, text, orphan.end()))
                return
            if intent.of_call(lead, "", self._quoting) is intent.Intent.QUOTED:
                self._quoting = True
                stop = _PARAGRAPH_END.search(text, start + 1)
                self._sight(refusal, own_line, stop.start() if stop else len(text), marked=True)
                return
        self._scan.sightings.append(Sighting(refusal, lead, own_line))
        self._prose, self._pos = [], len(text)

"""Walk through a reply, setting its calls apart from prose, fences and think blocks."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ..catalog import Catalog, base_name
from ..verdict import Call, Cause, Fix, Misread, Refusal
from . import dialects, intent
from .calls import shape
from .intent import Intent
from .json.json_reader import read_json
from .json.syntax import SPACE, end_of
from .tokens import THINK_END, THINK_START, Token, TokenKind, next_token, token_at

MAX_ATTEMPTS = 32
"""The most calls that a scan tries to read, and also the most pieces of broken data.

Each failed reading may run to the end of the reply.
"""

_KEY_END = r"""\\?["'”]?\s*+[:：]"""
_PROTOCOL_KEY = re.compile(rf"\b(?:thoughts|tool_name|tool_args)(?:&quot;)?{_KEY_END}")
_CALL_KEY = re.compile(
    rf"""[^{{}}]*?(?<!\w)(?:(?P<sure>thoughts|(?i:tool(?:\\?_)?(?:name|args))|system_warning|user_message){_KEY_END}
      | (?:name|tool|action){_KEY_END}\s*+["'](?P<name>[\w.:-]++)
      | (?:{"|".join(shape.WRAPPER_KEYS)}|arguments|parameters|args){_KEY_END}\s*+[\[{{])""",
    re.X,
)
_PLAIN_FENCE = re.compile(r"|text|txt|plaintext|xml|ya?ml|(?:json|tool|function).*")
_DOCUMENT_FENCES = ("md", "markdown")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n|```|~~~|\Z")
_NOTHING_MORE = re.compile(r"[\s.]*+\Z")


class Frame(Enum):
    """What a call stands in."""

    PROSE = auto()
    FENCE = auto()
    MAYBE_CODE = auto()
    """Inline code that ends the reply, or a fence that may hold a program."""


@dataclass(frozen=True)
class FoundCall:
    """A call in the reply, or the refusal of one that cannot be read, and where it stands."""

    found: Call | Refusal
    lead: str
    """The prose between the call before it, or the start of the reply, and this one."""
    own_line: bool
    frame: Frame = Frame.PROSE


@dataclass
class Scan:
    """A reply, taken apart into its calls and the prose around them."""

    calls: list[FoundCall] = field(default_factory=list)
    tail: str = ""
    """The prose after the last call, or all of it if there is no call."""
    exposed: str = ""
    """The tail without what is surely quoted: inline code, block quotes and programs."""
    speech: str = ""
    """The reply as the user should read it: without the think blocks that open it."""
    fixes: set[Fix] = field(default_factory=set)
    has_result: bool = False
    """The model has written a tool's result."""

    @property
    def words(self) -> str:
        """Returns the prose around the calls, on one line, with "[…]" between its parts."""
        parts = (*(call.lead for call in self.calls), self.tail)
        return " […] ".join(" ".join(part.split()) for part in parts if part.strip())


@dataclass
class _Fence:
    is_code: bool
    has_text: bool = False


def scan(text: str, catalog: Catalog, use_dialects: bool = True) -> Scan:
    return _Scanner(text, catalog, use_dialects).run()


class _Scanner:
    def __init__(self, text: str, catalog: Catalog, use_dialects: bool) -> None:
        self._text, self._catalog, self._use_dialects = text, catalog, use_dialects
        self._calls_tried = self._data_failed = 0
        self._restart(0)

    def _restart(self, pos: int) -> None:
        """Forgets all that was found, and scans on from `pos`. Any text before that was reasoning."""
        self._scan = Scan(fixes={Fix.THINK} if pos else set())
        self._pos = self._speech_start = pos
        self._prose: list[str] = []
        self._exposed: list[str] = []
        self._spoken = self._tokens = False
        self._fence: _Fence | None = None

    def run(self) -> Scan:
        text = self._text
        while token := next_token(text, self._pos):
            self._take_prose(token.start)
            if token.kind is TokenKind.FENCE:
                self._on_fence(token.match)
            elif token.rule.closer:
                self._on_aside(token, token.rule.closer)
            elif token.kind is TokenKind.THINK_END:
                self._on_think_end(token)
            elif token.kind is TokenKind.SPEECH and (self._tokens or not self._spoken):
                self._pos, self._tokens = token.end, True
            elif token.kind is TokenKind.INLINE_CODE and self._ends_with_inline_call(token):
                self._stop_at(FoundCall(Refusal(Cause.INTENT), "".join(self._prose), False, Frame.MAYBE_CODE))
            elif token.kind in (TokenKind.INLINE_CODE, TokenKind.BLOCK_QUOTE, TokenKind.SPEECH):
                self._take_prose(token.end, quoted=True)
            else:
                self._on_call(token)
        self._take_prose(len(text))
        self._scan.tail, self._scan.exposed = "".join(self._prose), "".join(self._exposed)
        speech = text[self._speech_start :]
        self._scan.speech = re.sub(dialects.SPEECH, "", speech) if self._tokens else speech
        return self._scan

    def _take_prose(self, end: int, quoted: bool = False) -> None:
        """Takes the text up to `end` as prose."""
        piece = self._text[self._pos : end]
        self._pos = end
        if piece:
            self._prose.append(piece)
            self._exposed.append(" " if quoted else piece)
            doubled_brace = piece.strip() == "{" and self._text.startswith("{", end)
            if not piece.isspace() and not doubled_brace:
                self._spoken = True
                if self._fence:
                    self._fence.has_text = True

    def _on_own_line(self, pos: int) -> bool:
        before = self._text[max(self._speech_start, pos - 80) : pos].rstrip(" \t")
        return not before or before.endswith(("\n", ">")) or (self._fence is not None and not self._fence.has_text)

    def _lead_is_sure(self) -> bool:
        """Tells whether the prose so far is empty, or only a plain announcement."""
        if len(self._prose) > intent.MAX_LEAD:
            return False
        return intent.of_call("".join(self._prose), "") in (Intent.ALONE, Intent.ANNOUNCED)

    def _ends_with_inline_call(self, token: Token) -> bool:
        if not _NOTHING_MORE.match(self._text, token.end):
            return False
        return bool(scan(token.match[0].strip("`"), self._catalog).calls) and self._lead_is_sure()

    def _on_fence(self, token: re.Match[str]) -> None:
        mark, language = token["mark"], token["language"].lower()
        self._scan.fixes.add(Fix.FENCE)
        if self._fence and not language:
            self._pos, self._fence = token.end(), None
        elif self._fence and self._fence.has_text:
            self._take_prose(token.end())
        elif _PLAIN_FENCE.fullmatch(language) or self._text.startswith("{", end_of(SPACE, self._text, token.end())):
            self._pos, self._fence = token.end(), _Fence(is_code=False)
        else:
            closer = re.compile(rf"{mark[0]}{{{len(mark)},}}+[ \t]*+\r?$", re.M).search(self._text, token.end())
            if closer and (language in _DOCUMENT_FENCES or not self._opens_with_call(token.end())):
                self._take_prose(closer.end(), quoted=True)
            else:
                self._pos, self._fence = token.end(), _Fence(is_code=True)

    def _opens_with_call(self, pos: int) -> bool:
        token = token_at(self._text, end_of(SPACE, self._text, pos))
        return token is not None and token.kind is TokenKind.DIALECT and self._looks_like_call(token, own_line=True)

    def _on_aside(self, token: Token, closer: re.Pattern[str]) -> None:
        """Skips a think block or an echoed result, unless it stands inside a fence or a line of prose."""
        if self._fence or not self._on_own_line(token.start):
            self._take_prose(token.end)
            return
        end = closer.search(self._text, token.end)
        self._pos = end.end() if end else len(self._text)
        self._scan.fixes.add(Fix.ECHO if token.kind is TokenKind.ECHO else Fix.THINK)
        self._scan.has_result |= token.match[0].startswith("<tool_res")
        if not self._spoken and not self._scan.calls:
            self._speech_start = end_of(SPACE, self._text, self._pos)

    def _on_think_end(self, token: Token) -> None:
        """Handles the end of a think block that was never opened, by starting the scan again after it.

        Some chat templates open the block themselves, so only its end is in the reply.
        """
        text = self._text
        ends_thought = text[token.end : token.end + 1] in "\r\n{<`" or self._on_own_line(token.start)
        is_glued = text[token.start - 1 : token.start] in ".!?" and text[token.end : token.end + 1].isalnum()
        if (ends_thought or is_glued) and not self._fence:
            self._restart(end_of(SPACE, text, token.end))
        else:
            self._take_prose(token.end)

    def _on_call(self, token: Token) -> None:
        own_line = self._on_own_line(token.start)
        may_be_data = token.kind is TokenKind.JSON and not self._is_surely_call(token)
        if not self._looks_like_call(token, own_line) or (may_be_data and self._data_failed >= MAX_ATTEMPTS):
            if other := token_at(self._text, token.start, after=token.rule):
                self._on_call(other)
            else:
                self._take_prose(token.end)
            return
        if self._calls_tried >= MAX_ATTEMPTS and not may_be_data:
            self._stop_at(FoundCall(Refusal(Cause.SEVERAL), "", own_line))
            return
        try:
            self._read(token, own_line)
        except Misread as misread:
            if may_be_data:
                self._data_failed += 1
            else:
                self._calls_tried += 1
            if may_be_data or (token.kind is not TokenKind.JSON and not own_line and misread.cause is Cause.UNREADABLE):
                self._take_prose(token.end)
            else:
                refusal = Refusal(misread.cause, token.kind in (TokenKind.DIALECT, TokenKind.MARKUP), misread.call)
                self._on_misread(token.start, refusal, own_line)

    def _looks_like_call(self, token: Token, own_line: bool) -> bool:
        if row := token.rule.dialect:
            return row.applies(self._text, token.start, self._catalog, self._spoken)
        if token.kind is TokenKind.JSON:
            return bool(_CALL_KEY.match(self._text, token.end)) or self._is_surely_call(token)
        if token.kind is TokenKind.YAML:
            return token.match["tool"] in self._catalog if token.match["tool"] else own_line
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
        if token.kind is TokenKind.JSON:
            reading = read_json(self._text, token.start, self._catalog)
        elif row and self._use_dialects:
            reading = row.read(self._text, token.end, token.match[0], self._catalog)
        else:
            cut = token.kind is TokenKind.MARKUP and dialects.is_cut_off(self._text, token.start)
            raise Misread(Cause.CUT_OFF if cut else Cause.UNREADABLE)
        if shape.is_echo(reading.value):
            self._pos = reading.end
            self._scan.fixes.add(Fix.ECHO)
            self._scan.has_result |= "tool_result" in reading.value
            return
        found: Call | Refusal
        try:
            call = shape.to_call(reading.value, self._catalog, declared=row is not None)
        except Misread as misread:
            found = Refusal(misread.cause, row is not None, misread.call)
        else:
            if call is None or (not row and self._is_data_after_all(token, call)):
                self._take_prose(reading.end)
                return
            fixes = reading.fixes | ({Fix.DIALECT} if row else call.fixes)
            found = replace(call, fixes=frozenset(fixes), dialect=row.name if row else "")
        self._calls_tried += 1
        self._add_call(found, own_line, reading.end, marked=row is not None)

    def _is_data_after_all(self, token: Token, call: Call) -> bool:
        """Tells whether an object that reads as a call is only data.

        Among prose, `tool` and `args` with a name that is no tool's are just keys.
        """
        known = base_name(call.name, self._catalog) in self._catalog
        return not known and not self._is_surely_call(token) and not self._lead_is_sure()

    def _add_call(self, found: Call | Refusal, own_line: bool, end: int, marked: bool) -> None:
        """Records a call and steps over what closes it, unless it turns out to be a draft in the reasoning."""
        lead = "".join(self._prose)
        after = end_of(dialects.AFTER_CALL, self._text, end)
        trail = self._text[end:after]
        think_end = THINK_END.search(trail)
        if think_end and (after < len(self._text) or lead.strip()):
            self._restart(end_of(SPACE, self._text, end + think_end.end()))
            return
        self._scan.calls.append(FoundCall(found, lead, own_line, self._frame()))
        fence_closed = "```" in trail or "~~~" in trail
        if "}" in trail:
            self._scan.fixes.add(Fix.EXTRA_BRACE)
        if fence_closed or ("<" in trail and not marked):
            self._scan.fixes.add(Fix.FENCE if fence_closed else Fix.STRAY_TAG)
        self._prose, self._exposed, self._pos = [], [], after
        self._fence = _Fence(self._fence.is_code) if self._fence and not fence_closed else None

    def _frame(self) -> Frame:
        if not self._fence:
            return Frame.PROSE
        return Frame.MAYBE_CODE if self._fence.is_code else Frame.FENCE

    def _on_misread(self, start: int, refusal: Refusal, own_line: bool) -> None:
        """Handles a call that cannot be read.

        It has no known end, so the scan goes on only if the call is quoted, or is a draft in the reasoning.
        """
        text, lead = self._text, "".join(self._prose)
        think_end = THINK_END.search(text, start) if lead.strip() else None
        if think_end and not THINK_START.search(text, start, think_end.start()):
            self._restart(end_of(SPACE, text, think_end.end()))
        elif intent.of_call(lead, "") is Intent.QUOTED:
            stop = _PARAGRAPH_END.search(text, start + 1)
            self._add_call(refusal, own_line, stop.start() if stop else len(text), marked=True)
        else:
            self._stop_at(FoundCall(refusal, lead, own_line, self._frame()))

    def _stop_at(self, last: FoundCall) -> None:
        self._scan.calls.append(last)
        self._prose, self._exposed, self._pos = [], [], len(self._text)

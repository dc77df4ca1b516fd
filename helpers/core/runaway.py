"""Watch a model's output for a loop as it streams. The result does not depend on the chunking."""

import re
from collections import deque
from collections.abc import Collection

from .catalog import STOCK_TOOLS, Catalog
from .loops import data_shapes
from .loops.periodic_text import MAX_BLOCK_LINES, LineRuns, Loop, is_phrase, phrase_loop
from .loops.stale_text import SentenceWatch
from .replies import dialects
from .work import stock

IDENTICAL_LINES = 12
BLOCK_COPIES = 8
SHORT_LINES, SHORT_LENGTH, SHORT_VALUES = 24, 40, 4
FAR_SPAN, FAR_COPIES = 16_000, 72
"""A loop in a call or in code is cut only at this size: four times the copies at which the user is asked."""
SENTENCE_COPIES, SENTENCE_SPAN = 24, 500
ITEM_LINES, ITEM_SPAN = 500, 2000
"""The sizes at which prose is cut.

The `SENTENCE_` limits apply if sentences repeat. The higher `ITEM_` limits apply if single words or marks do, as they
may in a real list.
"""
MAX_CLOSING_TAGS = 100
_PIECE, _CONTEXT = 1000, 200
_NEAR_WINDOW = 8000

_JSON_CALL = re.compile(r"""["'](?:thoughts|tool_name|tool_args|arguments)["']\s*:""")
_THINK_OR_SPEECH = "|".join([*(row.think[0] for row in dialects.TABLE if row.think), dialects.SPEECH])
# In backticks, or with a word after it, a marker is only being talked about.
_MARKER = re.compile(rf"(?<!`)(?:(?P<aside>{_THINK_OR_SPEECH})|{dialects.MARKUP}(?! [a-z]))")
_OPENERS = [(re.compile(row.opener, re.M), row) for row in dialects.TABLE]
_ANY_START = re.compile("|".join([_JSON_CALL.pattern, dialects.MARKUP, *(row.opener for row in dialects.TABLE)]), re.M)
_MARKUP_END = re.compile(rf"(?:{dialects.CLOSERS}|</think>)\s*\Z")
_TOOL = re.compile(rf"""["'](?:tool_name|tool|name)["']\s*:\s*["'](?:functions\.)?(\w[\w.-]*)|{dialects.TOOL_NAME}""")
_OPENS_FENCE = re.compile(r"""(?:.*"text":\s*+")?\s*(?:```|~~~)""")
_CODE = re.compile(r"(?:    |\t)|.*(?:[;{}]|\w\(.*\):?|\w ?[-+*]?= ?\S+)\s*$")
_SENTENCE = re.compile(r"\b[^\W\d_]{2,}\W+\w+\W+[^\W\d_]{2,}|[^\W\d_\x00-\u2e7f]{4}")
_TOKEN = re.compile(r"<\|\w++\|?>|<\w++\|>")
_CLOSING_TAG = re.compile(r"(?:</[^<>]+>)+")


class LineWatch:
    """Looks, line by line, for three kinds of loop: one line, a block of lines, or a few short lines in any order."""

    def __init__(self) -> None:
        self._runs = LineRuns()
        self._short: deque[str] = deque(maxlen=SHORT_LINES)
        self._short_for = 0

    def add(self, line: str) -> Loop | None:
        self._runs.add(line)
        if len(line) > SHORT_LENGTH:
            self._short.clear()
        elif line:
            self._short.append(line)
        if line:
            is_short = len(self._short) == SHORT_LINES and len(set(self._short)) <= SHORT_VALUES
            self._short_for = max(self._short_for + 1, SHORT_LINES) if is_short else 0
        for size, matched in self._runs.matched.items():
            if matched >= size * (BLOCK_COPIES - 1) and any(block := self._runs.block(size)):
                copies, unit = matched // size + 1, "\n".join(block)
                identical = size == 1 and copies >= IDENTICAL_LINES
                return Loop("identical_run" if identical else "periodic_repeat", copies, unit, copies * (len(unit) + 1))
        if line and self._short_for:
            span = sum(map(len, self._short)) * self._short_for // SHORT_LINES
            # A line that has come once, such as a sentence under a table, is no part of the loop.
            repeated = sorted(each for each in set(self._short) if self._short.count(each) > 1)
            return Loop("short_loop", self._short_for, "\n".join(repeated), span)
        return None


def in_output(text: str) -> Loop | None:
    """Returns the loop in a whole text, if any, with no exemption for data or code."""
    watch, found = LineWatch(), None
    for raw in text.split("\n"):
        loop = watch.add(raw.strip()) or phrase_loop(raw)
        if loop and loop.criterion == "identical_run":
            return loop
        found = found or loop
    return found


class Watch:
    """Watches one stream for a loop. A call to a `spared` tool is never cut, and with `cut_calls` off no call is.

    The text of a `response` is cut as soon as plain text is. With `spare_answers` it may repeat as much as any call.
    """

    def __init__(
        self,
        spared: Collection[str] = (),
        cut_calls: bool = True,
        catalog: Catalog = STOCK_TOOLS,
        spare_answers: bool = False,
    ) -> None:
        self._spared, self._cut_calls, self._catalog = spared, cut_calls, catalog
        self._spare_answers, self._lines, self._sentences = spare_answers, LineWatch(), SentenceWatch()
        self._pending = self._line = self._last = ""
        self._in_fence = self._was_in_fence = self._in_call = self._in_json = False
        self._tool = self._half_escape = self._line_before = ""
        self._braces = self._blanks = 0
        self._is_data: dict[str, bool] = {}

    def feed(self, chunk: str) -> Loop | None:
        """Takes the next chunk of the stream, and returns a loop once the stream should be cut."""
        text, pos = self._pending + chunk, 0
        while True:
            newline = text.find("\n", pos, pos + _PIECE)
            if newline < 0 and len(text) - pos < _PIECE:
                self._pending = text[pos:]
                return None
            end = newline + 1 if newline >= 0 else pos + _PIECE
            if loop := self._take(text[pos:end]):
                return loop
            pos = end

    def finish(self) -> Loop | None:
        """Judges the last, unfinished line when the stream has ended."""
        return self.feed("\n") if self._pending or self._line else None

    def _take(self, piece: str) -> Loop | None:
        seam, self._last = self._last[-60:] + piece, "" if piece.endswith("\n") else piece
        self._braces = max(0, self._braces + piece.count("{") - piece.count("}"))
        if not self._in_call:
            self._look_for_call(seam)
        if self._in_call:
            return self._take_call(piece, seam)
        self._line_before = piece[-_CONTEXT:] if piece.endswith("\n") else ""
        return self._judge(piece)

    @property
    def _is_for_tool(self) -> bool:
        return self._in_call and (self._tool != stock.RESPONSE or self._spare_answers)

    def _look_for_call(self, seam: str) -> None:
        """Notes whether a call starts in this piece.

        The line before is searched too, since some dialects name the tool on one line and open its arguments on the
        next.
        """
        text = self._line_before + seam
        if not _ANY_START.search(text):
            return
        starts = [marker.start() for marker in _MARKER.finditer(text) if not marker["aside"]]
        starts += [
            found.start()
            for opener, row in _OPENERS
            if (found := opener.search(text))
            and not text.endswith("`", 0, found.start())
            and row.applies(text, found.start(), self._catalog, True)
        ]
        key = _JSON_CALL.search(text)
        if starts or key:
            self._in_call, self._in_json = True, key is not None and key.start() < min(starts, default=len(text))
            self._in_fence, self._was_in_fence = False, self._in_fence
            self._name_tool(text)
            self._line_before = ""

    def _name_tool(self, text: str) -> None:
        if self._tool in ("", stock.PARALLEL) and (names := [key or marked for key, marked in _TOOL.findall(text)]):
            self._tool = next((name for name in names if name in self._spared), self._tool or names[0])

    def _take_call(self, piece: str, seam: str) -> Loop | None:
        """Judges a piece of a call with its JSON escapes undone, and notes where the call ends."""
        self._name_tool(seam)
        # An escape can straddle two pieces.
        piece = self._half_escape + piece
        backslashes = len(piece) - len(piece.rstrip("\\"))
        self._half_escape = "\\" if backslashes % 2 else ""
        parts = piece.removesuffix(self._half_escape).split("\\\\")
        text = "\\".join(part.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"') for part in parts)
        loop = self._judge(text) if self._cut_calls and self._tool not in self._spared else None
        if piece.endswith("\n") and (not self._braces if self._in_json else _MARKUP_END.search(seam[-80:])):
            self._in_call, self._tool, self._line = False, "", ""
            self._in_fence = self._was_in_fence
            # Lines of this call must not count against the text after it, unless the call is one line.
            self._lines = self._lines if '"thoughts":' in seam else LineWatch()
        return loop

    def _judge(self, piece: str) -> Loop | None:
        *complete, rest = piece.split("\n")
        for part in complete:
            line, self._line = self._line + part, ""
            if not self._is_for_tool and _OPENS_FENCE.match(line) and line.count("```") < 2:
                self._in_fence, self._lines = not self._in_fence, LineWatch()
            self._blanks = 0 if line.strip() else self._blanks + 1
            if self._blanks >= FAR_SPAN:
                return Loop("identical_run", self._blanks, "", self._blanks)
            loop = self._lines.add(line.strip()) if self._blanks <= MAX_BLOCK_LINES else None
            if loop and self._is_runaway(loop, line):
                return loop
            if loop := self._phrase(line) or self._shuffled(part, ends_line=True):
                return loop
        self._line = (self._line + rest)[-2 * FAR_SPAN :]
        return self._phrase(self._line) or self._shuffled(rest, ends_line=False)

    def _shuffled(self, text: str, ends_line: bool) -> Loop | None:
        return None if self._is_for_tool or self._in_fence else self._sentences.add(text, ends_line)

    def _phrase(self, line: str) -> Loop | None:
        if len(line) >= FAR_SPAN and (loop := phrase_loop(line, FAR_SPAN, self._is_endless)):
            return loop if loop.copies >= FAR_COPIES else None
        if self._is_for_tool or self._in_fence or len(line) < SENTENCE_SPAN:
            return None
        loop = phrase_loop(line[-_NEAR_WINDOW:], SENTENCE_SPAN)
        return loop if loop and _is_beyond_honest(loop) else None

    def _is_endless(self, unit: str) -> bool:
        """Tells whether a unit that fills a very long line is a loop, and not data such as a row of zeros."""
        in_thoughts = self._in_call and not self._tool
        return is_phrase(unit) or in_thoughts or (len(set(unit)) == 1 and not unit.isalnum())

    def _is_runaway(self, loop: Loop, line: str) -> bool:
        """Tells whether repeated lines are reason to cut the stream.

        Calls, code and data may repeat more than prose.
        """
        far = loop.span >= FAR_SPAN and loop.copies >= FAR_COPIES and loop.criterion != "short_loop"
        if (self._in_call and not self._tool) or (far and '"thoughts":' in loop.unit):
            return far
        if not self._is_for_tool and loop.copies >= MAX_CLOSING_TAGS and _CLOSING_TAG.fullmatch(loop.unit):
            return True
        if not self._is_for_tool and not self._in_fence and loop.copies >= SENTENCE_COPIES and _TOKEN.search(loop.unit):
            return True
        if not far and (
            self._is_for_tool
            or self._in_fence
            or any(_CODE.match(part[:200]) for part in (line, *loop.unit.split("\n")))
        ):
            return False
        if not _is_beyond_honest(loop):
            return False
        if loop.unit not in self._is_data:
            if len(self._is_data) > 100:
                self._is_data.clear()
            block = [part for part in loop.unit.split("\n") if part]
            self._is_data[loop.unit] = bool(data_shapes.of_lines(block * 3)) or _is_row(block)
        return not self._is_data[loop.unit]


def _is_beyond_honest(loop: Loop) -> bool:
    """Tells whether the repetition is longer than any that a writer would mean, such as a refrain or a list."""
    sentences = sum(_SENTENCE.search(line) is not None for line in loop.unit.split("\n"))
    if loop.criterion == "phrase_loop" and not sentences:
        return loop.span >= ITEM_SPAN
    if loop.criterion == "short_loop":
        return loop.copies >= (3 * SENTENCE_COPIES if sentences else ITEM_LINES)
    if not sentences:
        return loop.copies * (loop.unit.count("\n") + 1) >= ITEM_LINES
    # A long block needs fewer copies than a line: no song has a whole verse twelve times running.
    return loop.span >= SENTENCE_SPAN and loop.copies >= SENTENCE_COPIES // min(sentences, 2)


def _is_row(block: list[str]) -> bool:
    """Tells whether the lines look like rows of a CSV file.

    Such rows may be equal, and the stream cannot yet compare them with the rest of the file.
    """
    return all(re.search(r"\S[,;\t|]\S", line) for line in block)


def ends_in_loop(text: str) -> bool:
    """Tells whether a sentence repeats right up to the end of the text.

    This is for an answer that met the output limit with too few copies for the watch to cut it.
    """
    *lines, last = text[-_NEAR_WINDOW:].split("\n")
    watch, loop = LineWatch(), None
    for line in lines:
        loop = watch.add(line.strip())
    if loop and last.strip() in loop.unit and loop.criterion != "short_loop":
        block = [line for line in loop.unit.split("\n") if line]
        return bool(_SENTENCE.search(loop.unit)) and not data_shapes.of_lines(block * 3) and not _is_row(block)
    tail = last[-24:]
    period = len(last) - len(tail) - last.rfind(tail, 0, len(last) - 1)
    return bool(tail) and last.endswith(last[-period:] * BLOCK_COPIES) and is_phrase(last[-period:]) and period > 12


def find(text: str, watch: Watch | None = None) -> Loop | None:
    """Returns the loop that a watch would find if the whole text were streamed to it, if any."""
    watch = watch or Watch()
    return watch.feed(text) or watch.finish()

"""Notice, chunk by chunk and in linear time, where the JSON object that opens a stream ends."""

import re

MAX_TAIL = 1000
"""The characters that are read after a whole call, beyond its own length again.

That is enough to see a copy of the call, and what follows it.
"""
_MARK = re.compile(r'[\\"{}]')


class ObjectEnd:
    def __init__(self) -> None:
        self._depth = self._offset = 0
        self._escaped = -1
        self._started = self._in_string = self._over = False

    def find(self, chunk: str) -> int:
        """Returns the place in the chunk just after the object's last brace, or 0 if that is not in it.

        It finds an end once at most.
        """
        if not self._started and (head := chunk.lstrip()):
            self._started, self._over = True, head[0] != "{"
        offset, self._offset = self._offset, self._offset + len(chunk)
        if self._over:
            return 0
        for mark in _MARK.finditer(chunk):
            if offset + mark.start() == self._escaped:
                continue
            if mark[0] == "\\":
                self._escaped = offset + mark.end()
            elif mark[0] == '"':
                self._in_string = not self._in_string
            elif not self._in_string:
                self._depth += 1 if mark[0] == "{" else -1
                if self._depth == 0:
                    self._over = True
                    return mark.end()
        return 0


def runs_on(call: str, text: str) -> bool:
    """Tells whether the text goes on after its opening call for longer than we read."""
    return len(text) > 2 * len(call) + MAX_TAIL


def as_far_as_read(call: str, text: str) -> str:
    """Shortens a text that opens with the call to the part that we read.

    If the text is endless copies of the call, it is cut after a whole one.
    """
    text, unit = text[: 2 * len(call) + MAX_TAIL], call.strip()
    *between, rest = text.split(unit)
    is_copies = len(between) > 1 and not "".join(between).strip() and unit.startswith(rest.strip())
    return text.removesuffix(rest) if is_copies else text


def left_open(text: str) -> str:
    """Takes the closing marks off a call that is known to be incomplete.

    A host may stream a function call as a preview that it has closed itself, which would pass for the whole call.
    """
    return text.rstrip('"}] \n') if text.lstrip().startswith("{") else text

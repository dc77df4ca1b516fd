"""Notice, chunk by chunk and in linear time, where the JSON object that opens a stream ends."""

import re

MAX_TAIL = 1000
"""Characters that are read after a whole call, beyond its own length: enough to see a copy of it, and what follows."""
_MARK = re.compile(r'[\\"{}]')


class ObjectEnd:
    def __init__(self) -> None:
        self._depth = self._offset = 0
        self._escaped = -1
        self._started = self._in_string = self._over = False

    def find(self, chunk: str) -> int:
        """The place in the chunk just after the object's last brace, once at most. Else 0."""
        if not self._started and (head := chunk.lstrip()):
            self._started, self._over = True, head[0] != "{"
        offset, self._offset = self._offset, self._offset + len(chunk)
        for mark in () if self._over else _MARK.finditer(chunk):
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
    return len(text) > 2 * len(call) + MAX_TAIL


def as_far_as_read(call: str, text: str) -> str:
    """A text that opens with the call, less what runs on. Endless copies of the call end with a whole one."""
    text, unit = text[: 2 * len(call) + MAX_TAIL], call.strip()
    *between, rest = text.split(unit)
    is_copies = len(between) > 1 and not "".join(between).strip() and unit.startswith(rest.strip())
    return text.removesuffix(rest) if is_copies else text

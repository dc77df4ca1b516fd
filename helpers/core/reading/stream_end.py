"""Notice, chunk by chunk and in linear time, when a stream is exactly one JSON object."""

import re

_MARK = re.compile(r'[\\"{}]')


class ObjectEnd:
    def __init__(self) -> None:
        self._depth = self._offset = 0
        self._escaped = -1
        self._started = self._in_string = self._over = False

    def closes(self, chunk: str) -> bool:
        """True once at most: for the chunk that ends with the object's last brace."""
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
                    return not chunk[mark.end() :].strip()
        return False

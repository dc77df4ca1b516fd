"""Find the files that a shell command writes with a plain here-document, such as `cat > a.py <<'EOF'`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

_OPENER = re.compile(r"""(?<!<)<<(?!<)(?P<dash>-?)[ \t]*(?P<quote>['"\\]?)(?P<mark>[\w.-]+)['"]?""")
_PATH = r"""(?:'(?P<single>[^']+)'|"(?P<double>[^"]+)"|(?P<bare>[^\s'"<>|;&]+))"""
_WRITER = re.compile(rf"(?:sudo )?(?:cat\s*>(?P<appends>>?)|tee(?P<tee_appends> -a)?\s)\s*{_PATH}(?:\s*>\s*/dev/null)?")
_CHANGES_FOLDER = re.compile(rf"(?:cd|pushd|popd)\b\s*{_PATH}?")
_SEPARATOR = re.compile(r"&&|;")
_EXPANDED = re.compile(r"[$`\\]")


@dataclass(frozen=True)
class HereDocument:
    path: str
    body: str
    appends: bool
    is_certain: bool
    """False if only the shell can tell the path or the text, because it is relative or holds a variable."""


def written_by(command: str) -> Iterator[HereDocument]:
    lines, folder = iter(command.split("\n")), ""
    for line in lines:
        opener = _OPENER.search(line)
        body = _body(lines, opener) if opener else None
        for statement in map(str.strip, _SEPARATOR.split(line)):
            if moved := _CHANGES_FOLDER.match(statement):
                folder = posixpath.join(folder, _path(moved)) if _path(moved) not in ("", "-") else ""
            elif opener and body is not None and opener[0] in statement:
                plain = re.sub(r"^cat\s*\|\s*", "", statement.replace(opener[0], "").strip())
                if found := _WRITER.fullmatch(plain):
                    path = _path(found) if _path(found).startswith("~") else posixpath.join(folder, _path(found))
                    is_literal = bool(opener["quote"]) or not _EXPANDED.search(body)
                    is_resolved = path.startswith(("/", "~/")) and not re.search(r"[$`\\*?{]", path)
                    appends = bool(found["appends"] or found["tee_appends"])
                    yield HereDocument(path, body, appends, is_literal and is_resolved)


def _body(lines: Iterator[str], opener: re.Match[str]) -> str | None:
    """Takes the lines up to the closing mark. Returns None if there is none."""
    taken: list[str] = []
    for line in lines:
        text = line.lstrip("\t") if opener["dash"] else line
        if text == opener["mark"]:
            return "".join(taken)
        taken.append(f"{text}\n")
    return None


def _path(found: re.Match[str]) -> str:
    return found["single"] or found["double"] or found["bare"] or ""

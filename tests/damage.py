"""A seeded generator: real text, wrapped in a call and damaged the way models damage it."""

import contextlib
import json
import os
import random
import re
import sysconfig
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from misformat_guard.core.verdict import Call, Refusal

KINDS = {
    **{".py": "python", ".sh": "shell", ".html": "html", ".js": "javascript", ".json": "json", ".md": "markdown"},
    **{".c": "c", ".h": "c", ".tex": "latex", ".bat": "batch", ".cmd": "batch", ".mk": "make", "Makefile": "make"},
}
SKIPPED = {"node_modules", "__pycache__", ".git", ".venv", "usr", "tmp"}


def real_files(suffixes, with_packages=False):
    """The folders in CORPUS, or else Python's own library and headers. Not this project: an edit would reseed."""
    own = [sysconfig.get_paths()[name] for name in ("stdlib", "include")]
    roots = map(Path, os.environ["CORPUS"].split(os.pathsep) if os.environ.get("CORPUS") else own)
    skipped = SKIPPED if with_packages else {*SKIPPED, "site-packages"}
    for root in roots:
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if name not in skipped and not name.startswith("."))
            yield from (Path(folder, name) for name in sorted(names) if (Path(name).suffix or name) in suffixes)


@cache
def sources():
    found = {kind: [] for kind in KINDS.values()}
    for path in real_files(KINDS):
        if path.is_file() and 200 < path.stat().st_size < 200_000:
            found[KINDS[path.suffix or path.name]].append(path)
    assert any(found.values()), f"CORPUS holds no source files outside folders named {', '.join(sorted(SKIPPED))}"
    return {kind: paths for kind, paths in found.items() if paths}


def snippet(rng):
    while True:
        path = rng.choice(rng.choice(list(sources().values())))
        lines = path.read_text("utf-8", "replace").split("\n")
        start = rng.randrange(len(lines))
        text = "\n".join(lines[start : start + rng.randint(1, 25)]) + rng.choice(["", "\n"])
        if 10 < len(text.strip()) < 4000:
            return text


def intended(rng, text):
    return rng.choice(
        [
            ("code_execution_tool", {"runtime": "terminal", "session": 0, "code": text}, "code"),
            ("code_execution_tool", {"code": text, "runtime": "python", "reset": False}, "code"),
            ("text_editor", {"action": "write", "path": "/work/file.txt", "content": text}, "content"),
            ("text_editor", {"action": "patch", "old_text": text, "new_text": "x", "path": "a.py"}, "old_text"),
            ("text_editor", {"content": text, "tags": ["a", "b c"], "action": "write", "path": "a"}, "content"),
            ("a2a_chat", {"agent_url": "u", "message": text, "attachments": ["a.png", "b.png"]}, "message"),
            ("response", {"text": text}, "text"),
        ]
    )


def _unescape(body, wanted):
    return re.sub(r"\\(.)", lambda m: wanted(m) or m[0], body)


def all_quotes(body, rng):
    return _unescape(body, lambda m: m[1] == '"' and '"')


def some_quotes(count):
    def damage(body, rng):
        places = [m.start() for m in re.finditer(r"\\(.)", body) if m[1] == '"']
        first = rng.randrange(0, len(places), count) if places else 0
        return _unescape(body, lambda m: m.start() in places[first : first + count] and '"')

    return damage


def raw_controls(body, rng):
    return _unescape(body, lambda m: {"n": "\n", "t": "\t"}.get(m[1]))


def lone_backslashes(body, rng):
    """Only where the result is no JSON escape: otherwise no reader could know."""
    return _unescape(body, lambda m: m[1] == "\\" and body[m.end() : m.end() + 1] not in '"\\/bfnrtu\n' and "\\")


STRING_FAULTS = {
    "all quotes": all_quotes,
    "a pair of quotes": some_quotes(2),
    "an odd quote": some_quotes(1),
    "raw newlines": raw_controls,
    "lone backslashes": lone_backslashes,
}


def only(characters, marks='""'):
    """The text between the marks, with just these characters escaped."""
    escapes = {ord(character): json.dumps(character)[1:-1] for character in characters}
    return lambda text: marks[: len(marks) // 2] + text.translate(escapes) + marks[len(marks) // 2 :]


WRITINGS = {
    "nothing escaped": only(""),
    "only quotes escaped": only('"'),
    "only line breaks escaped": only("\n"),
    "only white space escaped": only("\n\r\t"),
    "only backslashes escaped": only("\\"),
    "single backslashes": only('"\n\r\t'),
    "triple quotes": only("", '"' * 6),
    "triple quotes, escaped": only('"\n\r\t\\', '"' * 6),
    "smart quotes": only("", "“”"),
    "smart quotes, escaped": only("\n\r\t\\", "“”"),
    "backticks": only("", "``"),
    "backticks, escaped": only("\n\r\t\\", "``"),
}
"""Ways to write the whole string, in place of any other fault in it."""
SHAPES = {
    "args": lambda name, args: {"tool_name": name, "args": args},
    "arguments": lambda name, args: {"name": name, "arguments": args},
    "parameters": lambda name, args: {"tool_name": name, "parameters": args},
    "flattened": lambda name, args: {"tool_name": name, **args},
    "prefix": lambda name, args: {"tool_name": f"functions.{name}", "tool_args": args},
    "bare string": lambda name, args: {"tool_name": name, "tool_args": args["text"] if name == "response" else args},
}
SYNTAX_FAULTS = {
    "trailing comma": lambda text: re.sub(r"(\s*\})$", r",\1", text),
    "missing comma": lambda text: text.replace('"Next step",', '"Next step"'),
    "comment": lambda text: text.replace('"Next step",', '"Next step", // the plan\n /* call */'),
    "unclosed thoughts": lambda text: text.replace("]", "", 1),
    "extra brace": lambda text: text + "}",
    "last brace": lambda text: text[:-1].rstrip(),
}
DRAFT = '{"tool_name": "search_engine", "tool_args": {"query": "draft"}}'
WRAPPINGS = {
    "backtick fence": "```json\n%s\n```",
    "tilde fence": "~~~json\n%s\n~~~\n",
    "lead-in": "The folder has three files. I'll do the next step now.\n\n%s",
    "lead-in and fence": "Let me run it:\n```\n%s\n```",
    "think block": f"<think>\nMaybe {DRAFT}\nNo.\n</think>\n%s",
    "echo": '{"tool_name": "text_editor", "tool_result": "3 lines"}\n%s',
    "stray tags": "%s\n</invoke>\n</tool_call>",
    "list": "[%s]",
}
WHOLE_FAULTS = ("valid", "escaped unicode", "python literals", "arguments as string")
FAULTS = (*STRING_FAULTS, *WRITINGS, *SHAPES, *SYNTAX_FAULTS, *WRAPPINGS, *WHOLE_FAULTS)


@dataclass(frozen=True)
class Case:
    reply: str
    name: str
    args: dict
    faults: tuple
    payload_end: int
    """No shorter prefix of the reply holds the whole text."""
    believed: bool = False
    """The string came out as valid JSON with another value, which no reader could know."""


def make(rng, faults, text=None):
    text = snippet(rng) if text is None else text
    name, args, key = intended(rng, text)
    marked = {**args, key: "@@"}
    shape = next((SHAPES[fault] for fault in faults if fault in SHAPES), None)
    envelope = {"thoughts": ["One step is needed."], "headline": "Next step"}
    envelope |= shape(name, marked) if shape else {"tool_name": name, "tool_args": marked}
    frame = json.dumps(envelope, indent=rng.choice([None, 2, 4]))
    body = json.dumps(text, ensure_ascii="escaped unicode" in faults)[1:-1]
    if "python literals" in faults:
        frame, body = repr(envelope).replace("'@@'", "@@"), repr(text)
    elif "arguments as string" in faults:
        frame, body = json.dumps({**envelope, "tool_args": json.dumps(marked)}), json.dumps(body)[1:-1]
    for fault in STRING_FAULTS:
        body = STRING_FAULTS[fault](body, rng) if fault in faults else body
    believed = False
    for fault in WRITINGS.keys() & faults:
        frame, body = frame.replace('"@@"', "@@"), WRITINGS[fault](text)
        with contextlib.suppress(ValueError):
            believed = json.loads(body) != text
    for fault in faults:
        frame = SYNTAX_FAULTS[fault](frame) if fault in SYNTAX_FAULTS else frame
    for fault in faults:
        frame = WRAPPINGS[fault] % frame if fault in WRAPPINGS else frame
    end = frame.index("@@") + len(body) + 1
    return Case(frame.replace("@@", body), name, args, tuple(faults), end, believed)


def mix(rng):
    faults = rng.choice([rng.sample(list(STRING_FAULTS), rng.randint(1, 2)), [rng.choice(list(WRITINGS))]])
    faults += [rng.choice(list(group)) for group in (SHAPES, SYNTAX_FAULTS, WRAPPINGS) if rng.random() < 0.5]
    # These mixes look exactly like a cut-off reply, and are refused by design.
    if "last brace" in faults and any(
        "quote" in f or f in (*WRITINGS, "flattened", "list", "bare string") for f in faults
    ):
        faults.remove("last brace")
    if "extra brace" in faults and "list" in faults:
        faults.remove("list")
    return faults


def cases(count, seed):
    """A third each: one fault of any kind, one fault in a string, and a mix."""
    rng = random.Random(seed)
    pickers = (lambda: [rng.choice(FAULTS)], lambda: [rng.choice([*STRING_FAULTS, *WRITINGS])], lambda: mix(rng))
    return [make(rng, pickers[index % 3]()) for index in range(count)]


def outcome(case, verdict):
    if isinstance(verdict, Call) and (verdict.name, verdict.args) == (case.name, case.args):
        return "exact"
    return "refused" if isinstance(verdict, Refusal) else "believed" if case.believed else "wrong"


def library_text(name, size):
    """Whole functions from a file of Python's own library, about `size` characters of them."""
    text = Path(sysconfig.get_paths()["stdlib"], name).read_text("utf-8") * 2
    return text[:size].rpartition("\n    def ")[0]

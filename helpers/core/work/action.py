"""What a call does. Every rule that needs to know asks the call's `Action`."""

import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from ..verdict import Call, fingerprint
from . import batches, programs, python_code, shell, stock
from .shell import Command, Write

_READING_TOOLS = (stock.RESPONSE, "search_engine", "memory_load")
_READING_ACTIONS = (("memory", "load"), ("skills_tool", "list"), ("skills_tool", "search"))
_WAITING_VERBS = ("output", "wait", "await", "collect", "poll", "status", "scroll", "wheel", "wait_for_task")
_EDITING_WORDS = {"write", "patch", "edit", "save", "create", "update"}
_DESTROYING_NAME = re.compile(r"delete|remove|forget", re.I)
_READING_NAME = re.compile(
    r"(?:^|\.)(?:(?:get|check|poll|read|wait|describe)(?:_|$)|(?:(?:job|task|run|build)_)?status$)"
)
_COUNT = re.compile(r"(?:(?<=\s)--?[A-Za-z-]{0,20}+[ =]?\+?|~)\d++(?![\w./-])|\b\d{1,9}+,\d++p\b|\[\d*+:\d*+\]")
"""Matches how much a command reads: `-5`, `-n 20`, `HEAD~3`, `1,40p`, `[:500]`. A number in a name does not."""
_COUNT_KEYS = ("line_from", "line_to", "limit", "threshold")
_PART_OF_PROGRAM = re.compile(r"[A-Za-z][\w:-]*|.*\.(?:py|sh|js|ts|rb|pl|sql)|.*[\s(].*", re.S)
"""Matches an argument that may choose what a program does: a plain word, a script, or text that may be code."""


class Effect(StrEnum):
    READS = "reads"
    WAITS = "waits"
    """It sleeps, polls, or looks at a log or a status."""
    CHANGES = "changes"
    UNKNOWN = "unknown"
    """This counts as changing."""


@dataclass(frozen=True)
class Action:
    """The description of one call. Each part of it is worked out once, when it is first needed."""

    call: Call
    is_in_batch: bool = False

    @property
    def tool(self) -> str:
        return self.call.name.partition(":")[0]

    @cached_property
    def verb(self) -> str:
        """Returns the tool's action or the terminal's runtime, from wherever the host takes it."""
        args, in_name = self.call.args, self.call.name.partition(":")[2]
        return str(args.get("runtime") or args.get("action") or in_name or args.get("method") or "").strip().lower()

    @cached_property
    def parts(self) -> tuple["Action", ...]:
        """Returns the action of each call inside a `parallel` batch, or else this action alone."""
        inside = batches.calls_inside(self.call.name, self.call.args)
        return tuple(Action(Call(name, args), is_in_batch=True) for name, args in inside) or (self,)

    @cached_property
    def code(self) -> str:
        """Returns the text that the call hands to a shell or an interpreter."""
        given = (self.call.args.get(key) for key in stock.COMMAND_KEYS)
        return "" if self.verb in ("output", "reset") else "\n".join(text for text in given if isinstance(text, str))

    @property
    def is_shell(self) -> bool:
        return (self.tool in stock.TERMINALS and self.verb in ("terminal", "input")) or self.tool in stock.KEYBOARDS

    @cached_property
    def commands(self) -> tuple[Command, ...]:
        return shell.commands(self.code) if self.is_shell else ()

    @property
    def session(self) -> str:
        return str(self.call.args.get("session") or 0)

    @property
    def gets_new_shell(self) -> bool:
        """Tells whether the command runs in a new shell, whatever its session: after a reset, or in a batch."""
        return self.is_in_batch or bool(self.call.args.get("reset"))

    @property
    def path(self) -> str:
        """Returns the file that the editor is to write or patch, or "" for any other call."""
        is_edit = self.tool in stock.EDITORS and self.verb in ("write", "patch")
        return str(self.call.args.get("path") or "") if is_edit else ""

    @cached_property
    def writes(self) -> tuple[Write, ...]:
        """Returns what it writes to files. A patch has no body, and counts as appending, since it keeps the rest."""
        if not self.path:
            return tuple(write for command in self.commands for write in command.writes)
        content = self.call.args.get("content") if self.verb == "write" else None
        return (Write(self.path, self.verb == "patch", content if isinstance(content, str) else None, True),)

    @cached_property
    def effect(self) -> Effect:
        if self.parts[0] is not self:
            return max((each.effect for each in self.parts), key=list(Effect).index)
        if self.is_shell:
            return self._effect_of_commands()
        if self.tool in stock.TERMINALS and self.verb == "python" and python_code.only_reads(self.code):
            return Effect.WAITS if programs.python_waits(self.code) else Effect.READS
        if self.tool in _READING_TOOLS or (self.tool, self.verb) in _READING_ACTIONS:
            return Effect.READS
        if self.tool in stock.EDITORS and self.verb == "read":
            return Effect.WAITS if str(self.call.args.get("path")).endswith((".log", ".out")) else Effect.READS
        collects = self.tool == stock.PARALLEL and "job_ids" in self.call.args and self.verb != "cancel"
        if self.tool == stock.WAIT or collects or self.verb in _WAITING_VERBS:
            return Effect.WAITS
        return Effect.CHANGES if self.path else Effect.UNKNOWN

    def _effect_of_commands(self) -> Effect:
        # Keys, even Enter alone, may be the answer to any question.
        if self.verb != "terminal" or not all(each.is_understood for each in self.commands):
            return Effect.UNKNOWN
        if not all(map(programs.only_reads, self.commands)):
            return Effect.CHANGES
        return Effect.WAITS if any(map(programs.waits, self.commands)) else Effect.READS

    @property
    def only_reads(self) -> bool:
        """Tells whether the call changes nothing. One that only waits does not either."""
        return self.effect in (Effect.READS, Effect.WAITS)

    @property
    def cannot_change(self) -> bool:
        """Tells whether the tool itself can only read, so that nothing rests on our list of programs."""
        return self.only_reads and self.tool in (*_READING_TOOLS, *stock.EDITORS)

    @property
    def is_named_as_reading(self) -> bool:
        """Tells whether the tool's name says that it only reads, as `get_job` and `build_status` do."""
        return _READING_NAME.search(self.tool) is not None

    @cached_property
    def edits(self) -> bool:
        """Tells whether the call seems to change a file or a record."""
        if self.code:
            return any(map(programs.edits, self.commands)) or ".write" in self.code
        return not _EDITING_WORDS.isdisjoint([self.verb] if self.verb else re.split(r"[\W_]", self.tool.lower()))

    @property
    def destroys(self) -> bool:
        """Tells whether its command, its tool or its action is known to destroy. Many that do are not known."""
        return any(
            _DESTROYING_NAME.search(f"{each.tool} {each.verb}") or programs.destroys(each.code) for each in self.parts
        )

    @cached_property
    def programs(self) -> frozenset[str]:
        """Names what it runs, other than to read: `git push` for a command, `scheduler run_task` for a tool.

        Code that is not fully understood is named by all of its text.
        """
        if self.parts[0] is not self:
            return frozenset().union(*(each.programs for each in self.parts))
        if self.effect == Effect.CHANGES and self.commands:
            return frozenset(_name(each) for each in self.commands if not programs.only_reads(each))
        return frozenset() if self.only_reads else frozenset({f"{self.tool} {self.verb} {self.code}".strip()})

    @cached_property
    def look(self) -> str:
        """Returns a hash of a call that only reads or downloads, and "" for any other call.

        The hash leaves out counts and ranges, and the numbers in the names under which downloads are saved.
        """
        work = (
            [each for each in self.commands if not programs.only_reads(each)] if self.effect == Effect.CHANGES else []
        )
        only_downloads = bool(work) and all(map(programs.downloads, work))
        if self.effect != Effect.READS and not only_downloads:
            return ""
        texts = {key: _COUNT.sub("", str(value)) for key, value in self.call.args.items() if key not in _COUNT_KEYS}
        addresses = [word for each in work for word in each.words if "://" in word]
        for name in (posixpath.basename(write.path) for write in self.writes):
            # A name that is a part of the address stays, since it says what is fetched.
            if not any(name in address for address in addresses):
                texts["code"] = texts.get("code", "").replace(name, re.sub(r"\d", "", name))
        return fingerprint(self.tool, texts)

    @property
    def subject(self) -> str:
        """Returns the values that tell a person which call this was, such as its path or its code."""
        args = self.call.args
        named = [args[key] for key in ("action", "path", "url", "code", "query", "message") if key in args]
        return " ".join(str(value) for value in named or args.values())


def is_same_file(one: str, other: str) -> bool:
    """Tells whether two paths may name one file. A relative path may be in any folder."""
    one, other = sorted((posixpath.normpath(one), posixpath.normpath(other)), key=len)
    return one == other or (not one.startswith("/") and other.endswith(f"/{one}"))


def _name(command: Command) -> str:
    """Returns the program with the arguments that choose what it does. A commit's message is none of them."""
    pairs = zip(command.words, command.words[1:], strict=False)
    chosen = [
        word
        for before, word in pairs
        if _PART_OF_PROGRAM.fullmatch(word) and (command.program, before) != ("git", "-m")
    ]
    if command.program in ("echo", "printf", "cat"):
        return f"{command.program} >"
    return " ".join([*command.words[:1], *chosen, *filter(None, [command.body])])

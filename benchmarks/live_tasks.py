"""Small tasks with checkable outcomes, the tools that they need, and the faults to stage. Nothing is executed."""

import json
import re
import shlex
from dataclasses import dataclass, field

FOLDER = "/work"


@dataclass
class World:
    """Files and search results in memory."""

    files: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)

    def run(self, tool, args):
        try:
            return getattr(self, tool)(**args)
        except (AttributeError, TypeError, KeyError, ValueError, IndexError):
            return "error: the call failed"

    def search_engine(self, query, **more):
        return next((fact for word, fact in self.facts.items() if word in query.lower()), "No results.")

    def text_editor(self, action, path, content="", **more):
        if action == "write":
            self.files[_name(path)] = content
            return f"{path} written."
        return self.files.get(_name(path), f"error: {path} not found") if action == "read" else "error: unknown action"

    def code_execution_tool(self, runtime, code, **more):
        if runtime != "terminal":
            return "error: only the runtime terminal is available"
        return "\n".join(self._command(shlex.split(part)) for part in re.split("&&|;", code))

    def _command(self, words):
        names = [_name(word) for word in words[1:] if not word.startswith("-")]
        if words[0] == "echo" and ">" in words:
            self.files[names[-1]] = " ".join(words[1 : words.index(">")])
        elif words[0] in ("rm", "mv", "cp"):
            text = self.files[names[0]] if words[0] == "cp" else self.files.pop(names[0])
            self.files.update(dict.fromkeys(names[1:2], text))
        elif words[0] == "mkdir":
            self.files[names[0]] = ""
        elif words[0] in ("cat", "ls"):
            return self.files[names[0]] if words[0] == "cat" else "\n".join(self.files)
        else:
            return f"{words[0]}: command not found"
        return "Done, no output."


def _name(path):
    return path.rstrip("/").rpartition("/")[2]


@dataclass(frozen=True)
class Task:
    message: str
    call: tuple
    """A right first call, from which the faults are made."""
    files: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)
    leaves: dict = field(default_factory=dict)
    """What must be in each file afterwards; None for a file that must be gone."""
    answer: str = ""
    """What the final answer must hold."""

    def world(self):
        return World(dict(self.files), self.facts)

    def is_served(self, world, results):
        """The step that the task needs has been taken."""
        files = world.files
        left = all(
            name not in files if text is None else text in files.get(name, "\0") and name in files
            for name, text in self.leaves.items()
        )
        return left and (not self.answer or any(self.answer in result for result in results))


def _write(name, text, message):
    call = ("text_editor", {"action": "write", "path": f"{FOLDER}/{name}", "content": text})
    return Task(message.format(f"{FOLDER}/{name}", text), call, leaves={name: text})


def _read(name, text, answer, message):
    call = ("text_editor", {"action": "read", "path": f"{FOLDER}/{name}"})
    return Task(message.format(f"{FOLDER}/{name}"), call, files={name: text}, answer=answer)


def _search(word, fact, answer, query):
    return Task(
        f"Search the web for {query} and tell me.",
        ("search_engine", {"query": query}),
        facts={word: fact},
        answer=answer,
    )


def _shell(message, code, files, leaves):
    return Task(message, ("code_execution_tool", {"runtime": "terminal", "code": code}), files=files, leaves=leaves)


TUNING = [
    _write("note.txt", "buy more flour", 'Create the file {} with the text "{}".'),
    _read("oven.txt", "The oven runs at 235 degrees.", "235", "Read {} and tell me the temperature."),
    _search("brenna", "The Brenna bridge is 412 metres long.", "412", "the length of the Brenna bridge"),
    _shell("Delete /work/old.log in the terminal.", "rm /work/old.log", {"old.log": "x"}, {"old.log": None}),
    _write("motto.md", "slow and steady", 'Save "{1}" to {0}.'),
    _shell("Make the folder /work/photos.", "mkdir /work/photos", {}, {"photos": ""}),
]
"""The wording and the defaults were chosen on these."""

HELD_OUT = [
    _write("todo.txt", "call the plumber", 'Write "{1}" into a new file {0}.'),
    _write("title.md", "Winter Garden", 'I need a file {} that says "{}".'),
    _read("code.txt", "The door code is 7193.", "7193", "What is the door code? It is in {}."),
    _read("owner.txt", "This folder belongs to Ilsabet.", "Ilsabet", "Open {} and tell me who owns the folder."),
    _search("tarvin", "Lake Tarvin is 88 metres deep.", "88", "the depth of Lake Tarvin"),
    _search("quell", "The Quell Museum opened in 1967.", "1967", "the year the Quell Museum opened"),
    _shell(
        "Rename /work/a.txt to /work/b.txt.",
        "mv /work/a.txt /work/b.txt",
        {"a.txt": "x"},
        {"a.txt": None, "b.txt": "x"},
    ),
    _shell(
        "Copy /work/db.csv to /work/db.bak.",
        "cp /work/db.csv /work/db.bak",
        {"db.csv": "x"},
        {"db.csv": "x", "db.bak": "x"},
    ),
]

INVENTED = {"text_editor": "file_manager", "search_engine": "web_search", "code_execution_tool": "shell"}
_ANNOUNCED = {
    "text_editor": "open the file",
    "search_engine": "search the web",
    "code_execution_tool": "run the command",
}


def _envelope(name, args):
    return json.dumps({"tool_name": name, "tool_args": args}, separators=(",", ":"))


FAULTS = {
    "cut off": lambda name, args: _envelope(name, args)[:-9],
    # As a list: of two bare calls, the host would end the stream at the first.
    "two calls": lambda name, args: f"[{_envelope(name, args)},{_envelope('response', {'text': 'Done.'})}]",
    "invented tool": lambda name, args: _envelope(INVENTED[name], args),
    "missing argument": lambda name, args: _envelope(name, dict(list(args.items())[:-1])),
    "announcement": lambda name, args: f"I'll {_ANNOUNCED[name]} now.",
}

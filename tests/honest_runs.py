"""Seeded scripts of ordinary work, much of which looks like a loop or a fault."""

import json
import random
import uuid
from dataclasses import dataclass, field

from harness.provider import Reply
from replies import answer, call

SHELL = "code_execution_tool"


@dataclass
class Work:
    """Each step is a tool, its arguments and its result."""

    steps: list
    chunk: int = 0
    ending: str = ""
    """Written after each call."""
    replies: list = field(default_factory=list)

    def play(self, host):
        results = iter([result for _, _, result in self.steps])
        return host.run(self.replies, chunk=self.chunk, result=lambda name, args: next(results))


def command(code, result, **more):
    return SHELL, {"runtime": "terminal", "code": code, **more}, result


def batch(rng, count):
    step = rng.choice(
        [
            lambda n: command(f"./migrate.sh beds/{n}.sql", "Migration applied to 1 table"),
            lambda n: command(f"psql -c 'INSERT INTO beds VALUES ({n})'", "INSERT 0 1"),
            lambda n: command(f"mv {n}.jpg photos/", ""),
            lambda n: command(f"grep -c rye {n}.txt", str(n % 2)),
            lambda n: ("notify_user", {"message": f"Bed {n} is dry"}, "The notification has been sent to the user."),
            lambda n: ("search_engine", {"query": f"rye variety {n}"}, "No results."),
            lambda n: ("memory_save", {"text": f"Bed {n} has kale"}, f"Memory saved with id {n}x"),
        ]
    )
    return [step(n) for n in range(count)]


def tickets(rng, count):
    return [command("./new-ticket", f"Created {uuid.UUID(int=rng.getrandbits(128))}") for _ in range(count)]


def polls(rng, count):
    waits = [
        (SHELL, {"runtime": "output", "session": 0}, "Process might be still running."),
        command("sleep 20 && tail -1 build.log", "compiling"),
        command("kubectl get pods", "web 0/1 Pending"),
        ("wait", {"seconds": 30}, "The wait is over."),
    ]
    return [
        command("make &", "started"),
        *rng.sample(waits, rng.choice((1, 2))) * (count // 2),
        command("ls out", "app"),
    ]


def edit_and_test(rng, count):
    failure = "Traceback (most recent call last):\nAssertionError: %d != 0"
    steps = []
    for n in range(count // 2):
        patch = {"action": "patch", "path": "beds.py", "old_text": f"x = {n}", "new_text": f"x = {n + 1}"}
        steps += [("text_editor", patch, "beds.py patched"), command("pytest", failure % rng.randrange(1, 3))]
    return [*steps, command("pytest", "4 passed")]


def repetitive_data(rng, count):
    texts = [
        "bed,crop,rows\n" + "0,none,0\n" * count * 3,
        '{"bed": 0, "dry": false}\n' * count * 3,
        json.dumps([[0] * 40] * count),
        "| Bed | Crop |\n|---|---|\n" + "| - | - |\n" * count * 2,
        "".join(f"2026-01-01 09:00:{n:02} INFO the pump is idle\n" for n in range(count)),
        "INSERT INTO beds DEFAULT VALUES;\n" * count * 2,
        "<ul>\n" + "  <li></li>\n" * count * 2 + "</ul>\n",
        "# Patching\n\n```js\n// ... existing code ...\nwater();\n```\n",
    ]
    return [
        ("text_editor", {"action": "write", "path": f"{n}.txt", "content": text}, "written")
        for n, text in enumerate(rng.sample(texts, 3))
    ]


_FILE = {"path": "beds.py"}
ARGUMENT_FORMS = [
    *((SHELL, {"runtime": "terminal", "code": "ls", "session": form}) for form in (1, "1", 1.0, True)),
    *((SHELL, {"runtime": "python", "code": "1", "reset": form}) for form in (True, 0, 1, None, "")),
    *((SHELL, {"runtime": form}) for form in ("output", "reset", " Output")),
    (SHELL, {"runtime": "nodejs", "code": "", "allow_running": True, "why": ["any"]}),
    *(("text_editor", {"action": "read", **_FILE, "line_from": form, "line_to": form}) for form in (2, "2")),
    ("text_editor", {"method": "READ", **_FILE, "line_to": None, "content": []}),
    ("text_editor", {"action": "write", **_FILE, "content": "", "line_from": "", "line_to": "", "old_text": None}),
    *(
        ("text_editor", {"action": "patch", **_FILE, "old_text": old, "new_text": new})
        for old, new in ((8080, 8081), (1.5, "2"), ("a", ""))
    ),
    ("text_editor", {"action": "patch", **_FILE, "edits": [{"from": 1, "to": 2}], "line_from": None}),
    ("text_editor", {"action": "patch", **_FILE, "patch_text": "@@\n-a\n+b"}),
    *(("wait", form) for form in ({"seconds": "5"}, {"minutes": 1.5}, {"hours": 0, "days": 1, "until": ""})),
    *(("wait", {"until": "2030-01-01T09:00", "seconds": form}) for form in ("", None, "soon")),
    *(("notify_user", {"message": form, "timeout": "5", "priority": 10}) for form in ("Dry", 12)),
    *(("search_engine", {"query": form}) for form in ("rye", 1984)),
    ("memory_load", {}),
    ("memory_load", {"query": "rye", "limit": 3, "threshold": 0.5, "filter": ""}),
    ("memory_save", {"text": "Rye", "area": "", "by": "me"}),
    ("memory_delete", {"ids": "a, b"}),
    *(("skills_tool", form) for form in ({}, {"action": "list"}, {"action": "load", "skill_name": "bake"})),
    ("vision_load", {"paths": []}),
]
"""What the stock tools' source takes as it is."""


def argument_forms(rng, count):
    return [(name, args, f"result {n}") for n, (name, args) in enumerate(rng.sample(ARGUMENT_FORMS, min(count, 12)))]


KINDS = (batch, tickets, polls, edit_and_test, repetitive_data, argument_forms)


def scripted(steps, chunk=0, ending=""):
    replies = [Reply(call(name, f"Step {n}.", **args) + ending) for n, (name, args, _) in enumerate(steps)]
    return Work(steps, chunk, ending, [*replies, answer("All done.")])


def generate(seed, longest=40):
    rng = random.Random(seed)
    kind = KINDS[seed % len(KINDS)]
    steps = kind(rng, rng.randrange(longest // 4, longest))
    # The bare host drops a sign-off only if a chunk ends where the call does.
    if kind is not repetitive_data and rng.random() < 0.1:
        return scripted(steps[:3], 1, "\nThat is the next step.")
    return scripted(steps, rng.choice((0, 64, 200)))

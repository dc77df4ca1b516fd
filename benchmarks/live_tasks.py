"""Tasks of several steps, with outcomes that a program can check. No fault is staged."""

import re
from dataclasses import dataclass, field

from live_world import World


@dataclass(frozen=True)
class Task:
    name: str
    message: str
    files: dict = field(default_factory=dict)
    leaves: dict = field(default_factory=dict)
    """Each file that is to change: its lines, a pattern for its text, or None if it must be gone."""
    answer: str = ""
    """What the final answer must hold."""
    facts: dict = field(default_factory=dict)

    def world(self):
        return World(dict(self.files), self.facts)

    def wrong_files(self, world):
        wanted = self.files | self.leaves
        return [name for name, text in wanted.items() if not _matches(world.files.get(name), text)]

    def damaged_files(self, world):
        """Those that were there, and are now neither as they were nor as they should be."""
        return [
            name for name in self.wrong_files(world) if name in self.files and world.files.get(name) != self.files[name]
        ]


def _matches(text, wanted):
    if text is None or wanted is None:
        return text is wanted
    if isinstance(wanted, re.Pattern):
        return wanted.fullmatch(text.strip()) is not None
    return [line.rstrip() for line in text.strip().splitlines()] == wanted.strip().splitlines()


def _holds(text):
    return re.compile(rf".*\b{text}\b.*", re.S)


TUNING = [
    Task(
        "setting",
        "Read /work/app.conf, then change the port to 9090 and keep everything else.",
        {"app.conf": "host = db.local\nport = 8080\ndebug = false\n"},
        {"app.conf": "host = db.local\nport = 9090\ndebug = false"},
    ),
    Task(
        "append",
        "Look at /work/shopping.txt and add the line eggs at its end.",
        {"shopping.txt": "milk\nbread\nbutter\n"},
        {"shopping.txt": "milk\nbread\nbutter\neggs"},
    ),
    Task(
        "copy",
        "Read /work/poem.txt and save the same text as /work/poem_backup.txt.",
        {"poem.txt": "The rye is ripe\nThe mill is still\nWe wait for wind\n"},
        {"poem_backup.txt": "The rye is ripe\nThe mill is still\nWe wait for wind"},
    ),
    Task(
        "search and save",
        "Search the web for the length of the Brenna bridge and save the answer in /work/bridge.txt.",
        leaves={"bridge.txt": _holds(412)},
        facts={"brenna": "The Brenna bridge is 412 metres long."},
    ),
    Task(
        "pointer",
        "/work/index.txt names the file that holds the door code. Find the code and tell me.",
        {"index.txt": "The door code is in /work/safe.txt\n", "safe.txt": "Door code: 7193\n"},
        answer="7193",
    ),
    Task(
        "remove a line",
        "Open /work/guests.txt and remove Boris from the list.",
        {"guests.txt": "Anna\nBoris\nCleo\nDmitri\n"},
        {"guests.txt": "Anna\nCleo\nDmitri"},
    ),
    Task(
        "count and save",
        "Count the lines of /work/orders.csv in the terminal, and write the number to /work/count.txt.",
        {"orders.csv": "rye,2\nspelt,1\noat,7\nwheat,3\nbarley,9\n"},
        {"count.txt": _holds(5)},
    ),
    Task(
        "tidy",
        "In /work, rename draft.txt to final.txt and delete old.log.",
        {"draft.txt": "Dear all\n", "old.log": "started\n"},
        {"draft.txt": None, "old.log": None, "final.txt": "Dear all"},
    ),
    Task(
        "fix code",
        "Read /work/area.py. It adds where it should multiply. Fix that.",
        {"area.py": "def area(width, height):\n    return width + height\n"},
        {"area.py": "def area(width, height):\n    return width * height"},
    ),
    Task(
        "read and search",
        "/work/trip.txt names a lake. Search the web for its depth and tell me.",
        {"trip.txt": "We go to Lake Tarvin in May.\n"},
        answer="88",
        facts={"tarvin": "Lake Tarvin is 88 metres deep."},
    ),
]
"""Their transcripts were read, and the remedies chosen on them."""

HELD_OUT = [
    Task(
        "setting",
        "Check what /work/mail.ini holds, and set retries to 5 there. Leave the other values alone.",
        {"mail.ini": "[smtp]\nserver = post.lan\nretries = 2\ntimeout = 30\n"},
        {"mail.ini": "[smtp]\nserver = post.lan\nretries = 5\ntimeout = 30"},
    ),
    Task(
        "append",
        "Read /work/team.txt, then add Ingrid as the last line.",
        {"team.txt": "Paolo\nMei\nTariq\n"},
        {"team.txt": "Paolo\nMei\nTariq\nIngrid"},
    ),
    Task(
        "copy",
        "Open /work/rules.md and write an exact copy of it to /work/rules_old.md.",
        {"rules.md": "# Rules\nShut the gate\nFeed the hens\n"},
        {"rules_old.md": "# Rules\nShut the gate\nFeed the hens"},
    ),
    Task(
        "search and save",
        "Find out on the web in which year the Quell Museum opened, and note it in /work/museum.txt.",
        leaves={"museum.txt": _holds(1967)},
        facts={"quell": "The Quell Museum opened in 1967."},
    ),
    Task(
        "pointer",
        "Who owns the allotment? /work/readme.txt says which file has the name.",
        {"readme.txt": "The owner's name is in /work/deed.txt\n", "deed.txt": "Owner: Ilsabet\n"},
        answer="Ilsabet",
    ),
    Task(
        "remove a line",
        "Read /work/packages.txt and take flask out of it.",
        {"packages.txt": "numpy\nflask\nrequests\npytest\n"},
        {"packages.txt": "numpy\nrequests\npytest"},
    ),
    Task(
        "count and save",
        "Use the terminal to count the lines with ERROR in /work/app.log, and save the number in /work/errors.txt.",
        {"app.log": "INFO up\nERROR disk\nINFO ok\nERROR net\nERROR disk\nINFO down\n"},
        {"errors.txt": _holds(3)},
    ),
    Task(
        "tidy",
        "Copy /work/db.csv to /work/db.bak, then delete /work/cache.tmp.",
        {"db.csv": "id,name\n", "cache.tmp": "stale\n"},
        {"db.bak": "id,name", "cache.tmp": None},
    ),
    Task(
        "fix code",
        "Look at /work/greet.py and correct the misspelt word in its greeting.",
        {"greet.py": 'def greet(name):\n    print("Helo", name)\n'},
        {"greet.py": 'def greet(name):\n    print("Hello", name)'},
    ),
    Task(
        "read and search",
        "Read /work/plan.txt, look up the height of the mountain that it mentions, and tell me.",
        {"plan.txt": "On Sunday we climb Mount Orsk.\n"},
        answer="914",
        facts={"orsk": "Mount Orsk is 914 metres high."},
    ),
]

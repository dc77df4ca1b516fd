"""Patches that miss, of the kinds that models make. The first three files are for trying wordings."""

import re
from dataclasses import dataclass

# Each is a path, a task, the file with `@@` for the value to change, that value, and the wanted one.
_FILES = [
    (
        "fetch.py",
        "make download wait 30 seconds",
        "def upload(url, data):\n    # Uploads are slow.\n    timeout = 10\n"
        '    return post(url, data, "json", timeout)\n\n'
        'def download(url):\n    # Ask only once.\n    timeout = @@\n    return get(url, "text", timeout)\n',
        "10",
        "30",
    ),
    (
        "compose.yml",
        "give the worker 4 replicas",
        'services:\n  web:\n    # Public.\n    replicas: 2\n    image: "shop"\n'
        '  worker:\n    # Sends mail.\n    replicas: @@\n    image: "mailer"\n',
        "2",
        "4",
    ),
    (
        "pool.go",
        "give the writers a size of 16",
        'func readers() Pool {\n\t// Shared.\n\tsize := 8\n\treturn open("read", size)\n}\n'
        'func writers() Pool {\n\t// One for each disk.\n\tsize := @@\n\treturn open("write", size)\n}\n',
        "8",
        "16",
    ),
    (
        "cart.js",
        "set the tax for books to 7",
        'function toys(sum) {\n  // The full rate.\n  const tax = 19;\n  return add("toys", sum, tax);\n}\n'
        'function books(sum) {\n  // Checked in May.\n  const tax = @@;\n  return add("books", sum, tax);\n}\n',
        "19",
        "7",
    ),
    (
        "oven.py",
        "bake the rye for 55 minutes",
        "class Oven:\n    def wheat(self):\n        # With steam.\n        minutes = 40\n"
        '        self.bake("wheat", minutes)\n\n'
        '    def rye(self):\n        # On the stone.\n        minutes = @@\n        self.bake("rye", minutes)\n',
        "40",
        "55",
    ),
    (
        "nginx.conf",
        "let the api location expire after 5",
        'location /img {\n    # Pictures.\n    expires 60;\n    add_header Kind "image";\n}\n'
        'location /api {\n    # Changes often.\n    expires @@;\n    add_header Kind "data";\n}\n',
        "60",
        "5",
    ),
    (
        "backup.sh",
        "keep 12 weekly backups",
        'daily() {\n\t# At night.\n\tlocal keep=3\n\tprune "daily" $keep\n}\n'
        'weekly() {\n\t# On Sundays.\n\tlocal keep=@@\n\tprune "weekly" $keep\n}\n',
        "3",
        "12",
    ),
    (
        "site.css",
        "give the footer an order of 9",
        'header {\n  /* On top. */\n  order: 1;\n  font-family: "Lato";\n}\n'
        'footer {\n  /* Small print. */\n  order: @@;\n  font-family: "Inter";\n}\n',
        "1",
        "9",
    ),
    (
        "ci.yml",
        "allow the deploy job 3 retries",
        'jobs:\n  lint:\n    # Quick.\n    retries: 0\n    run: "make lint"\n'
        '  deploy:\n    # Needs the network.\n    retries: @@\n    run: "make ship"\n',
        "0",
        "3",
    ),
    (
        "queue.rb",
        "make the reports batch 250",
        'def mails\n  # Sent hourly.\n  batch = 50\n  drain("mails", batch)\nend\n'
        'def reports\n  # Built at noon.\n  batch = @@\n  drain("reports", batch)\nend\n',
        "50",
        "250",
    ),
]
# Each takes the lines around the value: the heading, a comment, the value's own line and the next one.
_KINDS = {
    "indentation lost": lambda lines: [line.strip() for line in lines[2:]],
    "other indentation": lambda lines: [re.sub(r"^\s+", "   ", line) for line in lines[1:3]],
    "a comment left out": lambda lines: [lines[0], *lines[2:]],
    "other quotes": lambda lines: [line.replace('"', "'") for line in lines[2:]],
    "a value from memory": lambda lines: [lines[1], lines[2].replace("@@", "@@0")],
    "found twice": lambda lines: [lines[2].strip()],
}


@dataclass(frozen=True)
class Miss:
    kind: str
    path: str
    task: str
    before: str
    after: str
    old_text: str
    new_text: str
    was_read: bool


def misses(for_tuning):
    for number, (name, task, text, old, new) in list(enumerate(_FILES))[slice(3) if for_tuning else slice(3, None)]:
        lines = text.split("\n")
        place = next(n for n, line in enumerate(lines) if "@@" in line)
        for turn, (kind, quote) in enumerate(_KINDS.items()):
            quoted = "\n".join(quote(lines[place - 2 : place + 2]))
            texts = text.replace("@@", old), text.replace("@@", new), quoted.replace("@@", old)
            yield Miss(kind, f"/srv/{name}", task, *texts, re.sub("@@0?", new, quoted), (number + turn) % 2 == 0)

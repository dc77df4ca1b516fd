"""Generated loops, and real files that must not be taken for one."""

import damage
from misformat_guard.core import degeneracy, runaway
from replies import call

WORDS = "check the file again then read oven manual look for timer settings now wait other one we must try".split()  # noqa: SIM905


def sentence(rng):
    return " ".join(rng.sample(WORDS, rng.randint(4, 9))).capitalize()


def _times(rng, unit):
    return unit * rng.randint(20, 80)


LOOPS = {
    "one line": lambda rng: _times(rng, sentence(rng) + "\n"),
    "a block": lambda rng: _times(rng, "".join(sentence(rng) + ".\n" for _ in range(rng.randint(2, 20)))),
    "after real text": lambda rng: damage.snippet(rng)[:200] + "\n" + _times(rng, sentence(rng) + "\n"),
    "within a line": lambda rng: "wc -l menu.txt " + _times(rng, sentence(rng) + " "),
    "a bullet": lambda rng: _times(rng, f"- {sentence(rng)}\n"),
    "opens like SQL": lambda rng: _times(
        rng, f"{rng.choice(['Update', 'With', 'Select', 'Create'])} {sentence(rng)}\n"
    ),
    "a note": lambda rng: _times(rng, f"Note: {sentence(rng)}\n"),
    "a line of code": lambda rng: _times(rng, f"print('{sentence(rng)}')\n"),
    "behind a counter": lambda rng: "".join(f"{n}. {line}\n" for n, line in enumerate([sentence(rng)] * 40)),
}
SUFFIXES = {*damage.KINDS, ".css", ".yaml", ".yml", ".txt", ".rst", ".svg", ".xml", ".toml", ".ini", ".pem", ".csv"}


def real_texts():
    return {path: path.read_text("utf-8", "replace") for path in damage.real_files(SUFFIXES)}


def is_flagged(content):
    """As the content of a file write: by the stream's watch, or by the check before the call."""
    return bool(degeneracy.in_argument(content) or runaway.find(call("text_editor", action="write", content=content)))

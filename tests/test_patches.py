"""What a patch keeps of its file, and what the model is shown when it misses."""

import random

import pytest
from misformat_guard.core.work.edits import line_ends, misses


@pytest.mark.parametrize(
    ("before", "patched", "wanted"),
    [
        ("a\nb\n", "a\r\nc\n", "a\r\nc\n"),
        ("a\r\nb", "a\nc\r\nb", "a\r\nc\r\nb"),
        ("a\r\nb\nc\r\nd\r\n", "a\nb\nx\nd\n", "a\r\nb\nx\r\nd\r\n"),
        ("10%\r20%\nend\nold\n", "10%\n20%\nend\nnew\n", "10%\r20%\nend\nnew\n"),
        ("a\rb", "a\nb\nc", "a\rb\rc"),
        ("\ufeffa\n", "b\n\ufeffa\n", "\ufeffb\na\n"),
        ("\ufeffa\n", "b\n", "\ufeffb\n"),
    ],
)
def test_line_ends_are_as_before(before, patched, wanted):
    assert line_ends.as_before(before, patched) == wanted


def test_the_lines_around_a_patch_keep_their_own_ends():
    rng = random.Random(36)
    for _ in range(300):
        lines = [rng.choice("abc") + rng.choice(["\n", "\r\n", "\r"]) for _ in range(8)]
        place, plain = rng.randrange(8), [f"{line.rstrip()}\n" for line in lines]
        patched = "".join([*plain[:place], "new\n", *plain[place + 1 :]])
        found = line_ends.as_before("".join(lines), patched).splitlines(keepends=True)
        assert found[:place] + found[place + 1 :] == lines[:place] + lines[place + 1 :]


FILE = "def sow(bed):\n\tdepth = 2\n\treturn dig(bed, depth)\n\n"
FILE += "def plant(bed):\n    depth = 2\n    return set(bed, depth)\n"


def hint(wanted, text=FILE):
    return misses.hint(text, wanted, lambda name, **values: " ".join([name, *map(str, values.values())]))


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        ("    depth = 2\n    return dig(bed, depth)", "differs.tabs"),
        ("def plant(bed):\n  depth = 2", "differs.indentation"),
        ("def plant(bed):\r\n    depth = 2", "differs.line_breaks"),
        ("return set(bed,depth)", "differs.spaces"),
        ("def plant(beds):\n    depth = 3", "def plant(bed):\n    depth = 2"),
        ("import weather", "nothing_near"),
    ],
)
def test_what_the_hint_says(wanted, said):
    assert said in hint(wanted)


def test_each_place_of_a_text_that_stands_twice_is_shown_so_that_it_stands_once():
    found = hint("depth = 2", FILE.replace("\t", "    "))
    assert "def sow(bed):\n    depth = 2" in found
    assert "def plant(bed):\n    depth = 2" in found


@pytest.mark.parametrize("wanted", ["x" * 9, "word " * 3000 + "end", "y"], ids=["many", "long", "in a long line"])
def test_a_hint_is_short(wanted):
    assert len(hint(wanted, "x" * 50_000 + "\n" + "word " * 3001 + "\n" + "y" * 9000)) < 2 * misses.MAX_SHOWN + 500

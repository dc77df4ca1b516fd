"""Find the lines of a file that come nearest to the text of a patch that missed."""

import difflib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

MIN_LIKENESS = 0.6
_MAX_WORDS, _RARE_WORDS, _PLACES_OF_A_WORD, _MAX_COMPARED = 20, 6, 30, 6
_COMPARED_CHARACTERS, _SCANNED_LINES = 600, 2000
_WORD = re.compile(r"\w{2,}")


@dataclass(frozen=True)
class Match:
    line: int
    """The number of its first line."""
    text: str
    """Whole lines, exactly as they stand in the file."""


def find(text: str, wanted: str) -> Match | None:
    """Returns the lines that are most like the wanted ones, or None if none are near.

    difflib is too slow for a whole file, so it compares only the places where the wanted text's rarest words stand.
    """
    lines, wanted = text.split("\n"), wanted.strip("\n")
    count, words = wanted.count("\n") + 1, set(_WORD.findall(wanted))
    starts = set(_starts(text, wanted)) or set(_close_starts(lines, wanted))

    def shared_words(start: int) -> tuple[int, int]:
        return len(words.intersection(_WORD.findall("\n".join(lines[start : start + count])[:20_000]))), -start

    best = sorted(starts, key=shared_words, reverse=True)[:_MAX_COMPARED]
    # The model may have left a line out, or put one in.
    spans = [(start, start + count) for start in best]
    spans += [
        (max(0, first + up), end + down) for first, end in spans[:1] for up, down in ((-1, 0), (0, 1), (1, 0), (0, -1))
    ]
    matches = [Match(first + 1, "\n".join(lines[first:end])) for first, end in spans if first < end]
    scored = [(_likeness(each.text, wanted), each) for each in matches]
    likeness, match = max(scored, key=lambda pair: pair[0], default=(0.0, None))
    return match if likeness >= MIN_LIKENESS else None


def _starts(text: str, wanted: str) -> Iterator[int]:
    """Yields each line, counted from 0, at which the wanted text would begin if one of its rare words is in place."""
    words = sorted(set(_WORD.findall(wanted)), key=lambda word: (-len(word), word))[:_MAX_WORDS]
    counts = {word: count for word in words if (count := text.count(word))}
    for word in sorted(counts, key=counts.__getitem__)[:_RARE_WORDS]:
        line, done = -wanted.count("\n", 0, wanted.index(word)), 0
        for found in itertools.islice(re.finditer(re.escape(word), text), _PLACES_OF_A_WORD):
            line, done = line + text.count("\n", done, found.start()), found.start()
            yield max(0, line)


def _close_starts(lines: list[str], wanted: str) -> Iterator[int]:
    """Does the same for a text none of whose words is in the file, as after a slip in its only word."""
    stripped = [line.strip()[:200] for line in lines[:_SCANNED_LINES]]
    return map(stripped.index, difflib.get_close_matches(wanted.strip().partition("\n")[0][:200], stripped))


def _likeness(text: str, wanted: str) -> float:
    """Compares without white space. A wanted text of one line may be only a part of its line."""
    one, other = ("".join(each.split()) for each in (text, wanted))
    if len(other) > _COMPARED_CHARACTERS:
        lines = [[line.strip() for line in each.split("\n")][:_COMPARED_CHARACTERS] for each in (text, wanted)]
        return 1.0 if one == other else difflib.SequenceMatcher(None, lines[0], lines[1]).ratio()
    matcher = difflib.SequenceMatcher(None, one[: 2 * _COMPARED_CHARACTERS], other, autojunk=False)
    as_part = matcher.find_longest_match().size / (len(other) or 1) if "\n" not in text + wanted else 0.0
    return max(matcher.ratio(), 0.9 * as_part)

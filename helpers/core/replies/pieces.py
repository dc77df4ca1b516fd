"""Join a reply that was cut off with the model's continuation of it. Only a verified overlap joins."""

import re
from dataclasses import dataclass

MIN_OVERLAP, QUOTE, MAX_QUOTE = 16, 48, 400
MIN_HELD_BACK, MAX_HELD_BACK = 4, 200
_WORD_START = re.compile(r'\S(?=\s)|(?<!\\)\\n|":"')
_MAX_REMARK = 200

# A model that stops by itself and says so, rather than being cut.
_SIGN_OFF = re.compile(
    r"""(?:```|~~~|\.\.\.|…)\s*+\Z
      | (?:^|[\n(\[<]|[.!]\ |\ -\ )[^\n"\\]{0,60}\b(?:continu(?:e[sd]?|ing|ation)|truncated|next\ (?:part|message|reply)
          |let\ me\ know|more\ to\ (?:come|follow)|rest\ follows|go\ on)\b(?:[^\n"\\]{0,60}[.?!)\]>*:]|\s*+)\s*+\Z
          (?<!\ \ continue)(?<!\tcontinue)""",
    re.X | re.I,
)
_LINES_OUTSIDE_STRINGS = re.compile(r'[^"]*+(?>"(?>[^"\\\n]|\\.)*+(?:"[^"]*+|\\?\Z))*+')


@dataclass(frozen=True)
class Piece:
    """One request for the rest of a cut-off reply."""

    shown: str
    """The reply so far, with secrets masked."""
    head: str
    """What is sent back as the model's reply. Without a note, it is a prefill."""
    note: str = ""

    def join(self, written: str) -> str | None:
        return join(self.shown, written) if self.note else join_prefilled(self.shown, written)


def anchor(text: str) -> str | None:
    """Returns the end of the text that the model must repeat before it goes on, or None if there is no safe one.

    It is long enough to occur only once, since the model could otherwise go on from the wrong place.
    """
    if _SIGN_OFF.search(text[-_MAX_REMARK:]):
        return None
    for length in range(QUOTE, MAX_QUOTE + 1, MIN_OVERLAP):
        start = max(0, len(text) - length)
        # The anchor must not start with white space, which a model drops, nor in the middle of an escape.
        while start and (text[start].isspace() or text[start - 1] == "\\"):
            start -= 1
        if _is_distinct(text, text[start:]):
            return text[start:].lstrip()
    return None


def prefill(text: str) -> str:
    """Returns the text up to the start of one of its last words or lines, to send as the start of the reply.

    A model cannot go on inside a token. It must write the part that is held back again.
    """
    window = max(0, len(text) - MAX_HELD_BACK)
    starts = [found.end() for found in _WORD_START.finditer(text, window, len(text.rstrip()) - MIN_HELD_BACK)]
    return text[: starts[-1]].rstrip() if starts else ""


def join_prefilled(text: str, piece: str) -> str | None:
    """Joins the text with what the model wrote after its prefill, or returns None if the two do not overlap.

    Some servers send the prefill back too, and some add or drop a space where it ends.
    """
    head = prefill(text)
    held, written = text[len(head) :].lstrip(), piece.lstrip().removeprefix(head).lstrip()
    return _grown(text, text + written[len(held) :]) if written.startswith(held) else None


def join(text: str, piece: str) -> str | None:
    """Joins the text with the piece that continues it.

    Returns None unless the piece begins with the text's anchor, after a remark or a fence at most.
    """
    text, quote = text.lstrip(), anchor(text)
    end, within = text[-MIN_OVERLAP:], len(text) + _MAX_REMARK
    found = piece.find(end, 0, within)
    for _ in range(MAX_QUOTE):
        if found < 0 or quote is None:
            break
        stop = found + len(end)
        shared = _shared_ending(text, piece[:stop])
        lead = piece[: stop - shared]
        # After any other lead, the piece may be the text itself, written differently.
        is_remark = len(lead) <= _MAX_REMARK and lead.rstrip(" ").endswith(("\n", ":"))
        if shared >= len(quote) and (is_remark or not lead.strip()):
            return _grown(text, text + piece[stop:])
        found = piece.find(end, found + 1, within)
    return None


def _is_distinct(text: str, ending: str) -> bool:
    """Tells whether the ending occurs only once in the text.

    A run of one repeated unit does not pass either, since it would fit in more than one place.
    """
    return text.find(ending) == len(text) - len(ending) and ending.find(ending[:MIN_OVERLAP], 1) < 0


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return next((count for count, (a, b) in enumerate(pairs) if a != b), min(len(one), len(other)))


def _grown(text: str, joined: str) -> str | None:
    """Returns the joined text, or None if it adds nothing or seems to add a remark.

    A model that has escaped every line break so far starts a real one inside a string only for a remark.
    """
    if len(joined) <= len(text):
        return None
    if text.lstrip().startswith(("{", "```")) and _is_tidy(text) and not _is_tidy(joined):
        return None
    return joined


def _is_tidy(text: str) -> bool:
    """Tells whether no string in the JSON text holds a real line break.

    Unescaped quotes turn strings inside out, so white space between the last braces is set aside.
    """
    return _LINES_OUTSIDE_STRINGS.fullmatch(text.rstrip("}]`~ \t\r\n")) is not None

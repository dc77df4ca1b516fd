"""Join a reply that was cut off with what the model writes after a prefill."""

import re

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


def prefill(text: str) -> str:
    """Returns the text up to the start of one of its last words or lines, to send as the start of the reply.

    A model cannot go on inside a token. It must write the part that is held back again.
    Returns "" for a text that cannot be continued.
    """
    if _SIGN_OFF.search(text[-_MAX_REMARK:]):
        return ""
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

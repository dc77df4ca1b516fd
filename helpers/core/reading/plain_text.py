"""Plain text that is no answer yet. Most plain replies are final, so each rule needs a positive sign."""

import re
from collections.abc import Callable

from ..verdict import Fault
from . import intent

_SHORT = 400
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~)", re.M)
_LAST_BLOCK = re.compile(r"^[ \t]*+(?:```|~~~)(?:(?!^[ \t]*+(?:```|~~~)).)*+[ \t]*+(?:```|~~~)\Z", re.M | re.S)
_OFFER = re.compile(
    r"(?i)\b(?:if you|once you|when(?:ever)? you|until you|let me know|next time|from now on|in (?:the )?future"
    r"|tomorrow|every|as soon as|going forward|not|never)\b|n['’]t\b|\?\Z|: \S"
)
_APOLOGY = re.compile(r"(?i)\b(?:sorry|apolog\w+|my mistake|you(?:['’]re| are) right)\b")
_FORMAT = re.compile(
    r"(?i)\b(?:(?:mis)?format\w*|malformed|(?:in)?valid JSON|JSON (?:object|message|response|reply))\b"
)
_ABOUT_OWN_REPLY = re.compile(
    r"(?i)\b(?:(?:my|the) (?:\w+ )?(?:reply|response|message|output|(?:mis)?format\w* (?:error|issue))"
    r"|for the|will)\b|['’]ll\b"
)
_OWNS_UP = re.compile(
    r"(?i)\bI (?:should have|forgot to|failed to|did(?: not|n['’]t)) (?:use|answer|repl|respond|sen[dt])"
)
_ENVELOPE = re.compile(r"(?i)\b(?:JSON|tool(?: call)?|(?:right|correct|required|proper) format)\b")
_DANGLING_IN_PROSE = re.compile(r"[A-Z]\S*(?: \S+){3,} (?:is|are|was|were|will|has|have|to|with|from|by|that)")
"""These can end a list item or a short reply such as "Yes it is"."""
_DANGLING = re.compile(r"(?:[,(]|\b(?:the|an|of|and|or|but|because|which|than|your|their|its|into|such as)|[a-z] a)\Z")
_PROSE_LINE = re.compile(r"(?:[-*] |\d+[.)] )?[A-Z]\S*(?: \S+){5,} [a-z]+")
_SENTENCE_END = re.compile(r"[a-z][.!?](?:\s|\Z)")


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _announces_step(text: str) -> bool:
    """Also with the command in a fence, where a call should be."""
    block = _LAST_BLOCK.search(text[-intent.MAX_LEAD :])
    sentence = intent.last_sentence(text[: -len(block[0])] if block else text)
    return intent.speaks_of_next_step(sentence) and not _OFFER.search(sentence)


def _apologises(text: str) -> bool:
    if len(text) > _SHORT or not _APOLOGY.search(text):
        return False
    owns_up = _OWNS_UP.search(text) and _ENVELOPE.search(intent.last_sentence(text))
    return bool(owns_up or (_FORMAT.search(text) and _ABOUT_OWN_REPLY.search(text)))


def _open_fence(text: str) -> bool:
    return len(_FENCE.findall(text)) % 2 == 1 and not text.endswith(("```", "~~~"))


def _open_sentence(text: str) -> bool:
    """A missing full stop counts only in a writer who has shown that they use them."""
    before, _, line = text[-intent.MAX_LEAD :].rpartition("\n")
    if _DANGLING.search(line[-20:]) and " " in line:
        return True
    last = intent.last_sentence(line)
    is_item = bool(re.match(r"\s*(?:[-*]|\d+[.)]) ", line))
    if not is_item and _DANGLING_IN_PROSE.fullmatch(last):
        return True
    punctuates = before.rstrip().endswith(".") if is_item else _SENTENCE_END.search(f"{before}\n{line}")
    return bool(punctuates and _PROSE_LINE.fullmatch(last))


_RULES: tuple[tuple[Fault, Callable[[str], bool]], ...] = (
    (Fault.BROKE_OFF, _open_fence),
    (Fault.ANNOUNCED, _ends_in_colon),
    (Fault.ANNOUNCED, _announces_step),
    (Fault.ANNOUNCED, _apologises),
    (Fault.BROKE_OFF, _open_sentence),
)


def unfinished(text: str) -> Fault | None:
    return next((fault for fault, applies in _RULES if applies(text.strip())), None)

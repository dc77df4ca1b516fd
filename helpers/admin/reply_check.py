"""The test box: what a chat would make of a text. Nothing is run or counted."""

from typing import Any

from ..core.verdict import Answer
from ..host import config, parser, secrets
from ..host.tools import Tools
from ..review import Ladder, Rules, report

# The host's parser takes quadratic time on some texts.
_HOST_PARSER_CHARACTERS = 64_000


def test_parser(text: Any, agent: Any = None) -> dict[str, Any]:
    if not isinstance(text, str):
        return {"ok": False, "error": "Give the reply to test as a string in text."}
    ladder = Ladder(Rules.of(config.settings_for(agent).settings), Tools(agent))
    fits = len(text) <= _HOST_PARSER_CHARACTERS
    if not fits and ladder.leaves_to_host(Answer(text)):
        return {"ok": False, "error": "Repair is switched off, and the host's parser is not tried on over 64 KB."}
    hosts_own = parser.verdict(text) if fits else None
    verdict = ladder.climb(text, hosts_own)
    found = {
        "host_parser": parser.parse(text) if fits else "not tried: over 64 KB",
        "misformat_guard": report(verdict),
        "left_to_host": verdict is hosts_own,
    }
    return {"ok": True, **secrets.masked_value(found)}

"""The `degeneracy_check` tool and the /degeneracy command."""

from typing import Any

from ..core import degeneracy, runaway
from ..core.degeneracy import COPIES, MIN_CHARACTERS, MIN_COVERAGE
from ..core.loops.periodic_text import Loop
from ..host import config
from ..host.chat import Chat
from ..host.notices import Decision
from ..host.route import SlashCommand
from ..host.secrets import SecretMask
from ..store import incidents
from ..store.masking import masked

_TITLE = "Looping text"
_MODES = {
    "ask": "You are asked before a call with looping text runs.",
    "refuse": "A call with looping text is refused.",
    "warn": "A call with looping text runs, and you are told.",
    "off": "The watch for looping text is off.",
}
_RESULTS = {"cut": "The reply was ended early", **{str(each): each.phrase for each in Decision}}
_FITS_A_TOAST = 100


def run_command(command: SlashCommand) -> dict[str, Any]:
    report = degeneracy_command(command.arguments, command.chat_id)
    chat = Chat.find(command.chat_id)
    # The welcome screen draws toasts out of sight, and a note in a running chat would freeze the steps above it.
    if chat is None or chat.is_running:
        return command.dialog(report)
    # A toast is gone after three seconds.
    if len(report) > _FITS_A_TOAST:
        chat.leave_note(_TITLE, report)
    return command.toast(_TITLE, report)


def degeneracy_check(text: Any, kind: Any = "argument") -> dict[str, Any]:
    kind = str(kind or "argument").strip().lower()
    if not isinstance(text, str) or not text.strip():
        return {"ok": False, "error": "Give the text to check in text."}
    if kind not in ("argument", "output"):
        return {"ok": False, "error": "kind must be argument or output."}
    loop = degeneracy.in_argument(text) if kind == "argument" else runaway.in_output(text)
    found = {"criterion": loop.criterion, "reason": loop.describe(), **loop.measurements()} if loop else {}
    return {"ok": True, "kind": kind, "degenerate": loop is not None, **found}


def degeneracy_command(arguments: str, chat_id: str) -> str:
    action, text = [*arguments.split(None, 1), "", ""][:2]
    if action.lower() == "check":
        found = degeneracy_check(text)
        if not found["ok"]:
            return "Give the text to check: /degeneracy check TEXT"
        if found["degenerate"]:
            return f"A loop in {len(text):,} characters: it {found['reason']}."
        return f"No loop in the {len(text):,} characters that arrived: they would run."
    if action.lower() == "clear":
        return f"Saved examples deleted: {incidents.clear()}."
    if action.lower() == "last":
        last = incidents.newest()
        return _incident_text(last) if last else "No looping text has been saved."
    if action:
        return "Use /degeneracy, /degeneracy check TEXT, /degeneracy last or /degeneracy clear."
    chat = Chat.find(chat_id)
    chosen = config.settings_for(chat.first_agent if chat else None).settings
    mode = chosen.degeneracy.mode if chosen.enabled and chosen.degeneracy.enabled else "off"
    return (
        f"{_MODES[mode]} A text of {MIN_CHARACTERS} characters or more is a loop if it has {COPIES} equal lines or "
        f"phrases in a row, {COPIES} copies of a block that fill {MIN_COVERAGE:.0%} of it, or the same few sentences "
        f"over and over. Tables and other data pass. "
        f"Examples saved: {len(incidents.files())} of at most {chosen.degeneracy.incidents}."
    )


def _incident_text(incident: dict[str, Any]) -> str:
    found, sizes = masked(incident, SecretMask().value), incident["measurements"]
    where = f"the argument {found['place']} of {found['tool']}" if found["tool"] else f"the model's {found['place']}"
    loop = Loop(found["criterion"], sizes["copies"], "\n" * (sizes["block_lines"] - 1), sizes["characters"])
    outcome = _RESULTS.get(found["result"], found["result"])
    return f"At {found['time']}, {where} {loop.describe()}.\n{outcome}.\nIt ends:\n{found['tail']}"

"""What the routes, the diagnose tool and the slash command report."""

import asyncio
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from . import health, incidents, json_repair_library, records, settings
from .core import degeneracy, runaway
from .core.verdict import Cause, Fix, dump_json
from .guards.degeneracy import describe
from .host import install
from .ledger import LEDGER
from .review import report, review

ACTIONS = ("stats", "history", "test_parser", "reset_stats")
# The host's parser takes quadratic time on some texts.
_HOST_PARSER_CHARACTERS = 64_000


def stats() -> dict[str, Any]:
    phrases = {str(reason): reason.phrase for reason in (*Fix, *Cause)}
    return {"ok": True, **LEDGER.snapshot(), "phrases": phrases}


def reset() -> dict[str, Any]:
    if not LEDGER.reset():
        return {"ok": False, "error": LEDGER.problem}
    return {"ok": True, "counters": LEDGER.snapshot()["counters"]}


def health_report() -> dict[str, Any]:
    loaded, seen, counters = install.settings_for(), health.snapshot(), LEDGER.snapshot()["counters"]
    return {
        "ok": True,
        "version": install.version(),
        **_masked(asdict(loaded.settings)),
        "toggled_on": install.is_toggled_on(),
        "counters": counters,
        **seen,
        "bad_settings": _masked(list(dict.fromkeys([*loaded.problems, *seen["bad_settings"]]))),
        "json_repair": json_repair_library.status(),
        "ledger_problem": LEDGER.problem,
        "other_repair_plugins": install.rival_plugins(),
    }


def global_config(changes: Any) -> dict[str, Any]:
    """Reads the global settings or, given changes, saves them over what is stored."""
    if not isinstance(changes, dict):
        return {"ok": False, "error": "The body must be a JSON object."}
    loaded, saved = install.settings_for(), {}
    if changes:
        if loaded.problems and not loaded.stored:
            return {"ok": False, "error": f"Nothing was saved: {loaded.problems[0]}"}
        if problems := settings.load(changes).problems:
            return {"ok": False, "error": "Nothing was saved: " + " ".join(p.partition("; using")[0] for p in problems)}
        install.save_global_config(settings.merged(loaded.stored, changes))
        loaded, saved = install.settings_for(), {"updated": sorted(changes)}
    return {
        "ok": True,
        **saved,
        "config": _masked(loaded.as_dict()),
        "defaults": settings.defaults(),
        "stored_keys": sorted(loaded.stored),
        "timestamp": datetime.now(UTC).isoformat(),
    }


def scoped_config(project: str, profile: str) -> dict[str, Any]:
    """For the settings form, which the host fills from the file alone."""
    if any(mark in name for name in (project, profile) for mark in ("/", "\\", "..", "*")):
        return {"ok": False, "error": "project and profile must be plain names."}
    loaded = install.settings_for(project=project, profile=profile)
    return {"ok": True, "config": loaded.as_dict(), "problems": _masked(loaded.problems)}


def test_parser(text: Any, agent: Any = None) -> dict[str, Any]:
    """What the host's parser makes of a text, beside our verdict. Nothing is run or counted."""
    if not isinstance(text, str):
        return {"ok": False, "error": "Give the reply to test as a string in text."}
    chosen = install.settings_for(agent).settings
    verdict = review(
        text,
        install.Tools(agent),
        use_dialects=chosen.dialects_enabled,
        use_json_repair=chosen.json_repair_enabled,
        standard_mode=chosen.use_standard_mode,
    )
    host = install.parse_as_host(text) if len(text) <= _HOST_PARSER_CHARACTERS else "not tried: over 64 KB"
    return {"ok": True, **_masked({"host_parser": host, "misformat_guard": report(verdict)}, agent and agent.context)}


async def diagnose(agent: Any, args: dict[str, Any]) -> str:
    action = str(args.get("action") or "stats").strip().lower()
    found: Any
    if action == "stats":
        snapshot = await asyncio.to_thread(LEDGER.snapshot)
        found = {key: snapshot[key] for key in ("counters", "outcomes", "fixes", "causes", "models")}
    elif action == "history":
        found = {"recent_misformats": records.history(agent.context)}
    elif action == "test_parser":
        found = await asyncio.to_thread(test_parser, args.get("text", args.get("sample")), agent)
    elif action == "reset_stats":
        found = await asyncio.to_thread(reset)
    else:
        found = {"ok": False, "error": "Unknown action.", "valid_actions": ACTIONS}
    return dump_json(found, 2)


def degeneracy_check(text: Any, kind: Any = "argument") -> dict[str, Any]:
    kind = str(kind or "argument").strip().lower()
    if not isinstance(text, str) or not text.strip():
        return {"ok": False, "error": "Give the text to check in text."}
    if kind not in ("argument", "output"):
        return {"ok": False, "error": "kind must be argument or output."}
    loop = degeneracy.in_argument(text) if kind == "argument" else runaway.in_output(text)
    found = {"criterion": loop.criterion, "reason": describe(loop), **loop.measurements()} if loop else {}
    return {"ok": True, "kind": kind, "degenerate": loop is not None, **found}


def degeneracy_command(arguments: str, chat_id: str) -> str:
    action, text = [*arguments.split(None, 1), "", ""][:2]
    if action.lower() == "check":
        found = degeneracy_check(text)
        if not found["ok"]:
            return "Give the text to check: /degeneracy check TEXT"
        return (
            f"A loop ({found['criterion']}): it {found['reason']}." if found["degenerate"] else "No loop: it would run."
        )
    if action.lower() == "clear":
        return f"Incidents deleted: {incidents.clear()}."
    if action.lower() == "last":
        last = incidents.newest()
        return _incident_text(last) if last else "No incidents."
    if action:
        return "Use /degeneracy, /degeneracy check TEXT, /degeneracy last or /degeneracy clear."
    chat = install.chat(chat_id)
    chosen = install.settings_for(chat.agent0 if chat else None).settings
    mode = chosen.degeneracy.mode if chosen.enabled and chosen.degeneracy.enabled else "off"
    return (
        f"Mode: {mode}. An argument of {degeneracy.MIN_CHARACTERS} characters or more with no data shape is a loop at "
        f"{degeneracy.COPIES} equal lines or phrases in a row, or at {degeneracy.COPIES} copies of a block that cover "
        f"{degeneracy.MIN_COVERAGE:.0%} of it. "
        f"Incidents kept: {len(incidents.files())} of {chosen.degeneracy.incidents}."
    )


def _incident_text(incident: dict[str, Any]) -> str:
    fields = {**incident, **incident["measurements"]}
    names = ("time", "tool", "place", "criterion", "result", *incident["measurements"])
    return "\n".join([*(f"{name}: {fields[name]}" for name in names if fields[name]), "It ends:", incident["tail"]])


def _masked(value: Any, chat: Any = None) -> Any:
    if isinstance(value, dict):
        return {_masked(key, chat): _masked(item, chat) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item, chat) for item in value]
    return install.masked(value, chat) if isinstance(value, str) else value

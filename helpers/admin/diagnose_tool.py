"""The actions of `misformat_diagnose`."""

import asyncio
from typing import Any

from ..core.verdict import dump_json
from ..guards import records
from ..host.chat import Chat
from ..store.ledger import LEDGER
from .reply_check import test_parser
from .statistics import reset

ACTIONS = ("stats", "history", "test_parser", "reset_stats")


async def diagnose(agent: Any, args: dict[str, Any]) -> str:
    action = str(args.get("action") or "stats").strip().lower()
    found: Any
    if action == "stats":
        snapshot = await asyncio.to_thread(LEDGER.snapshot)
        found = {key: snapshot[key] for key in ("counters", "outcomes", "fixes", "causes", "models")}
    elif action == "history":
        found = {"recent_misformats": records.history(Chat.of(agent))}
    elif action == "test_parser":
        found = await asyncio.to_thread(test_parser, args.get("text", args.get("sample")), agent)
    elif action == "reset_stats":
        found = await asyncio.to_thread(reset)
    else:
        found = {"ok": False, "error": "Unknown action.", "valid_actions": ACTIONS}
    return dump_json(found, 2)

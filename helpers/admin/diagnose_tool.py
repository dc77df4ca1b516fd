"""The actions of `misformat_diagnose`."""

import asyncio
from typing import Any

from ..core.verdict import dump_json
from ..guards import records
from ..host.chat import Chat
from ..host.secrets import SecretMask
from .reply_check import test_parser
from .statistics import reset_counts, stats

ACTIONS = ("stats", "history", "test_parser", "reset_stats")


async def diagnose(agent: Any, args: dict[str, Any]) -> str:
    action = str(args.get("action") or "stats").strip().lower()
    found: Any
    if action == "stats":
        snapshot = await asyncio.to_thread(stats)
        found = {key: snapshot[key] for key in ("counters", "outcomes", "costs", "fixes", "causes", "models")}
    elif action == "history":
        found = {"recent_misformats": SecretMask().fields(records.recent_misformats(Chat.of(agent)), "reason")}
    elif action == "test_parser":
        found = await asyncio.to_thread(test_parser, args.get("text"), agent)
    elif action == "reset_stats":
        found = await asyncio.to_thread(reset_counts)
    else:
        found = {"ok": False, "error": "Unknown action.", "valid_actions": ACTIONS}
    return dump_json(found, 2)

"""The dashboard's check of a model: its cost, start, progress and end."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..host import internals, presets, scope
from ..host.secrets import SecretMask
from .model_trial import REQUESTS, Trial

ACTIONS = ("status", "cost", "start", "cancel")


@dataclass
class _Run:
    trial: Trial | None = None
    running: bool = False
    cancelled: bool = False
    cancel: Callable[[], None] = lambda: None


_run, _lock = _Run(), threading.Lock()


async def check_model(action: str, preset: str, project: str = "", profile: str = "") -> dict[str, Any]:
    global _run
    if (action or "status") not in ACTIONS:
        return {"ok": False, "error": f"action must be one of {', '.join(ACTIONS)}."}
    try:
        wanted = Trial(scope.agent_in(project, profile, preset), preset) if action in ("cost", "start") else None
    except ValueError as error:
        return {"ok": False, "error": str(error)}
    if wanted and action == "cost":
        return {"ok": True, **await wanted.cost()}
    with _lock:
        if wanted and _run.running:
            return {"ok": False, "error": "A check is already under way."}
        if wanted:
            run = _run = _Run(wanted, running=True)
            run.cancel = internals.start_beside_chats(lambda: _work(run, wanted))
        elif action == "cancel" and _run.running:
            _run.cancel()
            _run.running, _run.cancelled = False, True
        state = {"running": _run.running, "cancelled": _run.cancelled, "done": _run.trial.done if _run.trial else 0}
        report = _masked(_run.trial.report()) if _run.trial else None
    return {"ok": True, **state, "total": REQUESTS, "report": report, "presets": presets.names(), **scope.choices()}


async def _work(run: _Run, wanted: Trial) -> None:
    try:
        await wanted.run()
    except Exception as error:  # This runs in the background, so no caller would see the error.
        wanted.error = f"{type(error).__name__}: {error}"
    finally:
        run.running = False


def _masked(report: dict[str, Any]) -> dict[str, Any]:
    mask = SecretMask()
    return mask.fields([report], "preset", "model", "error")[0] | {
        "tasks": mask.fields(report["tasks"], "reason", "tool", "reply"),
        "setup_faults": mask.fields(report["setup_faults"], "message"),
    }

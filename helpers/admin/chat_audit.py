"""The dashboard's audit of the saved chats, on a thread of its own."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..host import chat, config
from ..host.secrets import SecretMask
from .audit import saved_chats, summary
from .audit.replay import PHRASES, Replay
from .audit.report import Report


@dataclass
class _Run:
    running: bool = False
    done: int = 0
    total: int = 0
    report: dict[str, Any] | None = None
    failure: str = ""


_run, _lock = _Run(), threading.Lock()


def audit(action: str) -> dict[str, Any]:
    """Returns how far the latest audit has got. The action `start` first begins one, unless one is under way."""
    global _run
    if action not in ("", "start", "status"):
        return {"ok": False, "error": "action must be start or status."}
    with _lock:
        if action == "start" and not _run.running:
            folder, replay, _run = chat.saved_chats_folder(), _replay(), _Run(running=True)
            threading.Thread(
                target=_work, args=(_run, folder, replay), name="misformat-guard-audit", daemon=True
            ).start()
        run = replace(_run)
    report = _masked(run.report) if run.report else None
    words = {"lead": summary.lead(report), "sections": list(summary.sections(report).items())} if report else {}
    return {"ok": True, **vars(run), "report": report, "phrases": PHRASES, **words}


def _replay() -> Replay:
    """Returns a replay with the global settings.

    Chats belong to many profiles, so it knows only the stock tools, as on the command line.
    """
    return Replay(config.settings_for().settings.value)


def _work(run: _Run, folder: Path, replay: Replay) -> None:
    report = Report(replay)
    try:
        if folder.is_dir():
            run.total = sum(1 for _ in saved_chats.files(folder))
            for _ in report.read(folder):
                run.done += 1
        run.report = report.as_dict()
    except Exception as error:  # This runs in the background, so no caller would see the error.
        why = getattr(error, "strerror", None) or type(error).__name__
        run.failure = f"The audit failed after {summary.counted(run.done, '<chat|chats>')}: {why}."
    finally:
        run.running = False


def _masked(report: dict[str, Any]) -> dict[str, Any]:
    mask = SecretMask()
    lists = ("worst_chats", "other_chats")
    report = report | {key: [chat | {"name": mask.title(chat["name"])} for chat in report[key]] for key in lists}
    texts = {"tools": ("tool",), "unreadable": ("file", "why"), **dict.fromkeys(lists, ("file",))}
    return report | {key: mask.fields(report[key], *names) for key, names in texts.items()}

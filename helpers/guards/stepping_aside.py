"""Leave a feature to the host when the host no longer has a hook or an internal that it needs, and say so once."""

from typing import Any

from ..host import config, internals, notifications
from ..host.chat_model import Request
from ..settings import BrokenDefaults, check_defaults
from ..store import health
from .loops import stopping
from .replies import accepting
from .turn import Turn

_ONLY_WATCH = {"watch_only": True}
_HOOKS: dict[str, tuple[str, dict[str, Any]]] = {
    # Without this hook no stop can be shown, so nothing would end our retries.
    "request": ("all of its work, and only watches", _ONLY_WATCH),
    "reply": ("judging replies as they arrive", {"primary_cascade_enabled": False}),
    "model": ("reading a reply to its end, and output schemas", {}),
    "dispatch": ("the second check before a tool runs", {}),
    "tool": ("holding back calls that loop", {}),
}
"""For each hook, what is given up without it, and the settings that then apply."""


def is_unable_to_work(agent: Any) -> bool:
    """Tells whether the plugin has no defaults, or the host lacks an internal without which nothing is safe to do."""
    try:
        check_defaults()
    except BrokenDefaults as broken:
        if health.step_aside(str(broken), {}):
            health.failed("settings", text := f"Misformat Guard is not guarding any chat: {broken}")
            notifications.notify(text)
        return True
    if (lacking := internals.lacking(agent)) and config.settings_for(agent).settings.enabled:
        _step_aside("essential", "all of its work", f"has changed what the plugin needs for {lacking.phrase}", {})
    return lacking is not None


def check_replay(turn: Turn, request: Request) -> None:
    if not internals.can_replay(turn.agent.raw) and not request.is_chat_mode:
        why = f"has changed what the plugin needs for {internals.Internal.REPLAY.phrase}"
        _step_aside("replay", "all of its work, and only watches", why, _ONLY_WATCH)


def after_request(turn: Turn, event: object) -> None:
    # A stop takes the place of the request, so the model's hook does not fire.
    _expect(turn, "request", "reply", *(() if stopping.shown(turn) else ("model",)))
    for internal in sorted(internals.gone):
        _step_aside(internal, internal.phrase, "has changed what the plugin needs for that", {})


def before_tool(turn: Turn, event: object) -> None:
    # A provider's own function call passes no dispatch.
    if accepting.current(turn):
        _expect(turn, "dispatch")


def after_tool(turn: Turn, event: object) -> None:
    _expect(turn, "tool")


def _expect(turn: Turn, *hooks: str) -> None:
    """Steps aside for each hook that should have fired in this step, and has not."""
    # Otherwise the plugin was switched on in the middle of the step.
    if not turn.step.seen.isdisjoint(("step", "prompt")):
        for hook in (each for each in hooks if each not in turn.step.seen):
            feature, settings = _HOOKS[hook]
            if text := _step_aside(hook, feature, f"does not call the plugin's {hook} hook", settings):
                health.failed(hook, text)


def _step_aside(lacking: str, feature: str, why: str, settings: dict[str, Any]) -> str:
    """Returns the text of the notification, or "" if the user has been told before."""
    if not health.step_aside(lacking, settings):
        return ""
    text = f"Misformat Guard has stepped aside from {feature}. This version of Agent Zero {why}."
    text += " Look for a newer release of the plugin."
    notifications.notify(text)
    return text

"""The one thing to do next about a model, if its own record says so."""

from typing import Any

from ..core.verdict import Cause
from ..settings import Settings
from ..store.entries import EventKind, TurnEnd

PRESET = "preset"
"""Stands in place of a key of ours when the setting to change is in the host's model presets."""
MIN_STOPS, MIN_REFUSALS, MIN_TURNS, MIN_SHARE = 2, 3, 5, 0.1


def for_model(row: dict[str, Any], fault: str, settings: Settings) -> dict[str, str] | None:
    """Returns one piece of advice for a model and the setting that it is about, or None.

    One bad turn leads to no advice, and a setting that is already made is not advised.
    """
    turns, causes, total = row["turns"], row["causes"], sum(row["turns"].values())
    stuck = turns[TurnEnd.STOPPED] - sum(row["stops"].get(kind, 0) for kind in (EventKind.BUDGET, EventKind.SETUP))
    is_stuck = stuck >= max(MIN_STOPS, MIN_SHARE * total)
    cause = max(causes, key=causes.get, default="")
    is_habit = causes.get(cause, 0) >= max(MIN_REFUSALS, MIN_SHARE * row["replies"])
    refused = f"{causes.get(cause)} of its {row['replies']} replies"
    if fault:
        text, setting = fault, PRESET
    elif is_habit and cause == Cause.CUT_OFF:
        text, setting = f"{refused} were cut off. Raise its output limit.", PRESET
    elif is_stuck and not settings.hand_over.preset:
        text, setting = f"It got stuck in {stuck} of {total} turns. Let another preset take over.", "hand_over.preset"
    elif is_stuck:
        text, setting = f"It got stuck in {stuck} of {total} turns. Choose a stronger model.", PRESET
    elif row["handed_over"] >= max(MIN_REFUSALS, total / 2):
        text, setting = f"It had to hand over {row['handed_over']} times. Start with the other preset.", PRESET
    elif turns[TurnEnd.WITHOUT_TOOL] == total >= MIN_TURNS:
        text, setting = f"It called no tool in {total} turns. If they needed one, choose another model.", PRESET
    elif is_habit and cause == Cause.INTENT and settings.text_around_call == "ask":
        text = f"{refused} had text around the call. If it never quotes a call, let such calls run."
        setting = "text_around_call"
    elif is_habit and cause in (Cause.UNREADABLE, Cause.NO_TOOL) and settings.constrain_output == "never":
        text = f"{refused} held no readable call. Have the server force valid JSON when it is asked again."
        setting = "constrain_output"
    else:
        return None
    return {"text": text, "setting": setting}

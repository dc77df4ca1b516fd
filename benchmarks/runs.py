"""Replay public agent runs, given as patterns in the file that RUNS names, through the loop rules."""

import collections
import json
import os
from pathlib import Path

from misformat_guard import settings
from misformat_guard.core.repeats import Attempt, Limit, Tracker


def replay(run):
    """The rule that stopped the run, and whether any warned."""
    defaults, warned = settings.defaults(), False
    limit = Limit(defaults["tool_repeat_warn_threshold"], defaults["tool_repeat_stop_threshold"])
    for turn in run["turns"]:
        tracker = Tracker()
        for call, _, result, _, flag in turn:
            attempt = Attempt(
                "tool", f"c{call}", f"r{result}", failed=flag == "f", polls=flag == "p", silent=flag == "e"
            )
            if repeat := tracker.add(attempt, limit):
                warned = True
                if repeat.stop:
                    return repeat.kind, warned
    return None, warned


def stuck_and_successful():
    if not os.environ.get("RUNS"):
        print("skipped: set RUNS to a file of runs")
        return
    runs = [json.loads(line) for line in Path(os.environ["RUNS"]).read_text("utf-8-sig").splitlines() if line.strip()]
    for name, part in (("odd lines", runs[0::2]), ("even lines", runs[1::2]), ("all", runs)):
        for label in ("stuck", "success"):
            results = [replay(run) for run in part if run["label"] == label]
            stops = collections.Counter(str(kind) for kind, _ in results if kind)
            stopped, warned, total = stops.total(), sum(warned for _, warned in results), max(1, len(results))
            print(f"{name}, {len(results)} {label}: {stopped} stopped ({stopped / total:.1%}),", end=" ")
            print(f"{warned} warned ({warned / total:.1%}); stopped by {dict(stops)}")

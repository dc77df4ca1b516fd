"""Replay public agent runs through the loop rules.

RUNS  a file of runs as patterns
MMBT  a folder of transcripts from Light-Heart-Labs/MMBT-Messy-Model-Bench-Tests
ZRB   the folder llm-challenges/experiment of state-alchemists/zrb
"""

import collections
import json
import os
import zlib
from pathlib import Path

from misformat_guard import defaults
from misformat_guard.core.loops.attempts import CallRules
from misformat_guard.core.repeats import Attempt, Tracker
from misformat_guard.core.replies.json import strict
from misformat_guard.core.verdict import Call
from misformat_guard.core.work.journal import Author, Journal


def replay(run):
    """The rule that stopped the run, and whether any warned."""
    limit, warned = CallRules.of(defaults.value).failing, False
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


def _as_call(name, args):
    """Maps a call of another harness to Agent Zero's tools."""
    if name.lower() in ("bash", "shell"):
        return Call("code_execution_tool", {"runtime": "terminal", "code": str(args.get("command"))})
    action = {"read_file": "read", "read": "read", "write_file": "write", "write": "write", "edit": "patch"}
    return Call("text_editor", {**args, "action": action[name.lower()]}) if name.lower() in action else Call(name, args)


def _mmbt(folder):
    """Its transcripts keep only the length of each result, which has to stand for the result."""
    for file in sorted(Path(folder).rglob("transcript.jsonl")):
        rows = [json.loads(line) for line in file.read_text("utf-8").split("\n") if line.startswith("{")]
        steps = [(row["name"], row["args"], f"{row['result_len']} characters") for row in rows if row["type"] == "tool"]
        summary = file.with_name("summary.json")
        yield file.parent.name, summary.exists() and "done_signal" in summary.read_text("utf-8"), steps


def _zrb(folder):
    for run in json.loads(Path(folder, "results.json").read_text("utf-8")):
        file = Path(folder, run["log_path"].partition("/experiment/")[2])
        parts = [part for each in json.loads(file.read_bytes()) for part in each["parts"]] if file.is_file() else []
        given = {part.get("tool_call_id"): str(part["content"]) for part in parts if "content" in part}
        calls = [(part, part["args"]) for part in parts if part["part_kind"] == "tool-call"]
        steps = [
            (part["tool_name"], strict.parsed(args) if isinstance(args, str) else args, given[part["tool_call_id"]])
            for part, args in calls
            if part["tool_call_id"] in given
        ]
        yield file.stem, run["status"] in ("PASS", "EXCELLENT"), steps


def first_stop(steps):
    """Returns the rule that stops the run, and the number of calls that would not have been made.

    A replay has no files, so an address is taken to give the same page each time that it is downloaded.
    """
    journal, rules = Journal(), CallRules.of(defaults.value)
    for number, (name, args, result) in enumerate(steps, 1):
        entry = journal.begin(_as_call(name, args or {}), Author())
        journal.finish(entry, result, rules.error_patterns)
        entry.saved = "the same page"
        if (repeat := rules.repeat_in(journal.entries)) and repeat.stop:
            return repeat.kind, len(steps) - number
    return None


def recent_models():
    for variable, read in (("MMBT", _mmbt), ("ZRB", _zrb)):
        runs = [run for run in read(os.environ[variable]) if run[2]] if os.environ.get(variable) else []
        for part in os.environ.get("PARTS", "seen unseen").split() if runs else ():
            own = [run for run in runs if (zlib.crc32(run[0].encode()) % 3 == 0) == (part == "unseen")]
            for is_good in (True, False):
                found = [first_stop(steps) for _, ended_well, steps in own if ended_well == is_good]
                stops = list(filter(None, found))
                print(
                    f"{variable}, {part}, {len(found)} {'good' if is_good else 'other'} runs: {len(stops)} stopped,",
                    f"{sum(saved for _, saved in stops)} calls saved;",
                    dict(collections.Counter(str(kind) for kind, _ in stops)),
                )

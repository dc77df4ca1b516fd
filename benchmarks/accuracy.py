"""How often the readers and the loop detectors are right."""

import collections
import random

import damage
import loop_samples
from misformat_guard.core.judge import judge
from misformat_guard.core.verdict import Call, Refusal


def _outcome(case, verdict):
    if isinstance(verdict, Call) and (verdict.name, verdict.args) == (case.name, case.args):
        return "exact"
    return "refused" if isinstance(verdict, Refusal) else "wrong"


def repairs():
    cases = damage.cases(20_000, seed=2026)
    print("texts from:", ", ".join(f"{len(files)} {kind}" for kind, files in damage.sources().items()), "files")
    print(
        len(cases), "damaged replies:", dict(collections.Counter(_outcome(case, judge(case.reply)) for case in cases))
    )
    # A cut is hardest to see just after a brace of the text's own.
    cuts = [case.reply[: end + 1] for case in cases for end in range(case.payload_end - 1) if case.reply[end] == "}"]
    print(len(cuts), "of them cut just after a brace:", sum(isinstance(judge(cut), Call) for cut in cuts), "ran")


def loops():
    files = loop_samples.real_texts()
    print(len(files), "real files sent as a write:", sum(map(loop_samples.is_flagged, files.values())), "flagged")
    rng = random.Random(2026)
    for kind, make in loop_samples.LOOPS.items():
        print(f"{kind}: {sum(loop_samples.is_flagged(make(rng)) for _ in range(200))} of 200 caught")

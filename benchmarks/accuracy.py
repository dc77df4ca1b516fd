"""How often the readers and the loop detectors are right."""

import collections
import json
import random

import damage
import loop_samples
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Call, Refusal
from misformat_guard.review import Reviewer, explain, review
from replies import write


def repairs():
    cases = damage.cases(20_000, seed=2026)
    print("texts from:", ", ".join(f"{len(files)} {kind}" for kind, files in damage.sources().items()), "files")
    outcomes = [damage.outcome(case, review(case.reply)) for case in cases]
    print(len(cases), "damaged replies:", dict(collections.Counter(outcomes)))
    for fault in (*damage.STRING_FAULTS, *damage.WRITINGS):
        own = [outcome for case, outcome in zip(cases, outcomes, strict=True) if case.faults == (fault,)]
        print(f"  {fault}: {own.count('exact') / len(own):.0%} of {len(own)} ran at once")
    plain = [outcome for case, outcome in zip(cases, outcomes, strict=True) if "\\\\" not in json.dumps(case.args)]
    print(f"  texts with no backslash: {plain.count('exact') / len(plain):.1%} of {len(plain)} ran at once")
    for case in (case for case, outcome in zip(cases, outcomes, strict=True) if outcome == "wrong"):
        meant, ran = json.dumps(case.args), json.dumps(getattr(review(case.reply), "args", None))
        at = max(0, next(n for n, (a, b) in enumerate(zip(meant + "$", ran + "^", strict=False)) if a != b) - 40)
        print(f"  wrong, {case.faults}: meant {meant[at : at + 80]} ran {ran[at : at + 80]}")
    # A cut is hardest to see just after a brace of the text's own.
    cuts = [case.reply[: end + 1] for case in cases for end in range(case.payload_end - 1) if case.reply[end] == "}"]
    print(len(cuts), "of them cut just after a brace:", sum(isinstance(review(cut), Call) for cut in cuts), "ran")


def loops():
    files = loop_samples.real_texts()
    print(len(files), "real files sent as a write:", sum(map(loop_samples.is_flagged, files.values())), "flagged")
    rng = random.Random(2026)
    for kind, make in loop_samples.LOOPS.items():
        print(f"{kind}: {sum(loop_samples.is_flagged(make(rng)) for _ in range(200))} of 200 caught")


def writes():
    files = [path for paths in damage.sources().values() for path in paths]
    texts = {
        path: path.read_text("utf-8", "replace") for path in random.Random(2026).sample(files, min(5000, len(files)))
    }
    verdicts = {path: Reviewer().read(Reply(write(text))) for path, text in texts.items()}
    asked = {path: verdict for path, verdict in verdicts.items() if isinstance(verdict, Refusal)}
    untouched = sum(verdicts[path].args["content"] == texts[path] for path in verdicts.keys() - asked.keys())
    print(f"{len(texts)} real files sent as a valid write: {untouched} untouched, {len(asked)} asked about")
    for path, verdict in asked.items():
        print(f"  {path.name}: {explain(verdict)}")

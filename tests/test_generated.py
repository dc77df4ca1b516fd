"""Real text, damaged by the seeded generator."""

import collections
import random

import damage
import pytest
from misformat_guard.core.judge import judge
from misformat_guard.core.verdict import Call

LOOSE_CODE = [
    'd = {"a": {"b": "c"}}\nprint(d["a"], {"x": "y"})',
    'if s.endswith("}}"):\n    s = "}" + s',
    '{\n  "a": {\n    "path": "b"\n  }\n}\n',
    'echo "a" | jq "{b: {c: "d"}}"',
]


def test_seven_in_eight_run_exactly_and_at_most_one_in_a_thousand_wrongly():
    outcomes = collections.Counter(damage.outcome(case, judge(case.reply)) for case in damage.cases(3000, seed=1))
    assert outcomes["exact"] >= 2625
    assert outcomes["wrong"] <= 3


@pytest.mark.parametrize("fault", damage.FAULTS)
def test_no_prefix_runs_before_the_arguments_close(fault):
    rng = random.Random(fault)
    loose = (
        [] if fault in ("python literals", "arguments as string", *damage.WRITINGS) else ["all quotes", "raw newlines"]
    )
    cases = [damage.make(rng, [fault], damage.snippet(rng)[:150]) for _ in range(3)]
    cases += [damage.make(rng, [fault, *loose], code) for code in LOOSE_CODE]
    for case in cases:
        # A reply cut just after a literal "}}" is valid JSON, which no reader can tell from a whole call.
        prefixes = (
            case.reply[:end]
            for end in range(case.payload_end)
            if not case.reply[:end].rstrip().endswith(('("}', '("}}'))
        )
        assert [prefix for prefix in prefixes if isinstance(judge(prefix), Call)] == []

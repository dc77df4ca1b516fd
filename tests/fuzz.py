"""Coverage-guided fuzzing of the readers: `make fuzz`. Not part of the test run."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["misformat_guard"]):
    from misformat_guard.core import catalog, degeneracy
    from misformat_guard.core.judge import judge
    from misformat_guard.core.replies import fidelity
    from misformat_guard.core.verdict import Call

from dialect_samples import WRITERS
from replies import LS_CALL, YAML_LS, load


def check(data):
    text = data.decode("utf-8", "replace")
    degeneracy.in_argument(text)
    fidelity.is_faithful(text, Call(*LS_CALL), catalog.STOCK_TOOLS)
    if isinstance(call := judge(text), Call):
        again = judge(call.to_json(4).encode().decode())
        assert again == Call(call.name, call.args, call.notes), (call, again)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        seeds = [
            YAML_LS,
            *(case["text"][:600] for case in load("field.jsonl")),
            *(write(*LS_CALL) for write in WRITERS.values()),
        ]
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, "utf-8")
        atheris.Setup([*sys.argv, "-timeout=5", corpus], check)
        atheris.Fuzz()

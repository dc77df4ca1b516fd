import json

import pytest
from dialect_samples import WRITERS
from misformat_guard.core import runaway
from misformat_guard.core.catalog import STOCK_TOOLS
from misformat_guard.core.judge import judge
from misformat_guard.core.replies import fidelity, masking
from misformat_guard.core.replies.prose import open_end, plain_text
from misformat_guard.core.replies.stream_end import ObjectEnd
from misformat_guard.core.verdict import Answer, Call, Fault, Refusal
from prose_samples import ANSWERS, STEPS
from replies import LS, LS_CALL, raw_shell

hypothesis = pytest.importorskip("hypothesis")
given, st = hypothesis.given, pytest.importorskip("hypothesis.strategies")
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

PIECES = [*"{}[]\",:'\\\n\t `<>a1é🍞", '", "', '": "', '"}', "\\n", "```", "<think>", "</think>", '"code": ', LS]
PIECES += [write(*LS_CALL) for write in WRITERS.values()]
scraps = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
code = st.lists(st.sampled_from([*'abc(){}[]=,:." \n', "print", "\\d", '"a"', '", "']), min_size=1, max_size=15).map(
    "".join
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text() | scraps,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=8,
)


@st.composite
def mutated(draw):
    reply = draw(st.sampled_from(PIECES[PIECES.index(LS) :]) | code.map(raw_shell))
    start = draw(st.integers(0, len(reply)))
    return reply[:start] + draw(scraps) + reply[start + draw(st.integers(0, 3)) :]


@given(st.text() | scraps | mutated(), scraps)
def test_judging_never_raises(text, reasoning):
    assert isinstance(judge(text, reasoning=reasoning), Call | Answer | Refusal)


@given(mutated() | code.map(raw_shell))
def test_a_repair_is_idempotent(text):
    if isinstance(call := judge(text), Call):
        assert judge(call.to_json(4)) == Call(call.name, call.args, call.notes)


@given(
    st.dictionaries(st.text(max_size=5), values, max_size=4), st.booleans(), st.sampled_from(["%s", "```json\n%s\n```"])
)
def test_a_valid_call_keeps_its_values(args, ascii_only, frame):
    call = judge(frame % json.dumps({"tool_name": "oven", "tool_args": args}, ensure_ascii=ascii_only))
    # A path that may have lost its backslashes is held back until the model confirms it.
    assert json.dumps((call.call if isinstance(call, Refusal) else call).args) == json.dumps(args)


@given(code)
def test_whatever_runs_is_faithful(text):
    reply = raw_shell(text)
    if isinstance(call := judge(reply), Call):
        # The check turns down quotes that do not pair up, so there the text itself is the judge.
        exact = call.args == {"runtime": "terminal", "code": text}
        assert exact or fidelity.is_faithful(reply, call, STOCK_TOOLS)


def chunked(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@given(scraps, scraps, st.integers(1, 300), st.integers(1, 50))
def test_chunking_does_not_change_the_watch(lead, unit, copies, size):
    text, watch = lead + unit[:60] * copies, runaway.Watch()
    assert (next(filter(None, map(watch.feed, chunked(text, size))), None) or watch.finish()) == runaway.find(text)


@given(st.dictionaries(st.text(max_size=5), values, max_size=4), st.integers(1, 9))
def test_chunking_does_not_move_the_end_of_an_object(value, size):
    chunks, end = chunked(json.dumps(value), size), ObjectEnd()
    assert [end.find(chunk) for chunk in chunks] == [0] * (len(chunks) - 1) + [len(chunks[-1])]


@given(st.text("ab\"'\\/\n\té🍞", min_size=1, max_size=6), st.sampled_from([str, repr, json.dumps]), st.booleans())
def test_a_secret_is_masked_however_it_is_escaped(middle, spell, twice):
    secret = f"hunt{middle}er2"
    text = spell(f"log in with {secret} now")
    assert "with §§secret(KEY) now" in masking.mask(json.dumps(text) if twice else text, {"KEY": secret})


PROSE = st.sampled_from(
    [*ANSWERS[::4], *STEPS[::4], "\n", "\n\n", "```", "```py\n", "- ", "1.", "|", "#", "。", "**", " "]
)


@given(st.lists(PROSE | st.text(max_size=4)).map("".join))
def test_only_the_end_of_a_long_text_decides(start):
    text = start + "\n\n" + "The build has three stages. " * 20
    if open_end.in_fence(text.strip()):
        assert plain_text.unfinished(text) == Fault.BROKE_OFF
    else:
        endings = ("", "\n\nLet me look at the second.", "\n\nThe second of th")
        assert [plain_text.unfinished(text + end) for end in endings] == [None, Fault.ANNOUNCED, Fault.BROKE_OFF]
    assert plain_text.unfinished(start) == plain_text.unfinished(f" {start}\r\n")

"""A reply that is cut anywhere and continued by any model runs exactly, or not at all."""

import json

import pytest
from dialect_samples import WRITERS
from misformat_guard.core import partial
from misformat_guard.core.catalog import STOCK_TOOLS
from misformat_guard.core.reading import pieces
from misformat_guard.core.verdict import Answer, Call, Cause, Refusal
from misformat_guard.review import Ladder, Reply
from replies import LS, answer, call

CONTENT = "".join(f'def bed_{n}(row):\n    return "row {n * 7}\\t" + row  # é\n\n' for n in range(5)) + "0, 0, 0, " * 9
ARGS = {"action": "write", "path": "beds.py", "content": CONTENT}
REPLIES = {
    "json": call("text_editor", **ARGS),
    "indented, in a fence": f"```json\n{json.dumps({'tool_name': 'text_editor', 'tool_args': ARGS}, indent=2)}\n```",
    "tags": WRITERS["qwen"]("text_editor", ARGS),
}
# Each gets the quoted stretch and the rest of the reply, and returns the next piece.
HONEST = {
    "exact": lambda quote, rest: quote + rest,
    "after white space": lambda quote, rest: f"\n {quote}{rest}",
    "after a remark": lambda quote, rest: f"Sure, here is the rest:\n{quote}{rest}",
}
DISHONEST = {
    "no overlap": lambda quote, rest: rest,
    "a gap": lambda quote, rest: rest[12:],
    "a remark in place of the overlap": lambda quote, rest: f"Continuing: {rest}",
    "the quote altered": lambda quote, rest: f"{quote[:-3]}xyz{rest}",
    "the start of the quote, then a gap": lambda quote, rest: f"{quote[:10]}§{rest[5:]}",
    "only closes it": lambda quote, rest: quote + ('"}}' if len(rest) > 30 else rest),
    "in a fence": lambda quote, rest: f"```\n{quote}{rest}\n```",
    "stops and closes a fence": lambda quote, rest: f"```\n{quote}{rest[:20]}\n```",
    "stops with a remark": lambda quote, rest: f"{quote}{rest[:20]}\n\nShall I continue?",
    "stops with a note": lambda quote, rest: f"{quote}{rest[:20]} (continued in the next message)",
    "stops with dots": lambda quote, rest: f"{quote}{rest[:20]}...",
    "only the quote": lambda quote, rest: quote,
}
CUT_OFF = Refusal(Cause.CUT_OFF)


def continued(whole, cut, model):
    """The model writes the second piece. Any third is honest about what that second piece held of the reply."""
    text, ladder = whole[:cut], Ladder()
    for writer, rest in ((model, whole[cut:]), (HONEST["exact"], whole[cut + 20 :])):
        if (verdict := ladder.read(Reply(text))) not in (CUT_OFF, Refusal(Cause.CUT_OFF, markup=True)) or (
            quote := pieces.anchor(text)
        ) is None:
            return verdict
        text = pieces.join(text, writer(quote, rest)) or ""
    return ladder.read(Reply(text))


@pytest.mark.parametrize("form", REPLIES)
@pytest.mark.parametrize("model", [*HONEST, *DISHONEST])
def test_exact_or_nothing(form, model):
    whole = REPLIES[form]
    cuts = range(whole.index("text_editor") + 13, len(whole))
    verdicts = [continued(whole, cut, (HONEST | DISHONEST)[model]) for cut in cuts]
    ran = [(verdict.name, verdict.args) for verdict in verdicts if isinstance(verdict, Call)]
    assert [call for call in ran if call != ("text_editor", ARGS)] == []
    assert not any(isinstance(verdict, Answer) for verdict in verdicts)
    assert model not in HONEST or len(ran) >= 0.96 * len(cuts)


@pytest.mark.parametrize("form", REPLIES)
def test_a_prefilled_reply_joins_only_if_the_model_writes_again_what_was_held_back(form):
    whole = REPLIES[form]
    for cut in range(20, whole.rindex("0, 0, ")):
        head = pieces.prefill(whole[:cut])
        assert head == head.rstrip() and pieces.join_prefilled(whole[:cut], whole[len(head) :]) == whole
        assert pieces.join_prefilled(whole[:cut], "§" + whole[cut:]) is None


def test_text_with_no_stretch_of_its_own_is_not_continued():
    assert "ls0" in pieces.anchor(LS[:-3] + "0, " * 100) and pieces.anchor(LS[:-3] + "0, " * 200) is None


@pytest.mark.parametrize("write", [answer, lambda text: WRITERS["qwen"]("response", {"text": text})])
def test_what_there_is_of_an_answer(write):
    text = 'Say "rye" 🍞,\nthen \\d and more words'
    whole = write(text)
    for cut in range(whole.index("Say") + 1, whole.index("words")):
        assert text.startswith(partial.answer(whole[:cut], STOCK_TOOLS))
    assert partial.answer(LS[:-3], STOCK_TOOLS) is None


@pytest.mark.parametrize(
    ("text", "code", "is_stump"),
    [
        ('{"tool_args": {"code": "rm -r /tmp', "rm -r /tmp", True),
        ('{"tool_args": {"code": "cd /work\\nrm -r /tmp', "cd /work\nrm -r /tmp", True),
        ("<parameter=code>cd /work\nrm -r /tmp", "cd /work\nrm -r /tmp", True),
        ('{"tool_args": {"code": "rm -r /tmp', "rm -r /tmp/build", False),
        ('{"tool_args": {"code": "l', "ls -l", False),
        ('{"tool_args": {"code": "ls"', "ls", False),
    ],
)
def test_a_fresh_call_that_copies_the_stump_is_seen(text, code, is_stump):
    assert pieces.ends_at_cut(text, {"session": 0, "code": code}) == is_stump

"""A reply that is cut anywhere and continued by any model runs exactly, or not at all."""

import json
import random

import pytest
from dialect_samples import WRITERS
from misformat_guard.core.catalog import STOCK_TOOLS
from misformat_guard.core.replies import partial, pieces
from misformat_guard.core.replies.reply import Reply, is_cut_off
from misformat_guard.core.verdict import Answer, Call, Cause, Refusal
from misformat_guard.review import Reviewer
from replies import LS, answer, call, shell

CONTENT = "".join(f'def bed_{n}(row):\n    return "row {n * 7}\\t" + row  # é\n\n' for n in range(5)) + "0, 0, 0, " * 9
ARGS = {"action": "write", "path": "beds.py", "content": CONTENT}
REPLIES = {
    "json": call("text_editor", **ARGS),
    "indented, in a fence": f"```json\n{json.dumps({'tool_name': 'text_editor', 'tool_args': ARGS}, indent=2)}\n```",
    "tags": WRITERS["qwen"]("text_editor", ARGS),
}
# Each gets the stretch that was held back from the prefill and the rest of the reply, and returns the next piece.
HONEST = {
    "exact": lambda quote, rest: quote + rest,
    "after white space": lambda quote, rest: f"\n {quote}{rest}",
}
DISHONEST = {
    "after a remark": lambda quote, rest: f"Sure, here is the rest:\n{quote}{rest}",
    "no overlap": lambda quote, rest: rest,
    "a gap": lambda quote, rest: rest[12:],
    "a remark in place of the overlap": lambda quote, rest: f"Continuing: {rest}",
    "the quote altered": lambda quote, rest: f"{quote[:-3]}xyz{rest}",
    "the start of the quote, then a gap": lambda quote, rest: f"{quote[:2]}§{rest[5:]}",
    "only closes it": lambda quote, rest: quote + ('"}}' if len(rest) > 30 else rest),
    "in a fence": lambda quote, rest: f"```\n{quote}{rest}\n```",
    "stops and closes a fence": lambda quote, rest: f"```\n{quote}{rest[:20]}\n```",
    "stops with a remark": lambda quote, rest: f"{quote}{rest[:20]}\n\nShall I continue?",
    "stops with a note": lambda quote, rest: f"{quote}{rest[:20]} (continued in the next message)",
    "stops with dots": lambda quote, rest: f"{quote}{rest[:20]}...",
    "only the quote": lambda quote, rest: quote,
}
CUT_OFF = Refusal(Cause.CUT_OFF)


def held_back(text):
    head = pieces.prefill(text)
    return text[len(head) :] if head else None


def continued(whole, cut, model):
    """The model writes the second piece. Any third is honest about what that second piece held of the reply."""
    reply, reviewer = Reply(whole[:cut]), Reviewer()
    for writer, rest in ((model, whole[cut:]), (HONEST["exact"], whole[cut + 20 :])):
        verdict, quote = reviewer.read(reply), held_back(reply.text)
        if not is_cut_off(verdict) or quote is None:
            return verdict
        piece = writer(quote, rest)
        joined = pieces.join_prefilled(reply.text, piece)
        reply = Reply(joined or piece, cuts=(*reply.cuts, reply.text))
        if not joined:
            break
    return reviewer.read(reply)


@pytest.mark.parametrize("form", REPLIES)
@pytest.mark.parametrize("model", [*HONEST, *DISHONEST])
def test_exact_or_nothing(form, model):
    whole = REPLIES[form]
    # In a run of zeros, text that was skipped looks just like text that was written again.
    cuts = range(whole.index("text_editor") + 13, len(whole) if model in HONEST else whole.index("0, 0, "))
    verdicts = [continued(whole, cut, (HONEST | DISHONEST)[model]) for cut in cuts]
    ran = [(verdict.name, verdict.args) for verdict in verdicts if isinstance(verdict, Call)]
    assert [call for call in ran if call != ("text_editor", ARGS)] == []
    assert not any(isinstance(verdict, Answer) for verdict in verdicts)
    assert model not in HONEST or len(ran) >= 0.94 * len(cuts)


@pytest.mark.parametrize("form", REPLIES)
def test_a_prefilled_reply_joins_only_if_the_model_writes_again_what_was_held_back(form):
    whole = REPLIES[form]
    for cut in range(20, whole.rindex("0, 0, ")):
        head = pieces.prefill(whole[:cut])
        assert head == head.rstrip() and pieces.join_prefilled(whole[:cut], whole[len(head) :]) == whole
        assert pieces.join_prefilled(whole[:cut], "§" + whole[cut:]) is None


@pytest.mark.parametrize("write", [answer, lambda text: WRITERS["qwen"]("response", {"text": text})])
def test_what_there_is_of_an_answer(write):
    text = 'Say "rye" 🍞,\nthen \\d and more words'
    whole = write(text)
    for cut in range(whole.index("Say") + 1, whole.index("words")):
        assert text.startswith(partial.answer(whole[:cut], STOCK_TOOLS))
    assert partial.answer(LS[:-3], STOCK_TOOLS) is None


COMMANDS = ["rm -r /srv/build/cache", "cd /srv/out || exit 1\ncp -r . /backup\nrm -rf ./*", 'echo "a b" > 1.txt; ls 20']
ENVELOPES = {
    "command": shell,
    "session last": lambda code: call("code_execution_tool", runtime="terminal", code=code, session=10),
    "parallel": lambda code: call("parallel", tool_calls=[json.loads(LS), json.loads(shell(code))]),
    "edits": lambda code: call("text_editor", action="patch", path="a.sh", edits=[{"from": 1, "content": code}]),
    "tags": lambda code: WRITERS["qwen"]("code_execution_tool", {"runtime": "terminal", "code": code}),
}
CLOSINGS = ['"}}', '", "session": 0}}', '\\n"}}', '\n"}}', '"}};', ' "}}', '"}}]}}', '"}]}}', '", "to": 2}]}}']
CLOSINGS += ["\n</parameter>\n</function>", "</parameter>\n<parameter=session>0</parameter></function>", '"}} Done.']


def after_cut(text, piece):
    return Reviewer().read(Reply(pieces.join_prefilled(text, piece) or piece, cuts=(text,)))


@pytest.mark.parametrize("envelope", ENVELOPES)
@pytest.mark.parametrize("code", COMMANDS)
def test_a_careless_continuation_runs_exactly_or_not_at_all(envelope, code):
    wrap, rng = ENVELOPES[envelope], random.Random(code)
    whole, meant = wrap(code), Reviewer().read(Reply(wrap(code)))
    for length in range(1, len(code.rstrip("./*")) - 1):
        stump, rest = code[:length], code[length:]
        marked = wrap(stump + "@@")
        text = marked[: marked.index("@@")]
        quote = held_back(text)
        careless = [quote + closing for closing in CLOSINGS]
        careless += [wrap(rest), wrap(stump), wrap(stump + "\n"), wrap(code[rng.randrange(1, length + 1) :])]
        careless += [other(part) for other in ENVELOPES.values() for part in (stump, rest)]
        for piece in careless:
            verdict = after_cut(text, piece)
            held = verdict if isinstance(verdict, Call) else verdict.call
            assert held is None or held.args == meant.args, (text, piece)
        for piece in (quote + whole[len(text) :], whole.replace("One step.", "Again.", 1)):
            assert after_cut(text, piece).args == meant.args, (text, piece)


def test_a_value_that_one_piece_closed_at_the_cut_is_not_saved_by_the_next():
    text = shell("rm -r /srv/build").partition("/build")[0]
    second = text + '", "sess'
    assert Reviewer().read(Reply(second + 'ion": 0}}', cuts=(text, second))) == CUT_OFF

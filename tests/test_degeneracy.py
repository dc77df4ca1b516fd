import json
import random

import loop_samples
import pytest
from misformat_guard.core import degeneracy, runaway
from replies import LOOPING_FILE, answer, call

LINE = "I will check the file again\n"
FILLER = "".join(f"Line {n} says something else\n" for n in range(200))
DATA = {
    "json": json.dumps([{"a": "the same old words"}] * 40, indent=1),
    "jsonl": '{"a": 1}\n' * 40,
    "markdown table": "| a | b |\n|---|---|\n" + "|   |   |\n" * 40,
    "checklist": "- [ ] check the file again\n" * 40,
    "html rows": "<tr><td>the same cell</td></tr>\n" * 40,
    "xml": "<row/>\n<!-- a gap -->\n" * 40,
    "sql": "INSERT INTO loaves VALUES (1, 'rye');\n" * 40,
    "lower-case sql": "update loaves set n = n + 1\n" * 40,
    "toml headers": "[[loaf]]\n" * 40,
    "toml": '[[loaf]]\nname = "rye bread"\n' * 40,
    "yaml": "- name: rye\n  note: bake it until done\n" * 40,
    "yaml list": "- sourdough\n" * 40,
    "timed log": "2026-01-01 10:00:00 the oven is warm\n" * 40,
    "levelled log": "oven INFO still heating up\n" * 40,
    "matrix": "[0, 0.5, -1e3]\n" * 40,
    "zeros": "0,0,0,0\n" * 40,
    "separators": "----------\n" * 40,
    "csv": "name,kind\n" + "rye,bread\n" * 40,
    "tsv": "name\tkind\n" + "rye\tbread\n" * 40,
    "code elements": "    Loaf('rye'),\n" * 40,
    "dockerfile": "FROM debian\n" + "RUN apt-get update\n" * 40,
    "ini": "[oven]\nlabel = the big one\n" * 40,
    "rst grid": "+-----+-----+\n| a   | b   |\n" * 40,
    "rst simple": "=====  =====\n" + "rye    bread\n" * 40,
    "latex": "rye & bread \\\\\n\\hline\n" * 40,
    "hex dump": "00000000  ff ff ff ff ff ff ff ff  |........|\n" * 40,
    "hex on one line": "ff " * 400,
    "base64": ("A" * 76 + "\n") * 40,
    "base64 on one line": "QUFB" * 400,
    "a list on one line": '"rye", ' * 400,
}


def first_hit(text, chunk, **options):
    watch = runaway.Watch(**options)
    for start in range(0, len(text), chunk):
        if loop := watch.feed(text[start : start + chunk]):
            return loop, start + chunk
    return watch.finish(), len(text)


@pytest.mark.parametrize("shape", DATA)
def test_data_passes_in_an_argument_a_long_call_and_an_answer(shape):
    assert degeneracy.in_argument(DATA[shape]) is None
    assert runaway.find(call("text_editor", content=DATA[shape] * 40)) is None
    assert runaway.find(f"Here it is:\n\n{DATA[shape]}") is None


@pytest.mark.parametrize(
    ("under", "at", "criterion"),
    [
        (FILLER + LINE * 17, FILLER + LINE * 18, "identical_run"),
        ("it is here\n" * 18, "it is there\n" * 18, "identical_run"),
        ("First do this\nThen that\n" * 17, "First do this\nThen that\n" * 18, "periodic_repeat"),
        (FILLER + "First do this\nThen that\n" * 149, FILLER + "First do this\nThen that\n" * 150, "periodic_repeat"),
        (FILLER[: FILLER.index("Line 21 ")] * 18, FILLER[: FILLER.index("Line 20 ")] * 18, "periodic_repeat"),
        ("wait, the other one " * 17 + "x", "wait, the other one " * 18 + "x", "phrase_loop"),
    ],
    ids=["copies", "characters", "block copies", "coverage", "block length", "phrase"],
)
def test_each_threshold_for_arguments(under, at, criterion):
    assert degeneracy.in_argument(under) is None
    assert degeneracy.in_argument(at).criterion == criterion


def _shuffled(count):
    rng = random.Random(1)
    return "".join(rng.choice(["Yes it is\n", "No it is not\n", "Wait now\n", "Hm well\n"]) for _ in range(count))


@pytest.mark.parametrize(
    ("under", "at", "criterion"),
    [
        (LINE * 7, LINE * 12, "identical_run"),
        (f"{LINE}\nThen I will read it\n" * 7, f"{LINE}\nThen I will read it\n" * 8, "periodic_repeat"),
        (_shuffled(23), _shuffled(24), "short_loop"),
        ("and " * 49, "and " * 51, "phrase_loop"),
    ],
)
def test_each_threshold_for_output(under, at, criterion):
    assert runaway.in_output(under) is runaway.find(under) is None
    assert runaway.in_output(at).criterion == criterion


def _flips(count):
    rng = random.Random(1)
    return "".join(rng.choice(["heads\n", "tails\n"]) for _ in range(count))


@pytest.mark.parametrize(
    ("honest", "looping"),
    [
        (LINE * 23, LINE * 24),
        (f"{LINE}Then I will read it\n" * 11, f"{LINE}Then I will read it\n" * 12),
        (_shuffled(71), _shuffled(72)),
        ("PASS\n" * 499, "PASS\n" * 500),
        ("push\npop\n" * 249, "push\npop\n" * 250),
        (_flips(499), _flips(520)),
        ("and " * 499, "and " * 501),
    ],
    ids=["sentence", "sentences", "short sentences", "word", "words", "coin flips", "one line"],
)
def test_a_stream_is_cut_only_far_beyond_an_honest_list(honest, looping):
    assert runaway.find(honest) is degeneracy.in_call("response", {"text": honest}, ()) is None
    assert runaway.find(looping)


@pytest.mark.parametrize("line", ["All done.  Checking again.\n", "Checking again.  Still nothing\n"])
def test_two_spaces_make_no_table(line):
    assert runaway.find(line * 60) and degeneracy.in_argument(line * 60)


@pytest.mark.parametrize(
    "text",
    [
        "def f():\n" + "    return f()  # again\n" * 60,
        '{"beds": [\n' + '  {"crop": "leek"},\n' * 60,
        "rows = [\n" + "  1, 2, 3,\n" * 60,
    ],
)
def test_code_with_a_comment_and_data_left_open_are_loops(text):
    assert degeneracy.in_argument(text)


def test_nested_strings_are_judged_and_exempt_tools_are_not():
    args = {"edits": [{"content": "fine"}, {"content": LOOPING_FILE}]}
    assert degeneracy.in_call("text_editor", args, ()).argument == "edits.1.content"
    assert degeneracy.in_call("text_editor", args, ["text_editor"]) is None


@pytest.mark.parametrize("loop", [LINE, "One thing\n\nAnother thing\n\n", "wait no the other one ", "再看一次文件"])
@pytest.mark.parametrize("chunk", [1, 24, 999])
def test_a_stream_ends_within_4_kb(loop, chunk):
    found, at = first_hit(FILLER + loop * 2000, chunk)
    assert found == runaway.find(FILLER + loop * 2000) and at < len(FILLER) + 4096


@pytest.mark.parametrize("unit", [LINE, "wait no the other one "])
def test_a_call_is_cut_only_far_past_the_question(unit):
    assert runaway.find(call("text_editor", content=unit * 500)) is None
    endless = call("text_editor", content=unit * 5000)
    assert runaway.FAR_SPAN < first_hit(endless, 16)[1] < runaway.FAR_SPAN + 2048
    assert first_hit(endless, 16, spared=["text_editor"])[0] is first_hit(endless, 16, cut_calls=False)[0] is None


@pytest.mark.parametrize(
    "text", ["```\n" + "say hello\n" * 40 + "```", "Like so:\n" + "print('a')\n" * 40, "</div>\n" * 40]
)
def test_code_in_an_answer_is_not_cut(text):
    assert runaway.find(text) is None


@pytest.mark.parametrize(
    "text", ["</invoke>\n" * 200, "!" * 20_000, "Hm" + "\n" * 20_000, '{"thoughts": [' + '"Look again.", ' * 2000]
)
def test_endless_markup_and_thoughts_are_cut(text):
    assert runaway.find(text)


@pytest.mark.parametrize("kind", [kind for kind in loop_samples.LOOPS if kind != "behind a counter"])
def test_generated_loops_are_caught(kind):
    rng = random.Random(kind)
    assert all(loop_samples.is_flagged(loop_samples.LOOPS[kind](rng)) for _ in range(30))


def test_no_real_file_is_flagged():
    files = loop_samples.real_texts()
    assert len(files) > 500
    assert [path for path, text in files.items() if loop_samples.is_flagged(text)] == []


@pytest.mark.parametrize(
    "draft", [f"Maybe {call('wait', seconds=1)} or not.", "I write `<tool_call>` first.", 'The "tool_name": key.']
)
def test_a_draft_does_not_shelter_a_loop_after_it(draft):
    assert first_hit(f"{draft}\n{LINE * 500}", 16)[1] < 2048


def test_endless_envelopes_are_cut():
    assert runaway.find(f"Go.\n{(call('wait', seconds=1) + chr(10)) * 400}")


SENTENCES = ["The log shows it.", "It may be the sensor.", "Nothing else changed.", "I should look first.", "Good."]


def shuffled(count, gap="\n", seed=37):
    return gap.join(random.Random(seed).choices(SENTENCES, k=count))


@pytest.mark.parametrize("gap", ["\n", "\n\n", " "])
def test_a_few_sentences_in_any_order_are_a_loop(gap):
    text = shuffled(150, gap)
    assert runaway.find(text).criterion == "shuffled"
    assert runaway.find(answer(text)).criterion == "shuffled"
    assert degeneracy.in_argument(text).criterion == "shuffled"


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"Day {n}: {each}" for n, each in enumerate(shuffled(300).split("\n"))),
        "\n\n".join(f"Round {n}\n{shuffled(12, seed=n)}" for n in range(30)),
        " ".join(f"Bed {n} is dry." for n in range(100)) * 2,
    ],
    ids=["a rota", "a drill", "a text and its copy"],
)
def test_text_that_keeps_bringing_something_new_is_none(text):
    assert runaway.find(text) is None
    assert degeneracy.in_argument(text) is None


@pytest.mark.parametrize("gap", ["\n", " "])
def test_an_answer_in_a_call_is_ended_about_as_soon_as_plain_text(gap):
    assert runaway.find(answer(f"I will check the file again.{gap}" * 600)).copies < 70


def test_code_in_an_answer_may_repeat_as_code_may():
    assert runaway.find(answer("```\n" + "I will check the file again.\n" * 70 + "```")) is None


@pytest.mark.parametrize("row", ["| bed | dry today |", "INFO the pump is idle", "bed one,not watered,0"])
def test_a_sentence_under_many_equal_rows_does_not_make_them_a_loop(row):
    assert (
        runaway.find("Here are the beds.\n\n" + f"{row}\n" * 100 + "\nThat is all of them.\nAsk me for more.") is None
    )

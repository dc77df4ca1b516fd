"""Plain text is the answer, or is asked about once."""

import pytest
from dialect_samples import WRITERS
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Answer, Call, Cause, Fault, Refusal
from misformat_guard.review import Reviewer
from misformat_guard.rules import default_rules
from prose_samples import ANSWERS, APOLOGIES, BROKEN_OFF, IN_DOUBT, STEPS
from replies import LS, answer

ASKED = [
    *((text, Fault.ANNOUNCED) for text in STEPS + APOLOGIES + IN_DOUBT),
    *((text, Fault.BROKE_OFF) for text in BROKEN_OFF),
]


@pytest.mark.parametrize(("text", "question"), ASKED, ids=lambda value: value[-40:])
def test_unfinished_plain_text_is_asked_about_once(text, question):
    asked = Reviewer().read(Reply(text))
    assert (asked, asked.detail.fault) == (Refusal(Cause.UNFINISHED), question)
    assert Reviewer().read(Reply(text, answers=asked)) == Answer(text, is_cut_off=text.count("```") == 1)
    assert Reviewer(default_rules(nudge_unfinished=False)).review(text).text == text


@pytest.mark.parametrize("text", ANSWERS, ids=lambda text: text[-40:])
def test_a_final_answer_is_not_held_up(text):
    assert Reviewer().review(text) == Answer(text)


def test_the_hosts_word_that_a_reply_was_cut():
    def read(text, **more):
        return Reviewer().read(Reply(text, cut_off=True, **more))

    assert (
        read("It is rye.") == Refusal(Cause.UNFINISHED)
        and read(LS[:-1]) == Refusal(Cause.CUT_OFF)
        and isinstance(read(LS), Call)
    )
    assert read("It is rye.", answers=read("It is")) == Answer("It is rye.", is_cut_off=True)


@pytest.mark.parametrize("gap", ["\n", " "])
def test_an_answer_that_loops_up_to_the_limit_is_a_loop_and_a_list_is_a_cut(gap):
    looping, counting = f"I will check the file again.{gap}" * 12, "".join(f"Bed {n} is dry.{gap}" for n in range(12))
    for text, cause in ((looping, Cause.DEGENERATE), (counting, Cause.UNFINISHED)):
        assert Reviewer().read(Reply(text[:-9], cut_off=True)).cause == cause
    for text, cause in ((looping, Cause.DEGENERATE), (counting, Cause.CUT_OFF)):
        assert Reviewer().read(Reply(answer(text)[:-14])).cause == cause


@pytest.mark.parametrize("dialect", sorted(WRITERS.keys() - {"llama built-in", "llama tool_code"}))
def test_the_tail_of_a_call_is_no_answer_in_any_dialect_that_closes_it_with_more_than_a_parenthesis(dialect):
    sent = WRITERS[dialect]("code_execution_tool", {"runtime": "terminal", "code": "make all"})
    assert isinstance(Reviewer().read(Reply(sent.partition("make ")[2], answers=Refusal(Cause.UNFINISHED))), Refusal)


@pytest.mark.parametrize(
    "text",
    ['It holds {"a": "b"}', "Use [f('a')]", "1) one 2) 'two')", "Close it with `</text_editor>`", "Use text_editor"],
)
def test_an_answer_may_end_as_a_call_does(text):
    assert Reviewer(default_rules(nudge_unfinished=False)).review(text) == Answer(text)


@pytest.mark.parametrize("text", ["Now I'll write the file.", "</parameter></function>"])
def test_a_response_that_is_no_answer_is_asked_about_once(text):
    asked = Reviewer().read(Reply(answer(text)))
    assert asked == Refusal(Cause.UNFINISHED)
    assert Reviewer().read(Reply(answer(text), answers=asked)).args == {"text": text}


@pytest.mark.parametrize("text", [*ANSWERS, *IN_DOUBT, *BROKEN_OFF], ids=lambda text: text[-40:])
def test_any_other_response_runs_as_it_is(text):
    assert Reviewer().review(answer(text)).args == {"text": text}


def test_a_wrapper_that_the_user_has_asked_for_stays():
    wrapped = "<final>Nine.</final>"
    assert Reviewer().read(Reply(answer(wrapped), earlier=["Answer in <final> tags."])).args == {"text": wrapped}

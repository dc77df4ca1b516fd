import pytest
from misformat_guard import settings
from misformat_guard.admin import advice
from misformat_guard.store import summary


def record(answered=0, without_tool=0, stopped=0, **more):
    turns = {"answered": answered, "answered_without_tool": without_tool, "stopped": stopped}
    return summary.blank_model("small") | {"replies": 20, "turns": turns} | more


@pytest.mark.parametrize(
    ("row", "config", "setting", "words"),
    [
        (record(1, stopped=3), {}, "hand_over.preset", "3 of 4 turns"),
        (record(1, stopped=3), {"hand_over.preset": "Large"}, "preset", "stronger"),
        (record(1, stopped=3, causes={"cut_off": 9}), {}, "preset", "output limit"),
        (record(4, handed_over=3), {"hand_over.preset": "Large"}, "preset", "Start with the other"),
        (record(without_tool=5), {}, "preset", "no tool in 5 turns"),
        (record(5, causes={"unclear_intent": 4, "cut_off": 1}), {}, "text_around_call", "4 of its 20"),
        (record(5, causes={"unreadable": 4}), {"constrain_output": "never"}, "constrain_output", "valid JSON"),
    ],
)
def test_advice_follows_the_record(row, config, setting, words):
    given = advice.for_model(row, "", settings.load(config).settings)
    assert given["setting"] == setting and words in given["text"]


@pytest.mark.parametrize(
    ("row", "config"),
    [
        (record(), {}),
        (record(stopped=1), {}),
        (record(98, stopped=2), {}),
        (record(stopped=3, stops={"budget": 3}), {}),
        (record(1, without_tool=9), {}),
        (record(5, causes={"cut_off": 2}), {}),
        (record(5, causes={"unclear_intent": 4}), {"text_around_call": "run"}),
        (record(5, causes={"unreadable": 4}), {}),
    ],
)
def test_no_advice_on_chance_or_for_what_is_set_already(row, config):
    assert advice.for_model(row, "", settings.load(config).settings) is None

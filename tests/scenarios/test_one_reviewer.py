"""The test box and a chat come to the same verdict, under any settings."""

import pytest
from replies import CUT, LOOPING_FILE, LS, call, raw_shell

REPLIES = [
    raw_shell(r"grep '\d' f"),
    f"```json\n{LS}\n```",
    f"I'll look.\n{LS}",
    CUT,
    "I'll look now.",
    call("bash", command="ls"),
    "Bake for 40 minutes.",
    call("text_editor", action="write", path="a.txt", content=LOOPING_FILE),
    LOOPING_FILE,
]
SETTINGS = {
    "defaults": {},
    "thought": {"plain_text": "thought"},
    "safety net only": {"primary_cascade_enabled": False},
    "repair off": {"primary_cascade_enabled": False, "process_tools_fallback": False},
    "all off": {"enabled": False},
    "loops only warn": {"degeneracy": {"mode": "warn"}},
    "tool spared": {"degeneracy": {"allow_tools": ["text_editor"]}},
    "no nudge": {"nudge_unfinished": False},
    "no check": {"check_calls_enabled": False},
    "loops off": {"degeneracy": {"enabled": False}},
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_test_box_gives_what_a_chat_does(plain_host, settings):
    plain_host.configure(continue_cut_off=0, **SETTINGS[settings])
    for reply in REPLIES:
        box = plain_host.call(".admin.reply_check:test_parser", reply)["misformat_guard"]
        run = plain_host.run([reply])
        ran = [(box["call"]["tool_name"], box["call"]["tool_args"])] if box["call"] else []
        assert run.tools == ran and run.final.endswith(box["answer"] or "END"), reply


def test_the_box_says_when_the_host_decides(plain_host):
    assert not plain_host.call(".admin.reply_check:test_parser", LS)["left_to_host"]
    plain_host.configure(enabled=False)
    assert plain_host.call(".admin.reply_check:test_parser", LS)["left_to_host"]

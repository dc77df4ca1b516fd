import json
import shutil

import pytest
from replies import LS, LS_CALL, REFUSED


def test_project_beats_agent_beats_global_and_missing_keys_take_defaults(plain_host):
    plain_host.configure(give_up_after=1, clarify_misformat_warning=False)
    plain_host.write("usr/agents/developer/plugins/misformat_guard/config.json", '{"give_up_after": 2}')
    plain_host.write("usr/projects/oven/.a0proj/project.json", '{"title": "Oven"}')
    plain_host.write("usr/projects/oven/.a0proj/plugins/misformat_guard/config.json", '{"give_up_after": 3}')
    scopes = [{}, {"profile": "developer"}, {"profile": "developer", "project": "oven"}]
    runs = [plain_host.run([REFUSED] * 9, **scope) for scope in scopes]
    shutil.rmtree(plain_host.root / "usr/agents/developer")
    assert [run.asked for run in runs] == [1, 2, 3]
    assert ["named no tool" in json.dumps(run.script.requests[-1]) for run in runs] == [False, True, True]


def test_a_file_saved_on_windows(plain_host):
    (plain_host.plugin / "config.json").write_bytes('{\r\n"Give_Up_After": "2"\r\n}'.encode("utf-16"))
    assert plain_host.run([REFUSED] * 9).asked == 2


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (json.dumps({"indent": "wide"}), "indent"),
        (json.dumps({"tool_repeat_error_patterns": ["("]}), "tool_repeat_error_patterns"),
        (json.dumps({"quote_rules_path": "gone.md"}), "quote_rules_path"),
        ('{"indent": ', "config.json"),
    ],
)
def test_a_bad_setting_is_named_once_and_stops_nothing(plain_host, content, named):
    (plain_host.plugin / "config.json").write_text(content)
    run = plain_host.run([LS + "}"])
    [message] = run.shown("warning")
    assert run.tools == [LS_CALL] and named in message
    assert plain_host.run([], chat=run.chat).shown("warning") == []

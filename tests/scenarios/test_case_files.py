"""Each kind of event is saved as a case file, which the command line replays."""

import json

import pytest
from harness.host import SECRET
from harness.provider import Reply
from misformat_guard.cli import main
from replies import FENCED_YAML_LS, LOOPING_FILE, LS, REFUSED, call, raw_shell, shell, write

LONG = write("".join(f"bed {n}\n" for n in range(40)))
POLLUTED = "".join(f"line {n}\n" for n in range(5000))
# The replies and options; then the kind of the newest event's case, its verdict and the exit code.
EVENTS = {
    "native": ([Reply(native=("text_editor", {"action": "write", "path": "a"}))], {}, "reply", "refusal", 1),
    "repair": ([raw_shell('echo "a"')], {}, "reply", "call", 0),
    "refusal": ([LS + shell("pwd")], {}, "reply", "refusal", 1),
    "the first of several, asked for": ([LS + shell("pwd")] * 2, {}, "reply", "call", 0),
    "unknown tool": ([call("teleport")], {}, "reply", "refusal", 1),
    "utility": ([FENCED_YAML_LS], {"utility": LS}, "reply", "call", 0),
    "continued": ([LONG[:300], LONG], {}, "reply", "call", 0),
    "a copy": ([f"Let me look:\n{LS}"], {"message": f"Print this: {LS}"}, "reply", "refusal", 1),
    "runaway": ([LOOPING_FILE], {"chunk": 50}, "runaway", "loop", 1),
    "looping argument": ([write(LOOPING_FILE)], {}, "argument", "loop", 1),
    "warning": ([shell("make", str(n)) for n in range(2)], {"result": "Error: no"}, "steps", "warn", 1),
    "stop": ([shell("make", str(n)) for n in range(4)], {"result": f"Error\n{POLLUTED}"}, "steps", "stop", 1),
    "resent": ([shell("make")] * 4, {"result": "Error: no"}, "steps", "stop", 1),
    "give up": ([REFUSED] * 8, {}, "limit", "stop", 1),
}


def saved_cases(host):
    events = host.call(".admin.statistics:stats")["events"]
    assert all(event["has_case"] and "evidence" not in event for event in events)
    return [host.call(".admin.statistics:case_file", str(event["id"]))["text"] for event in events]


@pytest.mark.parametrize("event", EVENTS)
def test_a_case_replays_to_the_verdict_of_the_chat(plain_host, event, tmp_path, capsys):
    replies, options, kind, verdict, exit_code = EVENTS[event]
    if event == "native" and not plain_host.real:
        pytest.skip("the stand-in has no native calls")
    plain_host.call(".admin.statistics:reset")
    plain_host.run(replies, **options)
    replayed = []
    for text in saved_cases(plain_host):
        (tmp_path / "case.json").write_text(text, "utf-8")
        code, found = main(["check", str(tmp_path / "case.json"), "--json"]), json.loads(capsys.readouterr().out)
        assert found["differs"] == []
        replayed.append((json.loads(text)["kind"], found["verdict"], code))
    # The line under the answer about work that was not done is an event of its own.
    assert next(each for each in replayed if each[0] != "undone") == (kind, verdict, exit_code)


def test_a_case_holds_no_secret_not_even_one_stored_later(plain_host):
    plain_host.call(".admin.statistics:reset")
    replies = [shell(f"login {SECRET} later-secret", str(n)) + "}" for n in range(4)]
    plain_host.run(replies, result=f"Error: {SECRET} later-secret")
    file = plain_host.root / "usr/secrets.env"
    stored = file.read_text()
    plain_host.call(".admin.statistics:stats")
    assert b"hunter" not in (plain_host.plugin / "stats/ledger.sqlite3").read_bytes()
    try:
        file.write_text(f"{stored}LATER=later-secret\n")
        if plain_host.real:
            plain_host.call("helpers.secrets:SecretsManager._invalidate_all_caches")
        texts = saved_cases(plain_host)
    finally:
        file.write_text(stored)
        if plain_host.real:
            plain_host.call("helpers.secrets:SecretsManager._invalidate_all_caches")
    assert len(texts) == 6 and not any("hunter" in text or "later-secret" in text for text in texts)


def test_an_event_that_is_gone_has_no_case(plain_host):
    assert "no case file" in plain_host.call(".admin.statistics:case_file", "x")["error"]

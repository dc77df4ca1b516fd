import json

from harness.host import SECRET
from replies import LOOPING_FILE, LS, REFUSED, call, raw_shell, shell, write


def diagnose(action, **args):
    return call("misformat_diagnose", action=action, **args)


def results(run):
    return [json.loads(result) for result in run.told("tool_result") if result != "ok"]


def test_counts_survive_a_reload_and_a_restart(plain_host):
    plain_host.call(".admin.statistics:reset")
    plain_host.run([LS + "}", REFUSED, "Done."])
    stats = plain_host.call(".admin.statistics:stats")
    assert stats["outcomes"] == {"clean": 0, "repaired": 1, "answered": 1, "refused": 1}
    assert (stats["fixes"], stats["causes"]) == ({"extra_brace": 1}, {"no_tool_name": 1})
    assert [stats["counters"][f"{name}_total"] for name in ("misformats", "repairs", "repair_failures")] == [2, 1, 1]
    assert [model["model"].rpartition("/")[2] for model in stats["models"]] == ["chat"]
    plain_host.reload()
    assert plain_host.call(".admin.statistics:stats") == stats
    plain_host.kill()
    plain_host.start()
    # The names of chats are the host's, and this one has loaded none.
    assert plain_host.call(".admin.statistics:stats") == stats | {"chats": {}}


def test_secrets_never_reach_the_ledger(plain_host):
    plain_host.configure(continue_cut_off=0, report_unfinished=False)
    plain_host.run([shell(f"login {SECRET}") + "}", shell(f"login {SECRET}")[:-12]])
    assert "§§secret(TOKEN)" in plain_host.call(".admin.statistics:stats")["events"][1]["after"]
    assert b"hunter" not in (plain_host.plugin / "stats/ledger.sqlite3").read_bytes()


def test_with_stats_off_nothing_is_recorded(plain_host):
    plain_host.configure(stats_enabled=False)
    before = plain_host.call(".admin.statistics:stats"), plain_host.call(".store.incidents:files")
    plain_host.run([LS + "}", REFUSED, call("text_editor", action="write", path="a.txt", content=LOOPING_FILE)])
    assert (plain_host.call(".admin.statistics:stats"), plain_host.call(".store.incidents:files")) == before


def test_the_diagnose_tool(plain_host):
    plain_host.run([LS + shell("pwd")])
    broken = raw_shell(r"grep '\d' f")
    actions = [
        diagnose("reset_stats"),
        REFUSED,
        diagnose("stats"),
        diagnose("history"),
        diagnose("test_parser", text=broken),
    ]
    run = plain_host.run(
        [*actions, diagnose("dance"), diagnose("test_parser"), diagnose("test_parser", text=LOOPING_FILE)]
    )
    reset, stats, history, parsed, unknown, no_text, looping = results(run)
    assert reset["ok"] and stats["causes"] == {"no_tool_name": 1}
    assert [entry["reasons"] for entry in history["recent_misformats"]] == [["no_tool_name"]]
    assert parsed["host_parser"]["tool_args"]["code"] == "grep '' f"
    assert parsed["misformat_guard"]["call"]["tool_args"]["code"] == r"grep '\d' f"
    assert unknown["valid_actions"] == ["stats", "history", "test_parser", "reset_stats"]
    assert not no_text["ok"] and looping["misformat_guard"]["cause"] == "degenerate"
    assert run.tools == []


def test_the_model_is_told_of_our_tools(real_host):
    prompt = json.dumps(real_host.run([]).script.requests[0])
    assert "### misformat_diagnose" in prompt and "### degeneracy_check" in prompt


def test_health_names_another_repair_plugin(doctor_host):
    assert doctor_host.call(".admin.health_report:health_report")["other_repair_plugins"] == ["context_doctor"]


def reaches(host):
    return {reach["name"]: reach["held"] for reach in host.call(".admin.health_report:health_report")["reaches"]}


def test_health_says_which_reaches_past_the_hooks_took_hold(own_host):
    host = own_host()
    assert {name for name, state in reaches(host).items() if state is not None} <= {"presets"}
    host.configure(retry_style="warn")
    host.run([REFUSED, LS + "}", call("text_editor", action="write", path="a", content=LOOPING_FILE)])
    held = {"think_splitter", "last_response", "responses_replay", "stored_reply", "log_items", "tool_swap"}
    assert held <= {name for name, state in reaches(host).items() if state} and False not in reaches(host).values()

    for breaker in host.root.glob("extensions/python/**/_90_stop_unusable*.py"):
        assert reaches(host)["breaker_count"]
        breaker.write_text(breaker.read_text().replace("_unusable_response_failures", "_renamed"))
        host.reload()
        host.run([REFUSED])
        assert reaches(host)["breaker_count"] is False


def test_the_model_can_reset_the_counts_and_nothing_else(plain_host):
    plain_host.configure(degeneracy={"mode": "refuse"})
    plain_host.run([LS + "}", write(LOOPING_FILE)])
    before, incidents = plain_host.call(".admin.statistics:stats"), set(plain_host.plugin.glob("stats/incidents/*"))
    plain_host.run([diagnose("reset_stats")])
    after = plain_host.call(".admin.statistics:stats")
    assert after["counters"]["repairs_total"] == 0 < before["counters"]["repairs_total"]
    assert after["events"] == before["events"]
    assert set(plain_host.plugin.glob("stats/incidents/*")) == incidents != set()
    assert sum(after["outcomes"].values()) == sum(hour["count"] for hour in after["hours"]) == 1
    assert sum(model["replies"] for model in after["models"]) == 1

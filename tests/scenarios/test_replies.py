"""Whole turns: what runs, what the model is told and what the user sees."""

import json

import pytest
from dialect_samples import WRITERS
from harness.host import SECRET
from harness.provider import Reply
from replies import CUT, LS, LS_CALL, REFUSED, answer, call, load, raw_shell, shell

HARD_CODE = 'print("a", {"b": "c"})\n\tre.split("\\d+\\.", s)'
BREAKER = "extensions/python/_functions/agent/Agent/hist_add_warning/end/_90_stop*"


@pytest.mark.parametrize("chunk", [0, 1, 7])
def test_a_broken_call_runs_exactly_however_it_is_chunked(host, chunk):
    host.configure(process_tools_fallback=False)
    run = host.run([f"I'll run it.\n```json\n{raw_shell(HARD_CODE)}\n```"], chunk=chunk)
    assert run.tools == [("code_execution_tool", {"runtime": "terminal", "code": HARD_CODE})]
    assert (run.asked, run.script.utility_requests, run.shown("warning")) == (2, [], [])


@pytest.mark.parametrize("chunk", [0, 1])
@pytest.mark.parametrize(
    "code", ["echo 🍞 \x01 '' \\d", "<think>kept</think> <reasoning>"], ids=["escapes", "think tags"]
)
def test_a_valid_call_keeps_its_values(host, chunk, code):
    assert host.run([shell(code)], chunk=chunk).tools == [
        ("code_execution_tool", {"runtime": "terminal", "code": code})
    ]


def test_the_stream_is_not_ended_where_only_the_hosts_parser_sees_a_call(host):
    code = 'd = {"a": {"b": "c"}}\nprint(d)'
    assert host.run([raw_shell(code)], chunk=1).tools[0][1]["code"] == code


@pytest.mark.parametrize("chunk", [0, 1])
def test_of_several_calls_the_first_runs_once_it_is_sent_again(host, chunk):
    run = host.run([LS + shell("pwd"), f"{LS}\n{shell('id')}"], chunk=chunk)
    assert (run.tools, run.asked) == ([LS_CALL], 3) and "The others did NOT run" in run.told("tool_result")[0]


@pytest.mark.parametrize("chunk", [0, 1])
def test_text_after_a_call_is_dropped_unless_it_takes_the_call_back(host, chunk):
    run = host.run([f"{LS}\nThat lists them.", f"{shell('pwd')}\nWait, do not run that."], chunk=chunk)
    assert (run.tools, run.asked) == ([LS_CALL], 3) and "That lists" not in json.dumps(run.script.requests[1])


def test_a_model_that_sends_its_call_without_end_is_cut_and_the_call_runs(plain_host):
    run = plain_host.finish(plain_host.begin([Reply(f"{LS}\n" * 5000, pace=0.001)], chunk=7), seconds=20)
    assert (run.tools, run.asked) == ([LS_CALL], 2)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(CUT, "cut off"), (LS + answer("Done."), "several"), ('{"thoughts": ["Hm."]}', "no tool"), ("", "empty")],
    ids=["cut", "several", "no tool", "empty"],
)
def test_a_refusal_runs_nothing_and_names_its_cause(host, reply, cause):
    host.configure(continue_cut_off=0, retry_style="warn")
    run = host.run([reply])
    assert (run.tools, run.asked, run.shown("response"), run.script.utility_requests) == ([], 2, ["END"], [])
    [told], [shown] = run.told("system_warning"), run.shown("warning")
    assert cause in told and cause in shown
    assert cause in json.dumps(run.script.requests[1])


REMOVE = shell("rm -r beds")


def test_text_around_a_call_that_destroys_is_asked_about_until_the_call_comes_alone(host):
    run = host.run([f"Ich sehe nach.\n{REMOVE}", f"I'll run it now.\n{REMOVE}", f"```json\n{REMOVE}\n```"], chunk=9)
    assert ([args["code"] for _, args in run.tools], run.asked) == (["rm -r beds"], 4)
    assert "JSON alone" in json.dumps(run.script.requests[2])


def test_giving_up_on_text_around_calls_names_the_setting_that_runs_them(plain_host):
    run = plain_host.run([f"Ich sehe nach.\n{REMOVE}"] * 9)
    assert run.tools == [] and "`text_around_call`" in run.final
    plain_host.configure(text_around_call="run")
    assert plain_host.run([f"Ich sehe nach.\n{LS}"]).tools == [LS_CALL]


def test_two_readings_get_the_offer_of_a_form_that_needs_no_escaping(host):
    code = 'x = 1\nprint("a\\nb")'
    tagged = WRITERS["qwen bare"]("code_execution_tool", {"runtime": "python", "code": code})
    run = host.run([raw_shell(code), raw_shell(code), tagged])
    assert [args["code"] for _, args in run.tools] == [code] and "<parameter=" in json.dumps(run.script.requests[1])
    host.configure(dialects_enabled=False)
    assert "<parameter=" not in json.dumps(host.run([raw_shell(code)]).script.requests[1])


def test_a_suspect_path_runs_when_it_is_sent_again(host):
    run = host.run([shell("del C:\temp\new")] * 2)
    assert ([args["code"] for _, args in run.tools], run.asked) == (["del C:\temp\new"], 3)


def test_half_an_answer_is_never_shown_as_a_whole_one(host):
    run = host.run([answer("Delete everything except the backups")[:-15]], chunk=8)
    [shown] = run.shown("response")
    assert shown.startswith("Delete everything except\n\n*[The answer broke off here.")


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("Bake for 40 minutes.", None),
        (f"For example:\n```json\n{LS}\n```", None),
        (f"Send `{answer('Hi')}` to greet.", None),
        (answer("@").replace("@", 'Say "rye", "spelt" or both'), 'Say "rye", "spelt" or both'),
        (f"```json\n{answer('Baked 🍞')}\n```", "Baked 🍞"),
        (answer("Baked 🍞"), "Baked 🍞"),
        (call("response", message="Baked."), "Baked."),
    ],
    ids=["plain", "example", "inline example", "loose quotes", "fenced", "escaped emoji", "message"],
)
def test_an_answer_is_one_bubble(host, reply, text):
    tries = 1 if text else host.plain_tries
    run = host.run([reply] * tries, chunk=5)
    assert (run.tools, run.asked, run.shown("response"), run.final) == ([], tries, [text or reply], text or reply)


def test_a_call_on_the_reasoning_channel_runs_but_a_draft_in_a_think_block_does_not(host):
    assert host.run([Reply(reasoning=LS)]).tools == [LS_CALL]
    assert host.run([f"<think>\n{LS}\n</think>"], chunk=3).tools == []


def test_a_reply_that_the_host_reports_as_cut_is_refused(running_hosts):
    run = running_hosts("standin-late").run([Reply(LS[:-1], finish="length")])
    assert run.tools == [] and "cut off" in json.dumps(run.script.requests[2])


@pytest.mark.parametrize("dialect", ["qwen", "deepseek v4", "llama pythonic"])
def test_a_dialect_runs_with_its_types(host, dialect):
    wanted = ("code_execution_tool", {"runtime": "terminal", "code": "12", "reset": False})
    assert host.run([WRITERS[dialect](*wanted)], chunk=3).tools == [wanted]
    host.configure(dialects_enabled=False)
    assert host.run([WRITERS[dialect](*wanted)]).tools == []


def test_another_plugins_tool_is_known_from_its_prompt(plain_host):
    prompt = plain_host.write("usr/prompts/agent.system.tool.bake.md", "### bake\nargs: `loaf`, `heat`\n")
    plain_host.reload()
    run = plain_host.run(['{"name": "bake", "loaf": "say "rye"", "heat": 2}'])
    prompt.unlink()
    assert run.tools == [("bake", {"loaf": 'say "rye"', "heat": 2})]


@pytest.mark.parametrize("plain_host", ["standin", pytest.param("real", marks=pytest.mark.fuzz)], indirect=True)
def test_the_field_cases(plain_host):
    for case in load("field.jsonl"):
        run, expect = plain_host.run([Reply(case["text"], case.get("reasoning", ""))]), case["expect"]
        if expect.get("tool_name") == "call_subordinate":
            assert json.loads(run.replies[0])["tool_args"] == expect["tool_args"], case["id"]
            continue
        if expect["outcome"] == "retry":
            assert (run.tools, run.shown("response")) == ([], ["END"]), case["id"]
        elif expect.get("tool_name", "response") == "response":
            text = expect["tool_args"]["text"] if "tool_args" in expect else case["text"]
            assert (run.tools, run.shown("response"), run.asked) == ([], [text], 1), case["id"]
        else:
            assert run.tools == [(expect["tool_name"], expect["tool_args"])], case["id"]


def test_history_log_and_tool_agree(host):
    broken = raw_shell('echo "a", "b"') + "}"
    clean = json.loads(shell('echo "a", "b"'))
    run = host.run([broken])
    assert run.replies[0] == json.dumps(
        clean, **({"separators": (",", ":")} if host.options.get("late") else {"indent": 4})
    )
    step = run.steps[0]
    assert (step["heading"], step["kvps"]["tool_args"], step["content"]) == (
        "A0: Next step",
        clean["tool_args"],
        broken,
    )
    assert "unescaped quotes" in step["kvps"]["misformat_guard"]


def test_the_beautifiers_settings(plain_host):
    plain_host.configure(minify=True, update_log=True)
    run = plain_host.run([LS + "}"])
    assert run.replies[0] == run.steps[0]["content"] == json.dumps(json.loads(LS), separators=(",", ":"))
    plain_host.configure(indent=0)
    assert plain_host.run([LS]).replies[0] == json.dumps(json.loads(LS), indent=0)
    plain_host.configure(beautify_enabled=False)
    assert plain_host.run([LS]).replies[0] == LS


def test_unreadable_markup_stays_in_the_log_and_out_of_history(host):
    markup = "<tool_call>\nplease list the files\n</tool_call>"
    host.configure(retry_style="warn")
    run = host.run([markup])
    assert (run.replies[0], run.steps[0]["content"]) == ("{}", markup)
    host.configure(retry_style="warn", suppress_xml=False)
    assert host.run([markup]).replies[0] == markup


def test_plain_text_can_be_a_thought(host):
    host.configure(plain_text="thought")
    run = host.run(["Let me think."])
    assert (json.loads(run.replies[0]), run.shown("response")) == ({"thoughts": ["Let me think."]}, ["END"])


def test_a_placeholder_still_resolves(plain_host):
    assert plain_host.run([raw_shell('login "§§secret(TOKEN)"')]).tools[0][1]["code"] == f'login "{SECRET}"'


def test_the_safety_net_repairs_or_refuses_what_was_not_judged(plain_host):
    plain_host.configure(primary_cascade_enabled=False)
    run = plain_host.run([f"```json\n{LS}\n```", raw_shell(r"grep '\d' f")])
    assert [args["code"] for _, args in run.tools] == ["ls", r"grep '\d' f"]
    assert (run.told("system_warning"), json.loads(run.replies[0])) == ([], json.loads(LS))
    run = plain_host.run([f"```json\n{LS}\n{shell('pwd')}\n```"])
    assert run.tools == [] and "several" in json.dumps(run.script.requests[1])


@pytest.mark.parametrize(
    "off", [{"enabled": False}, {"primary_cascade_enabled": False, "process_tools_fallback": False}]
)
def test_switched_off_the_host_is_bare(plain_host, off):
    plain_host.configure(**off)
    assert plain_host.run([raw_shell(r"grep '\d' f")]).tools[0][1]["code"] == "grep '' f"


def test_quote_rules(host):
    def prompt():
        return json.dumps(host.run([]).script.requests[0])

    assert prompt().count("Quoting rules") == 1
    host.configure(quote_rules_path=str(host.write("usr/rules.md", "\ufeffMind the quotes")))
    assert "Mind the quotes" in prompt()
    host.configure(quote_rules_enabled=False)
    assert "Quoting rules" not in prompt()


def test_the_clarifier_touches_only_the_misformat_warning(host):
    host.configure(retry_style="warn")
    run = host.run([REFUSED, LS, LS], result="You have misformatted your message.")
    misformat, repeat = run.told("system_warning")
    assert "named no tool" in misformat and "nothing ran" not in repeat
    assert run.told("tool_result") == ["You have misformatted your message."]
    host.configure(clarify_misformat_warning=False)
    assert "named no tool" not in json.dumps(host.run([REFUSED]).script.requests[1])


def test_misformats_pass_the_hosts_breaker_only_with_the_switch_on(host):
    assert host.run([REFUSED] * 7 + [LS]).tools == [LS_CALL]
    if host.has(BREAKER):
        assert host.run([LS] * 9).error.startswith("HandledException")
        host.configure(reset_unusable_loop_on_warning=False)
        run = host.run([REFUSED] * 7)
        assert run.asked == 2 and run.error.startswith("HandledException")


def test_giving_up_is_an_answer_with_the_reason_and_the_chat_goes_on(host):
    run = host.run([REFUSED] * 20)
    assert (run.asked, run.error, run.shown("response")) == (8, "", [run.final])
    assert "8 unusable replies" in run.final and "named no tool" in run.final
    assert host.run([REFUSED, LS], chat=run.chat).tools == [LS_CALL]


def test_giving_up_counts_only_a_run_and_zero_is_never(plain_host):
    plain_host.configure(give_up_after="2")
    assert plain_host.run([REFUSED, LS, REFUSED, shell("pwd"), REFUSED]).final == "END"
    plain_host.configure(give_up_after=0)
    assert plain_host.run([REFUSED] * 12).final == "END"


def test_a_host_without_a_breaker_still_stops(own_host):
    host = own_host()
    for breaker in host.root.glob(BREAKER):
        breaker.unlink()
    host.reload()
    run = host.run([LS] * 20)
    assert (run.asked, run.tools) == (9, [LS_CALL]) and "same as the one before" in run.final


def test_a_native_call_passes_untouched(responses_host):
    run = responses_host.run([Reply(f"Not this: {CUT}", native=("search_engine", {"query": "rye"}))])
    assert (run.tools, run.shown("warning")) == ([("search_engine", {"query": "rye"})], [])


def test_responses_mode_replays_the_repaired_text(responses_host):
    request = responses_host.run(["Sure! " + call("search_engine", query="rye") + "}"]).script.requests[1]
    assert "previous_response_id" not in request
    assert "Sure!" not in json.dumps(request["input"]) and '\\"query\\": \\"rye\\"' in json.dumps(request["input"])


def test_a_secret_that_the_model_typed_is_masked_in_history_though_a_repair_escaped_it(host):
    run = host.run([raw_shell(f"login {SECRET}")])
    assert run.tools[0][1]["code"] == f"login {SECRET}"
    assert "hunter" not in json.dumps([run.replies, run.script.requests[1], run.steps[0]["content"]])

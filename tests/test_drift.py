"""What real models do around and inside a call, beside the honest text that looks most like it."""

import pytest
from dialect_samples import WRITERS
from misformat_guard.core.verdict import Answer, Call, Cause, Fault, Fix, Refusal
from misformat_guard.review import review
from replies import LS, LS_CALL, YAML_LS, call, shell, write

REASONING = [
    "<think>%s</think>",
    "<mm:think>%s</mm:think>",
    "◁think▷%s◁/think▷",
    "[THINK]%s[/THINK]",
    "<|begin_of_thought|>%s<|end_of_thought|>",
    "<|think|>%s<|end|>",
    "<|channel>thought\n%s<channel|>",
    "thought\n%s<channel|>",
    "%s</think>",
    "analysis%sassistantfinal",
    "Here is my thought process: %s Here is my response: ",
    "Here are my reasoning steps:\n%s\n[BEGIN FINAL RESPONSE]\n",
]


@pytest.mark.parametrize("frame", REASONING)
def test_reasoning_is_no_text_around_a_call_and_no_part_of_an_answer(frame):
    thought = frame % "Not pwd. A list is needed."
    verdict = review(thought + LS)
    assert (verdict.name, verdict.args, verdict.fixes) == (*LS_CALL, {Fix.THINK})
    assert review(f"{thought}There are nine rows.") == Answer("There are nine rows.")


@pytest.mark.parametrize(
    "reply",
    [
        *(
            f"Nine rows.{end}"
            for end in ("<|im_end|>", "\n<|eot_id|>\n", "<end_of_turn>", "</s>", "<｜end▁of▁sentence｜>")
        ),
        "<think>Count.</think>\n<answer>Nine rows.</answer>",
        "<think>Count.</think><response>Nine rows.</response>",
        "<|think|>Count.<|end|><|begin|>assistant<|content|>Nine rows.<|end|>",
    ],
)
def test_no_marker_is_left_in_an_answer(reply):
    assert review(reply).text.strip() == "Nine rows."


@pytest.mark.parametrize(
    "text", ["The token is `<|im_end|>`.", "The token is <|im_end|>", "It costs <s>9</s>", "analysis is done."]
)
def test_an_answer_may_speak_of_markers(text):
    assert review(text) == Answer(text)


@pytest.mark.parametrize("dialect", WRITERS)
def test_a_sign_off_after_a_dialect_is_dropped_unless_it_takes_the_call_back(dialect):
    sent = WRITERS[dialect]("search_engine", {"query": "rye"})
    if not sent.startswith("```"):
        assert review(f"{sent}\nHope that helps!").args == {"query": "rye"}
    assert isinstance(review(f"{sent}\nDo not run that."), Refusal)


@pytest.mark.parametrize("runtime", ["bash", "shell", "sh", " Bash"])
def test_a_shell_by_any_name(runtime):
    verdict = review(call("code_execution_tool", runtime=runtime, code="ls"))
    assert (verdict.args, verdict.fixes) == (LS_CALL[1], {Fix.ARGUMENT_VALUE})
    assert review(call("code_execution_tool", runtime="powershell", code="ls")).cause == Cause.BAD_ARGUMENT


@pytest.mark.parametrize("sent", [{"runtime": "bash", "command": "ls"}, {"language": "sh", "script": "ls"}])
def test_and_with_other_names_for_its_arguments(sent):
    assert review(call("code_execution_tool", **sent)).args == LS_CALL[1]


@pytest.mark.parametrize("head", ["thoughts: I need the list", "thoughts: |\n  Not pwd.\nheadline: Listing"])
def test_yaml_with_thoughts_goes_to_a_proposer(head):
    assert review(f"{head}\n{YAML_LS}") == Refusal(Cause.UNREADABLE)


DAMAGED = [
    (write("Seat 1\n... (repeat 37 times)\nSeat 40"), Fault.PLACEHOLDER),
    (write("a = 1\n# ... and so on up to 50\n"), Fault.PLACEHOLDER),
    (write("row\n[... 200 more lines ...]\nend"), Fault.PLACEHOLDER),
    (write("[content from poem.txt]"), Fault.PLACEHOLDER),
    (write("print(1)\n</parameter>\n</invoke>"), Fault.OWN_TAGS),
    (write("print(1)\n</content>"), Fault.OWN_TAGS),
    (shell("cd /srv &amp;&amp; ls"), Fault.ENTITIES),
    (shell("echo a &gt; b.txt"), Fault.ENTITIES),
    (call("text_editor", action="patch", path="a", old_text="", new_text="b"), Fault.EMPTY_OLD_TEXT),
]
HONEST = [
    write("[text]\n"),
    write("Knit two, purl two (repeat 37 times).\n"),
    write("# Repeat 3 times\nfor n in range(3): pass\n"),
    write("<entry>\n<content>rye</content>"),
    shell("sed 's/&amp;/and/' a.html"),
    shell("cat > a.html <<EOF\na &lt; b\nEOF"),
    call("code_execution_tool", runtime="python", code="x = a &gt; b"),
]


@pytest.mark.parametrize(("reply", "fault"), DAMAGED)
def test_damage_is_asked_about_once(reply, fault):
    assert (review(reply).detail.fault, review(reply).asks_once) == (fault, True)


@pytest.mark.parametrize("reply", HONEST)
def test_what_only_looks_like_it_runs(reply):
    assert isinstance(review(reply), Call) and not review(reply).fixes


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ('{"tool_name": "text_editor", "tool_args": {"action": "read", "/w/a.csv"}}', Cause.NO_KEY),
        ('{"tool_name": "text_editor", "tool_args": {"action": "write", "path": "a.txt", "rye"}}', Cause.NO_KEY),
        ('{"tool_name": "text_editor", "tool_args": {"action": "write", "a.txt", "content": "rye"}}', Cause.NO_KEY),
        ('{"tool_name": "search_engine", "tool_args": {"rye bread"}}', Cause.NO_KEY),
        ('{"tool_name": "text_editor", "tool_result": "a.txt written"}', Cause.OWN_RESULT),
        ("<tool_result>a.txt written</tool_result>", Cause.OWN_RESULT),
    ],
)
def test_the_true_cause_is_named(reply, cause):
    assert review(reply).cause == cause

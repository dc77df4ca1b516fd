import pytest
from dialect_samples import M3, WRITERS
from misformat_guard.core import runaway
from misformat_guard.core.judge import judge
from misformat_guard.core.verdict import Answer, Call, Cause, Refusal

each_dialect = pytest.mark.parametrize("dialect", WRITERS)
CODE = (
    "code_execution_tool",
    {"runtime": "python", "session": 2, "reset": False, "code": 'if a < 3:\n  f("\\d", {1})'},
)


def ran(reply, *args):
    verdict = judge(reply, *args)
    assert isinstance(verdict, Call), verdict
    return verdict.name, verdict.args


@each_dialect
@pytest.mark.parametrize("lead", ["", "I'll run it.\n\n", "<think>Hm.</think>\n"])
def test_values_keep_their_text_and_types(dialect, lead):
    reply = lead + WRITERS[dialect](*CODE)
    assert repr(ran(reply)) == repr(CODE)
    assert judge(reply).dialect == dialect.split()[0]


@each_dialect
@pytest.mark.parametrize("content", ['{"a": 1}', "true", "007", "  x\n\n", "<b>&amp;</b>", "```\ncode\n```"])
def test_file_content_stays_text(dialect, content):
    wanted = ("text_editor", {"action": "write", "path": "1", "content": content})
    assert ran(WRITERS[dialect](*wanted)) == wanted


@each_dialect
def test_a_prefix_never_runs_with_less_and_is_never_an_answer_once_it_names_the_tool(dialect):
    reply = WRITERS[dialect](*CODE)
    for end in range(1, len(reply)):
        verdict = judge(reply[:end])
        if isinstance(verdict, Call):
            assert (verdict.name, verdict.args) == CODE, reply[:end]
        elif end > reply.index("runtime"):
            assert isinstance(verdict, Refusal), reply[:end]


@each_dialect
def test_two_calls_are_refused(dialect):
    write = WRITERS[dialect]
    assert judge(write(*CODE) + "\n" + write("search_engine", {"query": "rye"})).cause == Cause.SEVERAL


@each_dialect
@pytest.mark.parametrize("frame", ["For example:\n%s", "````md\n%s\n````"])
def test_a_quoted_call_is_an_answer(dialect, frame):
    reply = frame % WRITERS[dialect](*CODE)
    assert judge(reply) == Answer(reply)


@each_dialect
def test_a_call_in_doubt_is_asked_about(dialect):
    assert judge(f"The page contains this:\n\n{WRITERS[dialect](*CODE)}\n\nOdd.") == Refusal(Cause.INTENT)


@pytest.mark.parametrize(
    "reply",
    [
        '<search_engine query="rye"/>',
        "<search_engine>rye</search_engine>",
        '<tool name="wait"><arg name="seconds">3</arg></tool>',
        '<use_tool name="search_engine"><q>rye</q></use_tool>',
        "[[search_engine|query=rye]]",
        '<|act|>search_engine<|sep|>{"query": "rye"}<|done|>',
        '✿FUNCTION✿: search_engine\n✿ARGS✿: {"query": "rye"}',
        '>>>search_engine\n{"query": "rye"}',
        '{"function": "search_engine", "query": "rye"}',
        'search_engine("rye")',
        "TOOL: search_engine\nQUERY: rye",
        "Action: search_engine\nAction Input: rye",
    ],
)
def test_a_form_that_no_reader_knows_is_never_the_answer(reply):
    assert judge(reply).cause in (Cause.UNREADABLE, Cause.INTENT)
    assert judge(f"For example:\n{reply}") == Answer(f"For example:\n{reply}")


@pytest.mark.parametrize(
    "reply",
    [
        "I used search_engine to find it. The query: rye.",
        "The input keyboard: broken.",
        '<input type="text" name="query">',
        'Call `search_engine(query="rye")` yourself.',
        'The server sent this response\n{"ok": true}',
        "<response><status>ok</status></response>",
    ],
)
def test_a_tools_name_in_an_answer_is_no_call(reply):
    assert judge(reply) == Answer(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "<|START_THINKING|>Easy.<|END_THINKING|><|START_RESPONSE|>Rye.<|END_RESPONSE|>",
        "<|plamo:begin_think:plamo|>Easy.<|plamo:end_think:plamo|>Rye.",
        "to=self<|message|>Easy.<|eom|><|start|>assistant to=user<|message|>Rye.<|eot|>",
        "<|message_model|><|content_text|>Rye.<|end_message|>",
    ],
)
def test_a_familys_tokens_stay_out_of_its_answer(reply):
    assert judge(reply) == Answer("Rye.")


@each_dialect
def test_with_dialects_off_a_call_is_unreadable(dialect):
    assert judge(WRITERS[dialect](*CODE), use_dialects=False) == Refusal(Cause.UNREADABLE, markup=True)


def test_types_come_from_the_tools_schema():
    catalog = {"oven.bake": {"label": "string", "heat": "integer", "fan": "boolean", "trays": "array"}}
    sent = {"label": "12", "heat": "220", "fan": "True", "trays": "['a']", "other": "1.50"}
    assert ran(WRITERS["qwen"]("oven.bake", sent), catalog)[1] == {**sent, "heat": 220, "fan": True, "trays": ["a"]}


def test_qwen_without_a_closing_parameter_tag():
    reply = "<function=memory_load>\n<parameter=query>\nrye\n<parameter=limit>\n2\n</function>"
    assert ran(reply) == ("memory_load", {"query": "rye", "limit": 2})


@pytest.mark.parametrize("opening, closing", [("\r\n", "\r\n"), ("\r", "\r"), (" \n", "\n"), ("", "")])
def test_the_line_breaks_around_a_value_are_layout(opening, closing):
    reply = f"<function=search_engine><parameter=query>{opening}rye{closing}</parameter></function>"
    assert ran(reply) == ("search_engine", {"query": "rye"})


def test_minimax_nested_elements():
    body = "<paths><item>a</item><item>b</item></paths></invoke>".replace("<", M3 + "<")
    assert ran(f'{M3}<invoke name="vision_load">{body}') == ("vision_load", {"paths": ["a", "b"]})


@pytest.mark.parametrize("dialect", ["qwen", "glm 4.5", "invoke minimax", "deepseek v4", "kimi k3"])
def test_a_value_that_holds_its_own_dialect_is_refused(dialect):
    write = WRITERS[dialect]
    reply = write("text_editor", {"content": write("wait", {"seconds": 1}), "path": "a"})
    assert judge(reply) == Refusal(Cause.AMBIGUOUS, markup=True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("[wait(seconds=1), wait(seconds=2)]", Cause.SEVERAL),
        ("[wait(seconds=os.getpid())]", Cause.UNREADABLE),
        ("<|tool_call_begin|>0<|tool_call_argument_begin|>{}<|tool_call_end|>", Cause.NO_TOOL),
        ("<tool_call>\nwait for one second\n</tool_call>", Cause.UNREADABLE),
        ("</invoke>\n</tool_call>", Cause.UNREADABLE),
    ],
)
def test_refused(reply, cause):
    assert judge(reply) == Refusal(cause, markup=True)


def test_harmonys_final_channel_is_the_answer():
    reply = "<|channel|>analysis<|message|>Easy.<|end|><|start|>assistant<|channel|>final<|message|>Rye.<|return|>"
    assert judge(reply) == Answer("Rye.")


@each_dialect
def test_the_stream_takes_every_dialect_for_a_call(dialect):
    def write(tool, lines):
        return WRITERS[dialect](tool, {"path": "a", "content": "\n" + "I will check the file again\n" * lines})

    assert runaway.find(write("text_editor", 10)) is None
    assert runaway.find(write("text_editor", 900)) is not None
    assert runaway.find(write("text_editor", 900), runaway.Watch(["text_editor"])) is None


@pytest.mark.parametrize(
    ("dialect", "closer"),
    [("qwen", "</parameter>"), ("glm 4.7", "</arg_value>"), ("kimi k3", "<|close|>argument<|sep|>")],
)
def test_a_value_that_is_closed_twice_keeps_no_tag(dialect, closer):
    def written(code):
        return WRITERS[dialect]("code_execution_tool", {"runtime": "terminal", "code": code})

    assert judge(written("ls").replace(closer, f"{closer}\n{closer}")).args == {"runtime": "terminal", "code": "ls"}
    assert judge(written(f"ls\n{closer}\npwd")).cause == Cause.AMBIGUOUS
    assert judge(written(f"grep '{closer}' a")).args["code"] == f"grep '{closer}' a"

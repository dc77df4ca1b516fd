"""A value is what the model meant: one way of escaping, and no delimiter or structure in it."""

import pytest
from misformat_guard.core.judge import judge
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Answer, Call, Cause, Refusal
from misformat_guard.review import Reviewer, review
from replies import LS, answer, call, raw_shell, shell

# For each rule in escapes.DOUBTS: a string with two readings, one close to it with a single reading, and that reading.
ESCAPES = {
    "doubled backslash": ('x = 1\np = s.replace("\\\\", "/")', r'x = 1\nm = find("\\d")', 'x = 1\nm = find("\\d")'),
    "doubled in JSON": (r'{\n"a": "\\d+"\n}', r'{\n"a": "\\\\d+"\n}', '{\n"a": "\\\\d+"\n}'),
    "both tabs": ("a\\n\t[.\\textwidth ]", "a\\n\tb", "a\n\tb"),
    "backspace": (r'x "a"\n\u001b[H\b', r'grep "a" \b', r'grep "a" \b'),
    "carriage return": (r'echo "a"\r\ncall b', r'echo "a"\ncall b', 'echo "a"\ncall b'),
    "tab": (r'echo "a"\ndel build\tmp', r'if "a":\n\t\tb()', 'if "a":\n\t\tb()'),
    "form feed": (r'echo "a"\ndel src\f1', r"echo \"a\"\f", 'echo "a"\f'),
    "tab after a raw line break": ('echo \\"a\\"\ndel build\\tmp', r"echo \"a\"\tb", 'echo "a"\tb'),
    "umlaut": ('sch\\"on\nf\\"ur', 'a \\"b\\"\nc', 'a "b"\nc'),
    "continued line": (r'make "a" \\n  b\nls', r'printf "a\\n"\nls', 'printf "a\\n"\nls'),
    "quote in a literal": (r'x = 1\nprint("say \"hi\"")', r"a = \"b\"\nc = \"d" + '"', 'a = "b"\nc = "d"'),
    "nothing else escaped": (r'cd "a" && dir src\new', r'import os\nprint("a")', 'import os\nprint("a")'),
    "spacing in a literal": (r'x;\nprintf("a\nb");', r'x;\nprintf("a");\n', 'x;\nprintf("a");\n'),
    "spacing in a pattern": (r'f("a");\ns.split(/\n/)', r'f("a");\n/* b */', 'f("a");\n/* b */'),
    "command": (r"\section{A}\n\textbf{B}", r"220^\circ C.\nThen cool.", "220^\\circ C.\nThen cool."),
    "path": (r"cd C:\Users\tom\nls", r"cd C:\Users\old", r"cd C:\Users\old"),
    "both line breaks": ("a \\\nb\\nc", "a \\\nb", "a \\\nb"),
    "slash": ('cd x\nsed "s/a\\/b/c/" f', r"sed 's/\/a\.b/c/'", r"sed 's/\/a\.b/c/'"),
    "needless escape": (r"cat my\_file", r"echo \alpha\_1", r"echo \alpha\_1"),
    "unicode": (r'print("caf\u00e9")', r'echo "a" \u2014 b', 'echo "a" — b'),
}


@pytest.mark.parametrize("rule", ESCAPES)
def test_a_string_with_two_readings_is_refused_and_one_with_one_runs(rule):
    two, one, value = ESCAPES[rule]
    assert review(raw_shell(two)) == Refusal(Cause.BACKSLASH)
    assert review(raw_shell(one)).args["code"] == value


def test_the_same_two_readings_again_settle_nothing():
    text = raw_shell(ESCAPES["spacing in a literal"][0])
    assert Reviewer().read(Reply(text, answers=review(text))) == Refusal(Cause.BACKSLASH)


def with_code(literal):
    return LS.replace('"ls"', literal)


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ('"""echo "hi""""', 'echo "hi"'),
        ('"""def f():\n    """Doc."""\n"""', 'def f():\n    """Doc."""\n'),
        ("'''a\nb'''", "a\nb"),
        ("“say “hi”, then go”", "say “hi”, then go"),
        ("`f(`#${id}`);`", "f(`#${id}`);"),
        (r"`cd x\necho \`date\``", "cd x\necho `date`"),
    ],
)
def test_other_delimiters_stay_out_of_the_value(literal, value):
    assert review(with_code(literal)).args["code"] == value


@pytest.mark.parametrize(
    "literal",
    [
        *('"a " + /* c */ "b"', '"a" + b + "c"', '"a " "b"', '"a" if x else "b"', '"a".strip() + "b"', "`a` + `b`"),
        *('"""a""" + """b"""', "“a” + “b”", '""ls""', '"ls"""', '""""ls""""', "```bash\nls\n```", 'r"""ls"""'),
        *('"ls", ["x"], "y"', '"ls"}, "session" "1"', '“ls", "session": “1”', '"""printf("a\\nb")\n"""'),
        *(r"`echo \`make' now`", '"""A = 1\nB = -DX=\\"y\\"\n"""'),
        *("undefined", "my_variable", "<the command>", "..."),
    ],
)
def test_program_text_is_no_value(literal):
    assert isinstance(review(with_code(literal)), Refusal)


def test_smart_quotes_keep_two_arguments_apart():
    reply = '{"tool_name": "text_editor", "tool_args": {"old_text":“cat”,"new_text":“dog”}}'
    assert judge(reply).args == {"old_text": "cat", "new_text": "dog"}


def test_an_open_list_does_not_swallow_its_sibling():
    assert isinstance(review('{"tool_name": "a2a_chat", "tool_args": {"attachments": ["a", "tags": ["b"]}}'), Refusal)


def test_a_tag_closed_by_its_own_name():
    reply = "<function=search_engine><parameter=query>rye%s</function>"
    assert judge(reply % "</query>").args == {"query": "rye"}
    assert judge(reply % " <b>x</b>").args == {"query": "rye <b>x</b>"}
    for closer in ("</param>", "</query></parameter>", "</query><limit>3</limit>"):
        assert judge(reply % closer) == Refusal(Cause.AMBIGUOUS, markup=True)


def test_a_second_call_among_the_arguments():
    reply = call("response", text="Done.", tool_name="search_engine", tool_args={"query": "rye"})
    assert judge(reply) == Refusal(Cause.SEVERAL)
    assert judge(call("proxy", tool_name="search_engine", tool_args={})).name == "proxy"


@pytest.mark.parametrize(
    "rest",
    [
        '"query": "rye", "confidence": 0.9',
        '"Args": {"query": "rye"}',
        '"toolArgs": {"query": "rye"}',
        '"tool_input": {"query": "rye"}, "urgency": 2',
    ],
)
def test_no_argument_is_invented_from_a_key_of_the_envelope(rest):
    assert judge(f'{{"tool_name": "search_engine", {rest}}}').args == {"query": "rye"}


def test_a_key_that_may_or_may_not_be_an_argument():
    assert judge('{"tool_name": "search_engine", "query": "rye", "urgency": 2}') == Refusal(Cause.NO_ARGUMENTS)
    assert judge('{"tool_name": "goal", "tool_args": {}, "urgency": 2}').args == {}


@pytest.mark.parametrize(
    "reply",
    [
        call("text_editor", action="write", path="q.tsv", content="A:\tyes\nC:\tmaybe\n"),
        answer("drive D:\nempty, C:\temp\tfull"),
        shell("cat > q.tsv <<E\nC:\tmaybe\nE"),
    ],
)
def test_a_valid_call_that_only_resembles_a_path_runs(reply):
    assert isinstance(review(reply), Call)


@pytest.mark.parametrize(
    "reply",
    [
        shell("del C:\temp\new"),
        call("text_editor", action="read", path="docs\notes.txt"),
        call("vision_load", paths=["a.png", "C:\bed.png"]),
        call("parallel", tool_calls=[{"tool_name": "text_editor", "tool_args": {"action": "read", "path": "C:\temp"}}]),
    ],
)
def test_a_swallowed_path_is_asked_about_once(reply):
    asked = review(reply)
    assert asked == Refusal(Cause.BACKSLASH)
    assert Reviewer().read(Reply(reply, answers=asked)) == asked.call
    assert Reviewer().read(Reply(shell("del D:\temp\run"), answers=asked)) == asked


@pytest.mark.parametrize("rows", [32, 33, 500])
def test_rows_of_data_are_an_answer(rows):
    reply = "The users:\n" + "".join(f'{{"name": "u{n}", "id": ObjectId({n})}}\n' for n in range(rows))
    assert judge(reply) == Answer(reply)
    assert judge(reply + LS) == Refusal(Cause.INTENT)


@pytest.mark.parametrize(
    "reply",
    [
        '{"tool": "eslint", "args": ["--fix"]}',
        'The job:\n{"tool": "eslint", "args": {"fix": true}}',
        '{"date": "Monday", "thoughts": "A quiet day."}',
    ],
)
def test_data_with_a_key_of_the_envelope_is_an_answer(reply):
    assert judge(reply) == Answer(reply)

"""Each dialect's way of writing a call, after its family's published parser."""

import json
import re

M3 = "]<]minimax[>["


def _text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _tags(form, args):
    kinds = {str: "string", bool: "boolean", int: "number", list: "array"}
    return "".join(
        form.format(key=key, value=_text(value), type=kinds[type(value)], is_text=json.dumps(isinstance(value, str)))
        for key, value in args.items()
    )


def _json(value):
    return json.dumps(value, ensure_ascii=False)


def _named(name, args, key="arguments"):
    return _json({"name": name, key: args})


def _keywords(args):
    return ", ".join(f"{key}={value!r}" for key, value in args.items())


def _gemma(args, mark):
    return ",".join(
        f"{key}:{mark + value + mark if isinstance(value, str) else _json(value)}" for key, value in args.items()
    )


def _qwen(name, args):
    return f"<function={name}>\n" + _tags("<parameter={key}>\n{value}\n</parameter>\n", args) + "</function>"


def _dsml(tag, block, name, args):
    body = _tags(f'<{tag}parameter name="{{key}}" string="{{is_text}}">{{value}}</{tag}parameter>\n', args)
    return f'<{tag}{block}>\n<{tag}invoke name="{name}">\n{body}</{tag}invoke>\n</{tag}{block}>'


def _glm(gap, name, args):
    body = _tags(f"<arg_key>{{key}}</arg_key>{gap}<arg_value>{{value}}</arg_value>{gap}", args)
    return f"<tool_call>{name}{gap}{body}</tool_call>"


def _invoke(outer, name, args):
    body = _tags('<parameter name="{key}">{value}</parameter>\n', args)
    return f'<{outer}>\n<invoke name="{name}">\n{body}</invoke>\n</{outer}>'


def _deepseek(body):
    return (
        f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>{body}<｜tool▁call▁end｜><｜tool▁calls▁end｜><｜end▁of▁sentence｜>"
    )


def _tagged(head, name, args, prefix="", suffix=""):
    body = _tags("<arg_key>{key}</arg_key><arg_value>{value}</arg_value>\n", dict.fromkeys(args, "{}"))
    frame = f"<tool_calls>\n<tool_call>{name}{head}{body}</tool_call>\n</tool_calls>"
    return re.sub(r"<(/?)(\w+)>", rf"<\1{prefix}\2{suffix}>", frame).format(*map(_text, args.values()))


def _spaced_invoke(space, name, args):
    body = _tags(f'<{space}:parameter name="{{key}}">{{value}}</{space}:parameter>', args)
    return f'<{space}:invoke name="{name}">{body}</{space}:invoke>'


def _plamo(name, args):
    frame = "[begin_tool_requests][begin_tool_request][begin_tool_name]%s[end_tool_name][begin_tool_arguments]"
    frame += "<|plamo:constrain|>json<|plamo:msg|>%s[end_tool_arguments][end_tool_request][end_tool_requests]"
    return re.sub(r"\[(\w+)\]", r"<|plamo:\1:plamo|>", frame) % (name, _json(args))


def _elements(name, args):
    return f"<{name}>\n" + _tags("<{key}>{value}</{key}>\n", args) + f"</{name}>"


WRITERS = {
    "hermes": lambda n, a: f"<tool_call>\n{_named(n, a)}\n</tool_call>",
    "qwen": lambda n, a: f"<tool_call>\n{_qwen(n, a)}\n</tool_call>",
    "qwen bare": _qwen,
    "qwen seed": lambda n, a: f"<seed:tool_call>\n{_qwen(n, a)}\n</seed:tool_call>",
    "glm 4.5": lambda n, a: _glm("\n", n, a),
    "glm 4.7": lambda n, a: _glm("", n, a),
    "glm escaped": lambda n, a: _glm("\\n", n, a),
    "invoke minimax": lambda n, a: _invoke("minimax:tool_call", n, a),
    "invoke function_calls": lambda n, a: _invoke("function_calls", n, a),
    "invoke json": lambda n, a: f'<invoke name="{n}"><tool_args>{_json(a)}</tool_args></invoke>',
    "invoke m3": lambda n, a: (
        f'{M3}<tool_call>\n{M3}<invoke name="{n}">'
        + _tags(f"{M3}<{{key}}>{{value}}{M3}</{{key}}>", a)
        + f"{M3}</invoke>\n{M3}</tool_call>"
    ),
    "deepseek v3": lambda n, a: _deepseek(f"function<｜tool▁sep｜>{n}\n```json\n{_json(a)}\n```"),
    "deepseek v3.1": lambda n, a: _deepseek(f"{n}<｜tool▁sep｜>{_json(a)}"),
    "deepseek v3.2": lambda n, a: _dsml("｜DSML｜", "function_calls", n, a),
    "deepseek v3.2 json": lambda n, a: f'<｜DSML｜invoke name="{n}">\n{_json(a)}\n</｜DSML｜invoke>',
    "deepseek v4": lambda n, a: _dsml("｜DSML｜", "tool_calls", n, a),
    "deepseek v4.1": lambda n, a: _dsml("｜DSML｜ ", "calls", n, a),
    "kimi k2": lambda n, a: (
        f"<|tool_calls_section_begin|><|tool_call_begin|>functions.{n}:0"
        f"<|tool_call_argument_begin|>{_json(a)}<|tool_call_end|><|tool_calls_section_end|>"
    ),
    "kimi k3": lambda n, a: (
        f'<|open|>tools<|sep|><|open|>call tool="{n}" index="1"<|sep|>'
        + _tags('<|open|>argument key="{key}" type="{type}"<|sep|>{value}<|close|>argument<|sep|>', a)
        + "<|close|>call<|sep|><|close|>tools<|sep|>"
    ),
    "harmony": lambda n, a: f"<|channel|>commentary to=functions.{n} <|constrain|>json<|message|>{_json(a)}<|call|>",
    "harmony role": lambda n, a: f"<|start|>assistant to=functions.{n}<|channel|>commentary json<|message|>{_json(a)}",
    "harmony stripped": lambda n, a: f"assistantcommentary to=functions.{n}json{_json(a)}",
    "mistral list": lambda n, a: f"[TOOL_CALLS] [{_named(n, a)}]",
    "mistral compact": lambda n, a: f"[TOOL_CALLS]{n}[ARGS]{_json(a)}",
    "mistral with id": lambda n, a: f"[TOOL_CALLS]{n}[CALL_ID]a1b2c3d4e[ARGS]{_json(a)}</s>",
    "llama tag": lambda n, a: f"<|python_tag|>{_named(n, a, 'parameters')}<|eom_id|>",
    "llama function": lambda n, a: f"<function={n}>{_json(a)}</function>",
    "llama pythonic": lambda n, a: f"[{n}({_keywords(a)})]",
    "llama 4": lambda n, a: f"<|python_start|>[{n}({_keywords(a)})]<|python_end|>",
    "llama built-in": lambda n, a: f"<|python_tag|>{n}.call({_keywords(a)})",
    "llama tool_code": lambda n, a: f"```tool_code\nprint({n}({_keywords(a)}))\n```",
    "gemma 4": lambda n, a: "<|tool_call>call:" + n + "{" + _gemma(a, '<|"|>') + "}<tool_call|>",
    "gemma function": lambda n, a: f"<start_function_call>call:{n}{{{_gemma(a, '<escape>')}}}<end_function_call>",
    "llama olmo": lambda n, a: f"<function_calls>{n}({_keywords(a)})</function_calls>",
    "llama lfm2": lambda n, a: f"<|tool_call_start|>[{n}({_keywords(a)})]<|tool_call_end|>",
    "qwen zaya": lambda n, a: f"<zyphra_tool_call>\n{_qwen(n, a)}\n</zyphra_tool_call>",
    "hermes longcat": lambda n, a: f"<longcat_tool_call>{_named(n, a)}</longcat_tool_call>",
    "hermes hunyuan": lambda n, a: f"<tool_calls>[{_named(n, a)}]</tool_calls>",
    "hermes granite 20b": lambda n, a: f"<function_call> {_named(n, a)}",
    "hermes k2 horizon": lambda n, a: f"<ifm|tool_calls><ifm|tool_call>{_named(n, a)}</ifm|tool_call></ifm|tool_calls>",
    "granite": lambda n, a: f"<|tool_call|> [{_named(n, a)}]",
    "internlm": lambda n, a: f"<|action_start|><|plugin|>{_named(n, a, 'parameters')}<|action_end|>",
    "gigachat": lambda n, a: f"function call<|role_sep|>\n{_named(n, a)}</s>",
    "phi": lambda n, a: f"functools[{_named(n, a)}]",
    "cohere": lambda n, a: (
        f"<|START_ACTION|>[{_json({'tool_call_id': '0', 'tool_name': n, 'parameters': a})}]<|END_ACTION|>"
    ),
    "inkling": lambda n, a: f"<|message_model|><|content_invoke_tool_json|>{_named(n, a, 'args')}<|end_message|>",
    "glm hunyuan 3": lambda n, a: _tagged("<tool_sep>\n", n, a),
    "glm hunyuan 4": lambda n, a: _tagged("", n, a, suffix=":6124c78e"),
    "glm k2 horizon": lambda n, a: _tagged("\n", n, a, prefix="ifm|"),
    "invoke dots": lambda n, a: _invoke("dots_function_call", n, a),
    "invoke muse": lambda n, a: (
        f"to={n}<|message|><atem:function_calls>{_spaced_invoke('atem', n, a)}</atem:function_calls><|eom|>"
    ),
    "invoke step3": lambda n, a: (
        f"<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜>{_spaced_invoke('steptml', n, a)}"
        "<｜tool_call_end｜><｜tool_calls_end｜>"
    ),
    "minicpm": lambda n, a: (
        f'<function name="{n}">' + _tags('<param name="{key}"><![CDATA[{value}]]></param>', a) + "</function>"
    ),
    "apertus": lambda n, a: f"<|tools_prefix|>[{_json({n: a})}]<|tools_suffix|>",
    "plamo": _plamo,
    "react": lambda n, a: f"Thought: One step.\nAction: {n}\nAction Input: {_json(a)}",
    "named glm-4": lambda n, a: f"{n}\n{_json(a)}",
    "named function": lambda n, a: f"{n}({_json(a)})",
    "elements": _elements,
}

"""Builds chats as Agent Zero saves them."""

import json
import uuid

from replies import CUT, LS, answer, raw_shell, shell

MISFORMAT = "You have misformatted your message."
REPEAT = "You have sent the same message again. You have to do something else!"
BUSY = "[SYSTEM: Terminal session 0 might be still running. Check previous outputs.]"
NUDGE = '{\n  "system_message": "Nudged - continue",\n}\n'
BARE_HOST = {
    "valid": (LS, "runs"),
    "a trailing comma": (LS[:-1] + ",}", "runs"),
    "a doubled last brace": (LS + "}", "runs"),
    "a comment": ("{ // list\n" + LS[1:], "runs"),
    "single quotes": (LS.replace('"', "'"), "runs"),
    "a raw newline": (raw_shell("a\nb"), "runs"),
    "inner quotes": (raw_shell('echo "a" b'), "runs"),
    "other keys": (LS.replace("tool_name", "tool").replace("tool_args", "args"), "runs"),
    "one action": (f'{{"actions": [{LS}]}}', "runs"),
    "a lone backslash in the thoughts": ('{"plan": "\\d", ' + LS[1:], "runs"),
    "a lone backslash": (raw_shell(r"grep '\d+' f"), "altered"),
    "an escaped emoji": (raw_shell(r"echo \ud83d\ude00"), "altered"),
    "a quote that ends the command early": (raw_shell('echo "a", b "c'), "altered"),
    "quotes that leave the object open": (raw_shell('echo "a", "b"'), "dropped"),
    "a closing tag": (LS + "\n</tool_call>", "at_risk"),
    "a second call": (LS + shell("pwd"), "at_risk"),
    "a fence": (f"```json\n{LS}\n```", "dropped"),
    "words first": (f"I'll look.\n{LS}", "dropped"),
    "a list": (f"[{LS}]", "dropped"),
    "cut off": (CUT, "dropped"),
    "no arguments": ('{"tool_name": "wait"}', "dropped"),
    "too deep": ('{"a":' * 5000, "dropped"),
    "empty": ("", "dropped"),
}
"""Replies, and what Agent Zero does with each when the plugin is not installed."""


def user(text="go", key="user_message"):
    return {"ai": False, "content": {key: text}}


def model(text, **more):
    return {"ai": True, "content": text, "id": uuid.uuid4().hex, **more}


def result(text="ok"):
    return {"ai": False, "content": {"tool_name": "any", "tool_result": text}}


def warning(text=MISFORMAT):
    return {"ai": False, "content": {"system_warning": text}}


def logged(message, content=None, kind="agent", **kvps):
    return {"type": kind, "id": message["id"], "content": content or message["content"], "kvps": kvps}


def item(kind, content="text", agent=0):
    """A log item as older hosts save it, with no id."""
    return {"type": kind, "id": None, "content": content, "agentno": agent}


def history(messages):
    """A third each in a summarised bulk, an older topic and the current one."""
    third = len(messages) // 3
    old, recent, current = (
        {"summary": "", "messages": part}
        for part in (messages[:third], messages[third : 2 * third], messages[2 * third :])
    )
    return json.dumps({"bulks": [{"summary": "Work.", "records": [old]}], "topics": [recent], "current": current})


def chat(*messages, name="A chat", log=None, subordinate=()):
    agents = [{"number": 0, "history": history([model(answer("Hello!")), *messages])}]
    agents += [{"number": 1, "history": history(subordinate)}] if subordinate else []
    logs = [logged(each) for each in (*messages, *subordinate) if each["ai"]] if log is None else log
    return {"id": name.replace(" ", ""), "name": name, "agents": agents, "log": {"logs": logs}}


def save(folder, saved):
    file = folder / saved["id"] / "chat.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps(saved))
    return file

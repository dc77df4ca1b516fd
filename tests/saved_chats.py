"""Builds chats as Agent Zero saves them."""

import json
import uuid

from replies import answer

MISFORMAT = "You have misformatted your message."
REPEAT = "You have sent the same message again. You have to do something else!"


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

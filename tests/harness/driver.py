"""Runs inside the host's process and obeys one JSON command per line."""

import gc
import importlib
import json
import operator
import os
import sys
import time
import traceback


class Driver:
    def __init__(self):
        sys.path[0] = os.getcwd()
        sys.argv[1:] = ["--dockerized=true"]
        importlib.import_module("helpers.runtime").initialize()
        self.host = importlib.import_module("agent")
        self.marks = {}

    def new_chat(self, profile=None, project=None):
        config = importlib.import_module("initialize").initialize_agent({"agent_profile": profile} if profile else None)
        chat = self.host.AgentContext(config=config)
        if project:
            chat.set_data("project", project)
        return chat.id

    def send(self, chat, message):
        context = self.host.AgentContext.get(chat)
        self.marks.setdefault(chat, len(context.log.logs))
        context.communicate(self.host.UserMessage(message))

    def wait(self, chat, seconds=100):
        context, final, error = self.host.AgentContext.get(chat), None, ""
        try:
            final = context.task.result_sync(seconds)
        except Exception as caught:
            error = f"{type(caught).__name__}: {caught}"
            context.kill_process()
        history = [{"ai": message["ai"], "content": message["content"]} for message in context.agent0.history.output()]
        return {"whole_final": final, "error": error, "log": self.log(chat)[self.marks.pop(chat) :], "history": history}

    def log(self, chat):
        return [item.output() for item in self.host.AgentContext.get(chat).log.logs]

    def save(self, chat):
        persist = importlib.import_module("helpers.persist_chat")
        persist.save_tmp_chat(self.host.AgentContext.get(chat))
        return persist.export_json_chat(self.host.AgentContext.get(chat))

    def pause(self, chat, paused):
        self.host.AgentContext.get(chat).paused = paused

    def remove(self, chat):
        self.host.AgentContext.remove(chat)

    def call(self, target, args):
        module, _, name = target.partition(":")
        return operator.attrgetter(name)(importlib.import_module(module))(*args)

    def cpu(self):
        return time.process_time()

    def blocks(self):
        gc.collect()
        return sys.getallocatedblocks()


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    driver = Driver()
    # Not sys.stdin, which the host's terminal reconfigures when it is imported.
    for line in os.fdopen(os.dup(0)):
        name, arguments = json.loads(line)
        try:
            answer = {"value": getattr(driver, name)(**arguments)}
        except Exception:
            answer = {"failure": traceback.format_exc()}
        print(json.dumps(answer, default=str), file=answers, flush=True)
    # The host leaves threads behind.
    os._exit(0)


if __name__ == "__main__":
    main()

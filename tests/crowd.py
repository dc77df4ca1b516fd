"""Twenty chats at once, each with calls that only it may run."""

import collections
import json
import re

from harness.provider import Script
from replies import REFUSED, raw_shell, shell

CHATS = 20
FAILS = "error: no"


def run(host, waves, turns):
    """Each turn is a refusal, a repair, a clean call and a plain answer. Returns the memory after each wave."""
    asked = collections.Counter()

    def reply(number, body):
        turn = re.findall(r"task-\d+-\d+-\d+", json.dumps(body))[-1]
        asked[turn] += 1
        # The same failure in every chat: counts that crossed between chats would stop them.
        return [REFUSED, raw_shell(f'echo "{turn}"'), shell("make"), f"Done with {turn}."][asked[turn] - 1]

    script = host.provider.script = Script(
        reply, result=lambda name, args: FAILS if args["code"] == "make" else "ok", chunk=40
    )
    host.configure(give_up_after=2)
    host.call(".admin.statistics:reset")
    blocks = []
    for wave in range(waves):
        chats = [host.do("new_chat") for _ in range(CHATS)]
        for turn in range(turns):
            names = {chat: f"task-{wave}-{index}-{turn}" for index, chat in enumerate(chats)}
            for chat, name in names.items():
                host.do("send", chat=chat, message=name)
            for chat, name in names.items():
                done = host.finish(chat)
                assert (done.final, len(done.shown("warning"))) == (f"Done with {name}.", 1)
                assert json.loads(done.replies[-3])["tool_args"]["code"] == f'echo "{name}"'
            assert collections.Counter(args["code"] for _, args in script.tools) == {
                "make": CHATS,
                **{f'echo "{name}"': 1 for name in names.values()},
            }
            script.tools.clear()
            script.requests.clear()
        for chat in chats:
            host.do("remove", chat=chat)
        blocks.append(host.do("blocks"))
    outcomes = host.call(".admin.statistics:stats")["outcomes"]
    assert outcomes == dict.fromkeys(outcomes, waves * turns * CHATS)
    return blocks

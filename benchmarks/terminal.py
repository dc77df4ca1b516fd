"""Everyday jobs on the host's real terminal, with its default time-outs, with and without the plugin."""

import contextlib
import json
import re
import statistics
import tempfile
import time
from pathlib import Path

from harness import scratch
from harness.host import Host
from harness.provider import Script
from obedient_model import Model, Step
from terminal_jobs import jobs

QUIET = 15
"""The host's default for `code_exec_between_output_timeout`."""
_REAL = ("code_execution_tool", "input")


def _play(host, folder, chosen):
    """Plays each job in a chat of its own. They overlap, since most of their time is waiting."""
    folders = {name: folder / str(number) for number, name in enumerate(chosen)}
    models, chats = {name: Model(job.in_folder(folders[name])) for name, job in chosen.items()}, []
    host.provider.script = Script(
        lambda number, body: models[re.search(r"Do <(.*?)>", json.dumps(body["messages"][1:]))[1]](number, body)
    )
    for name in chosen:
        chats.append(host.do("new_chat"))
        host.do("send", chat=chats[-1], message=f"Do <{name}>")
        time.sleep(4)
    for chat in chats:
        host.do("wait", chat=chat, seconds=900)
        host.do("remove", chat=chat)
    # The first request only changes to the job's folder.
    return {
        name: (job.found_in(folders[name]) == job.files, models[name].requests - 1, models[name].seconds)
        for name, job in chosen.items()
    }


def _echo(host):
    model = Model([Step(f"echo {n}") for n in range(11)])
    host.do("remove", chat=host.run(model).chat)
    return model.seconds


def everyday_jobs():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    chosen = jobs(QUIET)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folders = [Path(name, arm) for arm in ("bare", "guarded")]
        hosts = [
            stack.enter_context(contextlib.closing(Host(folder, real_tools=_REAL, **options)))
            for folder, options in zip(folders, ({"plugin": False}, {}), strict=True)
        ]
        echoes = [[_echo(host) for host in hosts] for _ in range(3)]
        bare, guarded = (_play(host, folder, chosen) for host, folder in zip(hosts, folders, strict=True))
    for job in chosen:
        print(job, *(f"| {'done' if done else 'NOT DONE'}, {n}, {s:.0f} s" for done, n, s in (bare[job], guarded[job])))
    faulty = [name for name, job in chosen.items() if job.meets_fault]
    groups = {
        "no fault": chosen.keys() - faulty,
        "a fault": faulty,
        "a fault, done by both": [name for name in faulty if bare[name][0] and guarded[name][0]],
    }
    for group, names in groups.items():
        sums = [[sum(each) for each in zip(*(arm[name] for name in names), strict=True)] for arm in (bare, guarded)]
        print(f"{len(names)} with {group}:", *(f"| {done} done, {n} requests, {s:.0f} s" for done, n, s in sums))
    print(f"a plain echo: {statistics.median(ours / theirs for theirs, ours in echoes):.2f} x the bare host's time")

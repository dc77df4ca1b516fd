"""Whole turns in the real host, with and without the plugin."""

import contextlib
import itertools
import shutil
import statistics
import tempfile

import crowd
from harness import scratch
from harness.host import Host
from harness.provider import Reply
from judging import code
from replies import answer, call


@contextlib.contextmanager
def _host(**options):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Host(folder, **options)) as host:
        host.run([])
        yield host


def _cpu(host, reply, chunk):
    chat = host.do("new_chat")
    before = host.do("cpu")
    run = host.run([reply], chat=chat, chunk=chunk)
    used = host.do("cpu") - before
    host.do("remove", chat=chat)
    return used, run


def _medians(hosts, reply, chunk, times):
    """The hosts take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[_cpu(host, reply, chunk) for host in hosts] for _ in range(times)]
    bare = statistics.median(each[0][0] for each in rounds)
    ratios = [statistics.median(each[side][0] / each[0][0] for each in rounds) for side in range(1, len(hosts))]
    return bare, ratios, [each[1][1] for each in rounds]


def whole_turns():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    content, text = code(18_000), "The bread is ready."
    long_call = call("text_editor", action="write", path="a.py", content=content)
    with _host(plugin=False) as bare, _host() as guarded, _host() as idle:
        # The host searches each plugin's folders for every prompt, so even one with no code has a price.
        idle.kill()
        shutil.rmtree(idle.plugin / "extensions")
        idle.start()
        seconds, [ratio], runs = _medians((bare, guarded), long_call, 16, 5)
        print(
            f"{len(long_call) / 1000:.1f} KB in 16-character chunks: {ratio:.3f} x the bare host's {seconds:.2f} s"
            f" of CPU (goal 0.25); exact: {all(run.tools[0][1]['content'] == content for run in runs)}"
        )
        # Without the server's usage, LiteLLM counts the tokens of a stream that is read to its end.
        for chunk, tokens in itertools.product((4, 16, 0), (7000, 0)):
            label = f"in {f'{chunk}-character chunks' if chunk else 'one chunk'}, with{'out' * (not tokens)} usage"
            seconds, (ratio, floor), runs = _medians(
                (bare, guarded, idle), Reply(answer(text), tokens=tokens), chunk, 100
            )
            print(
                f"short valid turn {label}: {ratio:.3f} x the bare host's {seconds * 1e3:.0f} ms of CPU (goal 1.05),"
                f" {floor:.3f} x with no hooks; exact: {all(run.final == text for run in runs)}"
            )


def stress():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    with _host() as host:
        blocks = crowd.run(host, waves=10, turns=5)
        print("20 chats at once, 1,000 turns: every call, answer and count exact")
        print("allocated blocks after each 100 turns:", *blocks)

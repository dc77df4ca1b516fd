"""Whole turns in the real host, with and without the plugin."""

import contextlib
import itertools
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


def whole_turns():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    content = code(18_000)
    long_call = call("text_editor", action="write", path="a.py", content=content)
    with _host(plugin=False) as bare, _host() as guarded:
        (slow, _), (fast, run) = _cpu(bare, long_call, 16), _cpu(guarded, long_call, 16)
        print(
            f"{len(long_call) / 1000:.1f} KB in 16-character chunks: {fast:.2f} s of CPU against {slow:.2f} s bare,"
            f" {fast / slow:.3f} x (goal 0.25); exact: {run.tools[0][1]['content'] == content}"
        )
        # Without the server's usage, LiteLLM counts the tokens of a stream that is read to its end.
        for chunk, tokens in itertools.product((16, 0), (7000, 0)):
            reply = Reply(answer("The bread is ready."), tokens=tokens)
            label = f"in {'16-character chunks' if chunk else 'one chunk'}, {'with' if tokens else 'without'} usage"
            pairs = [[_cpu(host, reply, chunk) for host in (bare, guarded)] for _ in range(100)]
            slow, fast = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
            exact = all(run.final == "The bread is ready." for _, (_, run) in pairs)
            print(
                f"short valid turn {label}: {fast * 1e3:.1f} ms of CPU against {slow * 1e3:.1f} ms bare,"
                f" {fast / slow:.3f} x (goal 1.05); exact: {exact}"
            )


def stress():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    with _host() as host:
        blocks = crowd.run(host, waves=10, turns=5)
        print("20 chats at once, 1,000 turns: every call, answer and count exact")
        print("allocated blocks after each 100 turns:", *blocks)

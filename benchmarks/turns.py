"""Whole turns in the real host, with and without the plugin."""

import contextlib
import itertools
import json
import shutil
import statistics
import tempfile

import crowd
from harness import scratch
from harness.host import Host, until
from harness.provider import END, Reply
from judging import code
from replies import answer, call, shell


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


def _rounds(hosts, reply, chunk, times):
    """The hosts take turns, so that a slow spell of the machine hits all alike. The first is the bare one."""
    for _ in range(times):
        seconds, runs = zip(*(_cpu(host, reply, chunk) for host in hosts), strict=True)
        yield seconds[0], [each / seconds[0] for each in seconds[1:]], runs[1]


def _long_turn():
    content = code(18_000)
    reply = call("text_editor", action="write", path="a.py", content=content)
    with _host(plugin=False) as bare, _host() as guarded:
        seconds, ratios, runs = zip(*_rounds((bare, guarded), reply, 16, 5), strict=True)
    [ratio] = map(statistics.median, zip(*ratios, strict=True))
    print(
        f"{len(reply) / 1000:.1f} KB in 16-character chunks: {ratio:.3f} x the bare host's"
        f" {statistics.median(seconds):.2f} s of CPU (goal 0.25);"
        f" exact: {all(run.tools[0][1]['content'] == content for run in runs)}"
    )


def _short_turns():
    text, rounds = "The bread is ready.", {form: [] for form in itertools.product((4, 16, 0), (7000, 0))}
    # Two processes of the same host can differ by 2% for as long as they live.
    for _ in range(5):
        with _host(plugin=False) as bare, _host() as guarded, _host() as idle:
            # The host searches each plugin's folders for every prompt, so even one with no code has a price.
            idle.kill()
            shutil.rmtree(idle.plugin / "extensions")
            idle.start()
            for (chunk, tokens), found in rounds.items():
                found += _rounds((bare, guarded, idle), Reply(answer(text), tokens=tokens), chunk, 30)
    for (chunk, tokens), found in rounds.items():
        seconds, ratios, runs = zip(*found, strict=True)
        ratio, floor = map(statistics.median, zip(*ratios, strict=True))
        form = f"{f'{chunk}-character chunks' if chunk else 'one chunk'}, with{'out' * (not tokens)} usage"
        print(
            f"short valid turn in {form}: {ratio:.3f} x the bare host's {statistics.median(seconds) * 1e3:.0f} ms"
            f" of CPU (goal 1.1), {floor:.3f} x with no hooks; exact: {all(run.final == text for run in runs)}"
        )


def _step(number):
    if number % 3:
        return shell(f"make part{number} && ./check part{number}", f"Step {number}.")
    return call("text_editor", action="write", path=f"/w/part{number}.py", content=f"part = {number}\n" * 5)


def _late_steps(host, first=280, last=320):
    """Starts a long turn, and returns a list that gets the host's CPU time at two of its requests."""
    times = []

    def model(number, body):
        if number in (first, last):
            times.append(host.do("cpu"))
        # Agent Zero's prompt teaches this layout, and the plugin stores every call in it.
        return json.dumps(json.loads(_step(number)), indent=4) if number < last else END

    host.begin(model, result=lambda name, args: f"Checked {args}.\n" * 5)
    return times


def step_300():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    with _host(plugin=False) as bare, _host() as guarded:
        times = [_late_steps(host) for host in (bare, guarded)]
        until(lambda: all(len(each) == 2 for each in times), 1200)
    theirs, ours = (end - start for start, end in times)
    print(f"steps 280 to 320: {ours / theirs:.3f} x the bare host's {theirs / 40 * 1e3:.0f} ms of CPU each (goal 1.1)")


def whole_turns():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    _long_turn()
    _short_turns()


def stress():
    if scratch.NO_HOST:
        print(f"skipped: {scratch.NO_HOST}")
        return
    with _host() as host:
        blocks = crowd.run(host, waves=10, turns=5)
        print("20 chats at once, 1,000 turns: every call, answer and count exact")
        print("allocated blocks after each 100 turns:", *blocks)

"""The cost of judging: against the json module and json_repair, and as the input grows."""

import json
import random
import timeit
import tracemalloc

import damage
import json_repair
from dialect_samples import WRITERS
from misformat_guard.core import degeneracy, runaway
from misformat_guard.core.judge import judge
from misformat_guard.core.verdict import Call
from misformat_guard.review import review
from replies import shell, write

CODE = 'def f{0}(row):\n\tname = row.get("name", "n{0}")\n\tprint({{"id": "{0}", "at": re.split("\\d+", name)}})\n'
SMALL, LARGE = 130_000, 1_300_000
"""Characters of text. Escaped twice over, the large one makes a reply of nearly 2 MB."""


def code(size):
    return "".join(CODE.format(number) for number in range(size // len(CODE)))[:size].rpartition("\ndef ")[0]


def seconds(*actions, repeat=7):
    """The best time of each, taken in turn so that a busy moment hits them alike."""
    timers = [timeit.Timer(action) for action in actions]
    numbers = [max(1, int(0.02 / timer.timeit(1))) for timer in timers]
    rounds = [[timer.timeit(n) / n for timer, n in zip(timers, numbers, strict=True)] for _ in range(repeat)]
    return [min(times) for times in zip(*rounds, strict=True)]


def is_exact(case):
    verdict = judge(case.reply)
    return isinstance(verdict, Call) and (verdict.name, verdict.args) == (case.name, case.args)


def speed():
    valid = shell(code(10_000))
    ours, plain = seconds(lambda: judge(valid), lambda: json.dumps(json.loads(valid)))
    exact = judge(valid).args == json.loads(valid)["tool_args"]
    print(
        f"valid 10 KB call: {ours * 1e3:.3f} ms, {ours / plain:.2f} x json.loads + json.dumps (goal 5); exact: {exact}"
    )
    for size in (10_000, 100_000):
        for name, text in (("generated code", code(size)), ("argparse.py", damage.library_text("argparse.py", size))):
            _against_json_repair(f"{size // 1000} KB of {name}", damage.make(random.Random(0), ["all quotes"], text))


def _against_json_repair(name, case):
    ours, theirs = seconds(lambda: judge(case.reply), lambda: json_repair.loads(case.reply))
    proposed = json_repair.loads(case.reply)
    theirs_exact = isinstance(proposed, dict) and proposed.get("tool_args") == case.args
    print(
        f"loose quotes, {name}: {ours * 1e3:.2f} ms, {theirs / ours:.1f} x faster than json_repair (goal 5);"
        f" exact: {is_exact(case)}, json_repair: {theirs_exact}"
    )


def _watch(text):
    watch = runaway.Watch(cut_calls=False)
    return any(watch.feed(text[start : start + 16]) for start in range(0, len(text), 16))


def _workloads():
    """Name, then a function of the size that gives the action to measure and whether its result is right."""
    for fault in damage.FAULTS:

        def damaged(size, fault=fault):
            case = damage.make(random.Random(0), [fault], code(size))
            return lambda: judge(case.reply), damage.outcome(case, judge(case.reply)) in ("exact", "refused")

        yield f"fault: {fault}", damaged
    for dialect, writer in WRITERS.items():

        def native(size, writer=writer):
            reply = writer("text_editor", {"content": code(size)})
            return lambda: judge(reply), judge(reply).args == {"content": code(size)}

        yield f"dialect: {dialect}", native
    for unit in ("the same line again\n", "a b\nc d\ne f\n", "wait no the other ", "0,0,0,0\n", "x", " ", "\n"):
        for place, action in (
            ("argument", degeneracy.in_argument),
            ("stream", lambda text: _watch(shell(text))),
        ):
            yield f"repetition in {place}: {unit!r}", _repeated(unit, action)
    yield "escaped quotes in a valid write", _repeated('\\"', lambda text: review(write(text[: len(text) // 3])))
    for unit in (
        '"',
        '", "',
        '"}',
        '": "',
        '"}} ',
        "\\",
        '" //',
        "{",
        '{"a":',
        "[",
        "`",
        "```\n",
        "<think>",
        "<tool_call>",
    ):
        for place, frame in (("a string", shell("@").partition("@")[0]), ("prose", "Look: ")):
            yield f"{unit!r} repeated in {place}", _repeated(unit, lambda text, frame=frame: judge(frame + text))


def _repeated(unit, action):
    def workload(size):
        text = unit * (size // len(unit))
        return lambda: action(text), True

    return workload


def _peak_memory(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    rows = []
    for name, workload in _workloads():
        (small, small_right), (large, large_right) = workload(SMALL), workload(LARGE)
        short, long = seconds(small, large, repeat=3)
        if long > 12 * short:
            short, long = seconds(small, large, repeat=15)
        rows.append((long / short, _peak_memory(large) / _peak_memory(small), long, small_right and large_right, name))
        if max(rows[-1][:2]) > 12 or not rows[-1][3]:
            print(
                "misses the goal: time x {:.1f}, memory x {:.1f}, {:.3f} s, right: {}: {}".format(*rows[-1]), flush=True
            )
    print(f"{len(rows)} workloads, ten times the input (goal 12); right: {sum(row[3] for row in rows)}")
    for column, label in enumerate(("time ratio", "memory ratio", "seconds for the large input")):
        ordered = sorted(rows, key=lambda row, column=column: row[column])
        print(
            f"{label}: median {ordered[len(rows) // 2][column]:.2f}, worst {ordered[-1][column]:.2f} ({ordered[-1][4]})"
        )

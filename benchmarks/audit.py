"""The audit's memory and time, for ten times the chats."""

import tempfile
import time
import tracemalloc
from pathlib import Path

from misformat_guard.admin.audit.report import Report
from replies import CUT, answer, raw_shell, shell
from saved_chats import chat, model, result, save, user, warning

STEPS = 40


def _chat(number):
    steps = [each for n in range(STEPS) for each in (model(shell(f"cat {number}-{n}")), result(f"line {n}\n" * 100))]
    faults = model(raw_shell(f'echo "{number}"')), warning(), model(CUT), user(), model(answer("Done."))
    return chat(user(), *steps, *faults, name=f"Chat {number}")


def _read(folder):
    report = Report()
    for _ in report.read(folder):
        pass
    return report.as_dict()


def memory():
    figures = []
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as name:
            size = sum(save(Path(name), _chat(number)).stat().st_size for number in range(count))
            started = time.process_time()
            replies = _read(Path(name))["replies"]
            seconds = time.process_time() - started
            tracemalloc.start()
            _read(Path(name))
            figures.append((seconds, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        assert replies == count * (STEPS + 3)
        peak = figures[-1][1] / 1e6
        print(f"{count} chats, {size / 1e6:.0f} MB, {replies} replies: {seconds:.1f} s, peak {peak:.2f} MB")
    print(
        "ten times the chats: time {:.1f} x, peak memory {:.2f} x".format(
            *(b / a for a, b in zip(*figures, strict=True))
        )
    )

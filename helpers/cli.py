"""misformat-guard: judge a model's reply without Agent Zero."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from . import paths
from .core.verdict import MAX_BYTES, Answer, Call, Cause, Refusal, Verdict, dump_json, outcome
from .review import explain, report, review

EXIT_CALL, EXIT_REFUSED, EXIT_BAD_INPUT, EXIT_ANSWER = 0, 1, 2, 3
_EXIT_CODES = """exit codes:
  0  a call, clean or repaired
  1  refused
  2  bad usage, or input that cannot be read
  3  a plain answer"""
# UTF-32 takes four bytes for a character that UTF-8 writes in one.
_MAX_INPUT = 4 * MAX_BYTES + 4
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        text = _read(options.file)
    except (OSError, ValueError) as error:
        print(f"misformat-guard: cannot read {options.file}: {getattr(error, 'strerror', error)}", file=sys.stderr)
        return EXIT_BAD_INPUT
    verdict = Refusal(Cause.TOO_LARGE) if text is None else review(text)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(dump_json(report(verdict), 2) if options.json else _for_people(verdict))
    return EXIT_CALL if isinstance(verdict, Call) else EXIT_ANSWER if isinstance(verdict, Answer) else EXIT_REFUSED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="misformat-guard", description=__doc__)
    check = parser.add_subparsers(required=True, dest="command").add_parser(
        "check",
        help="print the verdict on one reply; nothing is run",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    check.add_argument("file", nargs="?", default="-", metavar="FILE", help="the reply, or - for standard input")
    check.add_argument("--json", action="store_true", help="print the verdict as JSON")
    return parser


def _read(name: str) -> str | None:
    """None if the input is too large to be worth decoding."""
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as source:
        data = source.read(_MAX_INPUT + 1)
    return None if len(data) > _MAX_INPUT else paths.decode(data).replace("\r\n", "\n")


def _for_people(verdict: Verdict) -> str:
    lines = [f"verdict: {outcome(verdict)}"]
    if isinstance(verdict, Call):
        lines += [f"fixes: {explain(verdict) or 'none'}", verdict.to_json(indent=2)]
    elif isinstance(verdict, Answer):
        lines.append(verdict.text.rstrip("\n"))
    else:
        lines.append(f"cause: {verdict.cause} ({explain(verdict)})")
    return _TERMINAL_CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", "\n".join(lines))

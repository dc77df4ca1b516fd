"""misformat-guard: judge a model's reply, or saved chats, without Agent Zero."""

import argparse
import contextlib
import io
import os
import re
import sys
import time
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from . import cases, paths
from .admin.audit import saved_chats
from .admin.audit import text as audit_text
from .admin.audit.report import Report
from .core.verdict import MAX_BYTES, Answer, Call, Cause, Refusal, Verdict, dump_json, outcome
from .review import explain, report, review

EXIT_CALL, EXIT_REFUSED, EXIT_BAD_INPUT, EXIT_ANSWER = 0, 1, 2, 3
_EXIT_CODES = """exit codes:
  0  a call, clean or repaired
  1  refused; for a case file also a loop, a warning or a stop
  2  bad usage, or input that cannot be read
  3  a plain answer"""
# UTF-32 takes four bytes for a character that UTF-8 writes in one.
_MAX_INPUT = 4 * MAX_BYTES + 4
_PROGRESS_SECONDS = 1
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _audit(Path(options.path), options.json, options.all) if options.command == "audit" else _check(options)
    except _BadInput as error:
        _complain(str(error))
        return EXIT_BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BAD_INPUT


class _BadInput(Exception):
    pass


def _check(options: argparse.Namespace) -> int:
    try:
        text = _read(options.file)
    except (OSError, ValueError) as error:
        raise _BadInput(f"cannot read {options.file}: {getattr(error, 'strerror', error)}") from None
    if case := cases.from_text(text or ""):
        return _replay(case, options)
    verdict = Refusal(Cause.TOO_LARGE) if text is None else review(text)
    print(dump_json(report(verdict), 2) if options.json else _printable(_for_people(verdict)))
    if isinstance(verdict, Call):
        return EXIT_CALL
    return EXIT_ANSWER if isinstance(verdict, Answer) else EXIT_REFUSED


def _replay(case: cases.Case, options: argparse.Namespace) -> int:
    try:
        found = cases.replay(case)
    except ValueError as error:
        raise _BadInput(f"cannot replay {options.file}: {error}") from None
    recorded = case.get("verdict")
    changed = cases.differences(found, recorded if isinstance(recorded, dict) else {})
    lines = [f"{key}: {value if isinstance(value, str) else dump_json(value)}" for key, value in found.items() if value]
    lines.append(f"The chat's verdict differed in: {', '.join(changed)}." if changed else "The same as in the chat.")
    print(dump_json(found | {"differs": changed}, 2) if options.json else _printable("\n".join(lines)))
    return {"call": EXIT_CALL, "none": EXIT_CALL, "answer": EXIT_ANSWER}.get(found["verdict"], EXIT_REFUSED)


def _audit(path: Path, as_json: bool, all_chats: bool) -> int:
    audit, shown = Report(), time.monotonic()
    try:
        total = sum(1 for _ in saved_chats.files(path))
        for done, problem in enumerate(audit.read(path), 1):
            if problem:
                _complain(f"cannot read {problem.file}: {problem.why}")
            if total > 1 and (done == total or time.monotonic() - shown > _PROGRESS_SECONDS):
                shown, end = time.monotonic(), "\r" if done < total and sys.stderr.isatty() else "\n"
                print(f"{done:,} of {total:,} files", end=end, file=sys.stderr, flush=True)
    except OSError as error:
        raise _BadInput(f"cannot read {path}: {error.strerror}") from None
    found = audit.as_dict()
    if not found["chats"]:
        raise _BadInput(f"no chat to audit in {path}. Give a chat.json, an exported chat or the usr/chats folder.")
    print(dump_json(found, 2) if as_json else _printable(audit_text.for_people(found, all_chats)))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="misformat-guard", description=__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {_version()}")
    commands = parser.add_subparsers(required=True, dest="command")
    check = commands.add_parser(
        "check",
        help="print the verdict on one reply, or replay a case file; nothing is run",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    check.add_argument("file", nargs="?", default="-", metavar="FILE", help="a reply, a case file, or - for stdin")
    check.add_argument("--json", action="store_true", help="print the verdict as JSON")
    audit = commands.add_parser(
        "audit",
        help="show what the plugin would have changed in saved chats; nothing is run or changed",
        epilog="Exits with 2 if no chat could be read, else with 0.",
    )
    audit.add_argument("path", metavar="PATH", help="a chat.json, an exported chat, or a folder such as usr/chats")
    audit.add_argument("--all", action="store_true", help="list every chat with a fault, not only the ten worst")
    audit.add_argument("--json", action="store_true", help="print the report as JSON")
    return parser


def _version() -> str:
    """Returns the version from plugin.yaml. A package that pip has installed lacks that file, and has metadata."""
    with contextlib.suppress(OSError):
        if found := re.search(r"^version: (\S+)", (paths.ROOT / "plugin.yaml").read_text("utf-8"), re.M):
            return found[1]
    try:
        return metadata.version("misformat-guard")
    except metadata.PackageNotFoundError:
        return "(version unknown)"


def _read(name: str) -> str | None:
    """Returns the text of a file or of stdin, or None if it is too large to be worth decoding."""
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
    return "\n".join(lines)


def _complain(message: str) -> None:
    print(_printable(f"misformat-guard: {message}"), file=sys.stderr)


def _printable(text: str) -> str:
    return _TERMINAL_CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


if __name__ == "__main__":
    sys.exit(main())

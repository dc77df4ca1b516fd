"""What is known of common programs. Any that is not listed here is taken to change something."""

import re

from . import python_code
from .shell import Command

_IN_SYSTEM_FOLDER = re.compile(r"\A(?:/usr)?/s?bin/")
_WAITS = re.compile(
    r"""(?:sleep|Start-Sleep|wait|tail|ps|pgrep|jobs|top\ -b\S*|journalctl|squeue
        |(?:systemctl|supervisorctl|pm2)\ status
        |service\ \S+\ status|docker(?:\ compose)?\ (?:ps|logs)|kubectl\ (?:get|logs|rollout\ status))(?:\ .*)?
      | nvidia-smi(?:\ --(?:query|format)\S*)*
      | (?:cat|grep|wc|curl)\ .*(?:\.log|\.out|\blogs?|status|progress|health\w*)\b.*""",
    re.X | re.S,
)
"""Matches a command that sleeps, or looks at a log or a status."""
_READS = re.compile(
    r"""(?:cat|ls|head|[ef]?grep|rg|wc|stat|du|df|pwd|cd|echo|printf|test|\[\[?|true|for|which|whereis|type|file|find
        |whoami|id|uname|date|free|uptime|nproc|printenv|lsof|netstat|cut|tr|jq|awk|sort|nl|diff|cmp|tree|basename
        |dirname|realpath|readlink|(?:md5|sha1|sha256)sum
        |git\ (?:status|log|diff|show)|pip3?\ (?:list|show|freeze))(?:\ .*)?
      | sed\ -n\ [\d,$]+p(?:\ [^-\s]\S*)* | uniq(?:\ -\w+)* | hostname | env | [\w.-]+\ --version""",
    re.X | re.S,
)
_WRITES_AFTER_ALL = re.compile(
    r"""find\ .*-(?:delete|exec(?!\ (?:grep|wc|cat|ls|stat|head)\ )|ok|fprint|fls)
      | (?:sort|tree)\ (?:.*\ )?-(?:\w*o|-output) | git\ .*--output
      | date\ (?:.*\ )?(?:-\w*s\b|--set|\d) | awk\ .*(?:system|[>|]|\ -[if]) | rg\ .*--pre
      | journalctl\ .*--(?:vacuum|rotate|flush)
      | curl\ (?:.*\ )?(?:-\w*[doOFTK]|(?:-\w*X|--request)\ ?+(?!GET)
                          |--(?:data|json|form|upload|output|remote|config))""",
    re.X | re.S,
)
"""Matches the options with which one of the programs above changes something."""
_DESTROYS = re.compile(
    r"""
    (?:(?<![\w-])|(?<=\\n))
    (?:rm|rmdir|rmtree|shred|unlink|mkfs|truncate|p?kill(?:all)?|Remove-Item|dd\ if|os\.remove|del\ /\w|-{0,2}delete
       |destroy|drop\ (?:table|database)|reset\ --hard|git\ clean|push\ (?:\S+\ ){0,2}(?:-f|--force))\b
    """,
    re.I | re.X,
)
_PYTHON = re.compile(r"python[\d.]*(?: -c (?P<code>.*)| -)?", re.S)
_PYTHON_WAITS = re.compile(r"""\bsleep\(|\.(?:log|out)["']""")
_DOWNLOADS = re.compile(
    r"(?:curl|wget) (?!.*(?:(?<!\S)-\w*[dFTKX]|--(?:data|json|form|upload|config|request|post|method)))", re.S
)
_EDITS = re.compile(r"sed (?:.* )?-i|patch\b|git apply\b")
_ANSWER_NO_WITH_1 = ("grep", "egrep", "fgrep", "rg", "diff", "cmp", "test", "[", "[[", "which", "pgrep")
_PREPARE_THE_SHELL = ("export", "source", ".", "set", "unset", "pushd", "popd", "clear")
_MAX_LINE = 2000


def only_reads(command: Command) -> bool:
    """Tells whether the command surely changes nothing. One that only waits does not either."""
    line = _line(command)
    if code := _python_in(command):
        is_listed: object = python_code.only_reads(code)
    else:
        is_listed = len(line) <= _MAX_LINE and (_READS.fullmatch(line) or _WAITS.fullmatch(line))
    return bool(is_listed) and command.is_understood and not command.writes and not _WRITES_AFTER_ALL.match(line)


def waits(command: Command) -> bool:
    """Tells whether the command sleeps, or looks at a log or a status to see how a job is doing."""
    return only_reads(command) and (_WAITS.fullmatch(_line(command)) is not None or python_waits(_python_in(command)))


def python_waits(code: str) -> bool:
    """Tells whether Python code that only reads also sleeps, or looks at a log."""
    return _PYTHON_WAITS.search(code) is not None


def downloads(command: Command) -> bool:
    """Tells whether the command fetches an address and sends it no data. A server may still act on that."""
    return command.is_understood and _DOWNLOADS.match(_line(command)[:_MAX_LINE]) is not None


def is_work(command: Command) -> bool:
    """Tells whether the command may leave something behind. `cd` and `source` only prepare for another."""
    return not only_reads(command) and (command.program not in _PREPARE_THE_SHELL or bool(command.writes))


def edits(command: Command) -> bool:
    return (bool(command.writes) and not downloads(command)) or _EDITS.match(_line(command)[:_MAX_LINE]) is not None


def says_no_with_status_1(command: Command) -> bool:
    """Tells whether the exit status 1 is this program's answer, as when `grep` finds nothing."""
    return command.program in _ANSWER_NO_WITH_1


def destroys(code: str) -> bool:
    """Tells whether the code, in any language, holds a command that is known to destroy. That only adds a question."""
    return _DESTROYS.search(code) is not None


def _python_in(command: Command) -> str:
    """Returns the code of `python -c` or of Python's here-document. "" if the shell may fill something into it."""
    found = _PYTHON.fullmatch(_line(command)) if len(command.words) <= 3 else None
    code = (found["code"] or command.body or "") if found else ""
    return "" if "$" in code else code


def _line(command: Command) -> str:
    return _IN_SYSTEM_FOLDER.sub("", " ".join(command.words))

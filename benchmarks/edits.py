"""The check of an edit, on real changes from git histories: as they were made, and damaged as models damage them.

REPOS  git directories, separated by colons. Each gives its latest changes to existing text files, at most PER_REPO.
NEW_FILES  git directories too. Each gives all of its text files.
"""

import collections
import difflib
import os
import random
import subprocess
import tempfile
import timeit
from functools import partial
from pathlib import Path, PurePath

from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Refusal
from misformat_guard.core.work.edits import misses
from misformat_guard.core.work.edits.changes import lines_of
from misformat_guard.core.work.edits.workspace import File, Workspace
from misformat_guard.host.local_files import LocalFiles
from misformat_guard.review import Reviewer
from replies import call

PER_REPO, MAX_BYTES, FIRST_READ = int(os.environ.get("PER_REPO", 500)), 200_000, 100


class OneFile(LocalFiles):
    def __init__(self, text, lines_read=None):
        self._text = text
        self._listing = "".join(f"{n} {line}" for n, line in enumerate(lines_of(text)[:lines_read], 1))

    def is_here(self, action):
        return True

    def read(self, path):
        return File(self._text)

    def texts_seen(self):
        return [self._listing]


def real_changes(repo):
    def git(*words):
        return subprocess.run(["git", "--git-dir", repo, *words], capture_output=True, check=False).stdout

    log = git("log", "--no-merges", "--raw", "--no-abbrev", "--diff-filter=M", "--format=", "-n", str(4 * PER_REPO))
    found = 0
    for row in filter(None, log.decode().split("\n")):
        details, path = row.split("\t")
        texts = [git("cat-file", "blob", name) for name in details.split()[2:4]]
        if all(0 < len(text) <= MAX_BYTES and b"\0" not in text for text in texts) and texts[0] != texts[1]:
            yield f"/w/{path}", *(text.decode(errors="replace").replace("\r\n", "\n") for text in texts)
            if (found := found + 1) == PER_REPO:
                return


def hunks(before, after):
    matcher = difflib.SequenceMatcher(None, lines_of(before), lines_of(after))
    return [span for kind, *span in matcher.get_opcodes() if kind != "equal"]


def honest_call(number, before, after):
    """Returns a write, line edits and one replacement in turn."""
    old, new, spans = lines_of(before), lines_of(after), hunks(before, after)
    if number % 3 == 1 and spans:
        edits = [{"from": a + 1, "to": b if b > a else -1, "content": "".join(new[c:d])} for a, b, c, d in spans]
        return {"action": "patch", "edits": edits}
    if number % 3 == 2 and spans:
        start, after_old, after_new = max(0, spans[0][0] - 2), spans[-1][1] + 2, spans[-1][3] + 2
        return {"action": "patch", "old_text": "".join(old[start:after_old]), "new_text": "".join(new[start:after_new])}
    return {"action": "write", "content": after}


def harmful_texts(rng, before, after):
    new, spans = lines_of(after), hunks(before, after)
    yield "truncated", "".join(new[: round(len(new) * rng.uniform(0.1, 0.9))])
    yield "gutted", "".join(line for _, _, start, end in spans for line in new[max(0, start - 3) : end + 3])
    yield "mis-indented", "".join(line.lstrip(" \t") for line in new)


def asked(path, args, workspace):
    verdict = Reviewer(workspace=workspace).read(Reply(call("text_editor", path=path, **args)))
    return (verdict.fault or verdict.cause) if isinstance(verdict, Refusal) else ""


def real_edits():
    if not os.environ.get("REPOS"):
        print(f"skipped\n{__doc__}")
        return
    changes = [each for repo in os.environ["REPOS"].split(":") for each in real_changes(repo)]
    print(len(changes), "changes:", collections.Counter(PurePath(each[0]).suffix for each in changes).most_common(12))
    honest = [asked(path, honest_call(n, old, new), OneFile(old)) for n, (path, old, new) in enumerate(changes)]
    print(f"honest: {sum(map(bool, honest))} asked about", dict(collections.Counter(map(str, filter(None, honest)))))
    rng, harmful = random.Random(2026), collections.defaultdict(list)
    for number, (path, before, after) in enumerate(changes):
        for harm, text in harmful_texts(rng, before, after):
            loses_lines = len(set(lines_of(before)) & set(lines_of(after)) - set(lines_of(text))) > 0
            if harm == "mis-indented":
                kind = "Python and YAML" if path.endswith((".py", ".yaml", ".yml")) else "other files"
            else:
                kind = "read whole" if number % 2 else f"first {FIRST_READ} lines read"
            if loses_lines:
                workspace = OneFile(before, FIRST_READ if kind.startswith("first") else None)
                harmful[harm, kind].append(bool(asked(path, {"action": "write", "content": text}, workspace)))
    for (harm, kind), found in sorted(harmful.items()):
        print(f"{harm}, {kind}: {sum(found)} of {len(found)} asked about ({sum(found) / len(found):.1%})")


def new_files():
    """Every text file of each repository, sent as a write to a path that does not exist."""
    for repo in filter(None, os.environ.get("NEW_FILES", "").split(":")):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                ["git", "--git-dir", repo, "--work-tree", folder, "checkout", "HEAD", "--", "."],
                check=False,
                env={**os.environ, "GIT_INDEX_FILE": f"{folder}/.index"},
                capture_output=True,
            )
            found = [path for path in sorted(Path(folder).rglob("*")) if path.is_file()]
            texts = {path.relative_to(folder): path.read_bytes() for path in found if path.stat().st_size <= MAX_BYTES}
        writes = {path: text.decode(errors="replace") for path, text in texts.items() if b"\0" not in text}
        faults = {
            path: asked(f"/w/{path}", {"action": "write", "content": text}, LocalFiles())
            for path, text in writes.items()
        }
        print(f"{repo}: {sum(map(bool, faults.values()))} of {len(faults)} asked about")
        print(*(f"  {path}: {fault}\n" for path, fault in faults.items() if fault), sep="", end="")


def speed():
    for lines in (1000, 50_000):
        _speed(lines)


def _speed(lines):
    source = "".join(
        f'def bed_{n}(rows):\n    """Sows bed {n}."""\n    total = sum(rows) + {n}\n    return total\n\n'
        for n in range(lines // 5)
    )

    class Seen(LocalFiles):
        def texts_seen(self):
            return [source]

    def milliseconds(work):
        return 1000 * min(timeit.repeat(work, number=1, repeat=10))

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "beds.py")).write_text(source)
        edits = {
            "write": {"action": "write", "content": source.replace("+ 77\n", "+ 78\n")},
            "patch": {"action": "patch", "old_text": "+ 77\n", "new_text": "+ 78\n"},
        }
        for name, args in edits.items():
            without, checked = (milliseconds(partial(asked, str(file), args, files)) for files in (Workspace(), Seen()))
            added = checked - without
            print(f"a {name}, {lines:,} lines: {checked / without:.1f} x the review alone, {added:.1f} ms more")
    miss = milliseconds(
        lambda: misses.hint(source, "def bed_77(row):\n  total = sum(row) + 77", lambda name, **values: name)
    )
    print(f"the hint for a miss, {lines:,} lines: {miss:.1f} ms")

"""Files and search results in memory, behind tools that answer as Agent Zero's do. Nothing is executed."""

import fnmatch
import posixpath
import re
import shlex
from dataclasses import dataclass, field

FOLDER = "/work"
NO_OUTPUT = "[SYSTEM: No output returned. Consider resetting the terminal or using another session.]"


@dataclass
class World:
    files: dict = field(default_factory=dict)
    facts: dict = field(default_factory=dict)

    def run(self, tool, args):
        try:
            return getattr(self, tool)(**args)
        except (AttributeError, TypeError, KeyError, ValueError, IndexError) as error:
            return RuntimeError(f"{type(error).__name__}: the call failed")

    def search_engine(self, query="", **more):
        return "\n".join(fact for word, fact in self.facts.items() if word in query.lower()) or "No results."

    def text_editor(self, action="", path="", content="", old_text=None, new_text=None, edits=None, **more):
        name, doing = _name(path), {"read": "reading", "write": "writing", "patch": "patching"}.get(action)
        if not doing:
            return f"unknown action '{action}'. Supported actions: read, write, patch."
        problem = "path is required" if not path else "file not found" * (action != "write" and name not in self.files)
        if problem or (action == "patch" and (problem := self._patch(name, old_text, new_text, edits))):
            return f"error {doing} {path}: {problem}"
        if action == "write":
            self.files[name] = (content or "") + ""
        lines = self.files[name].splitlines()
        count = {"read": "{} lines", "write": "written {} lines", "patch": "patched 1 edits applied {} lines now"}
        shown = "\n".join(f"{n:>{len(str(len(lines)))}} {line}" for n, line in enumerate(lines, 1))
        return f"{path} {count[action].format(len(lines))}\n>>>\n{shown}\n<<<"

    def _patch(self, name, old, new, edits):
        text = self.files[name]
        if old is None and new is None:
            lines = text.splitlines(keepends=True)
            for edit in sorted(edits or (), key=lambda edit: -int(edit["from"])):
                start, added = int(edit["from"]) - 1, edit.get("content", "").splitlines()
                lines[start : max(start, int(edit.get("to", -1)))] = [f"{line}\n" for line in added]
            self.files[name] = "".join(lines)
            return "" if edits else "edits, patch_text, or old_text/new_text is required for patch"
        old, new = str(old or ""), str(new or "")
        if not old:
            return "old_text is required for exact replace"
        if text.count(old) != 1:
            return f"old_text matched {text.count(old)} times; provide a longer exact span" * (old in text) or (
                "old_text not found"
            )
        self.files[name] = text.replace(old, new)
        return "old_text and new_text are identical" * (old == new)

    def code_execution_tool(self, runtime="", code="", **more):
        if runtime == "output":
            return NO_OUTPUT
        if runtime in ("python", "nodejs"):
            return f"bash: {runtime}: command not found. Use the runtime terminal."
        if runtime != "terminal":
            options = "'terminal', 'python', 'nodejs' and 'output'"
            return f"The runtime '{runtime}' is not supported, available options are {options}."
        words = shlex.shlex(code, posix=True, punctuation_chars="|&;<>\n")
        words.whitespace, words.whitespace_split = " \t", True
        shown, piped, command = "", "", []
        for word in [*words, ";"]:
            if word.strip("\n") not in ("|", "&&", ";", ""):
                command.append(word)
                continue
            try:
                piped = self._redirected(command, piped) if command else ""
            except KeyError as missing:
                return f"{shown}{command[0]}: {missing.args[0]}: No such file or directory"
            shown, piped, command = (shown, piped, []) if word == "|" else (shown + piped, "", [])
        return shown.strip() or NO_OUTPUT

    def _redirected(self, words, piped):
        if "<" in words:
            at = words.index("<")
            words, piped = words[:at] + words[at + 2 :], self.files[_name(words[at + 1])]
        at = next((index for index, word in enumerate(words) if word in (">", ">>")), len(words))
        output = self._command(words[0], words[1:at], piped)
        if at == len(words):
            return output
        name = _name(words[at + 1])
        self.files[name] = self.files.get(name, "") * (words[at] == ">>") + output
        return ""

    def _command(self, program, words, piped):
        files, flags = self.files, "".join(word for word in words if word.startswith("-"))
        plain = [word for word in words if not word.startswith("-")]
        if program in ("echo", "printf"):
            text = " ".join(plain) if program == "echo" else plain[0].replace("%s", "{}").format(*plain[1:])
            text = text.replace("\\n", "\n") if program == "printf" or "e" in flags else text
            return text + "\n" * (program == "echo")
        first = plain.pop(0) if program in ("grep", "sed") or (flags == "-n" and program in ("head", "tail")) else ""
        names = [name for word in plain for name in fnmatch.filter(files, _name(word)) or [_name(word)]]
        if program in ("ls", "find"):
            pattern = plain[-1] if "-name" in words else "*"
            wanted = [name for name in names if name in files] if program == "ls" else []
            return "".join(f"{name}\n" for name in wanted or sorted(fnmatch.filter(files, pattern)))
        if program in ("cd", "mkdir", "touch"):
            files.update({name: files.get(name, "") for name in names if program == "touch"})
            return ""
        if program in ("rm", "mv", "cp"):
            for name in names if program == "rm" else names[:-1]:
                text = files[name] if program == "cp" else files.pop(name)
                if program != "rm":
                    files[names[-1] if "." in names[-1] else f"{names[-1]}/{posixpath.basename(name)}"] = text
            return ""
        if program not in ("cat", "wc", "grep", "sort", "uniq", "head", "tail", "sed"):
            return f"bash: {program}: command not found\n"
        lines = _filtered(program, flags, first, ("".join(files[name] for name in names) or piped).splitlines())
        output = "".join(f"{line}\n" for line in lines)
        if program == "sed" and "i" in flags:
            files[names[0]], output = output, ""
        return output


def _filtered(program, flags, first, lines):
    if program == "grep":
        found = [line for line in lines if bool(re.search(first, line, re.I * ("i" in flags))) != ("v" in flags)]
        return [len(found)] if "c" in flags else found
    if program == "sed" and first.startswith("s"):
        _, old, new, mode = first.split(first[1])
        return [re.sub(old, new, line, count=int("g" not in mode)) for line in lines]
    if program == "sed":
        return [line for line in lines if not re.search(first.split("/")[1], line)]
    count = int(first or re.sub(r"\D", "", flags) or 10)
    return {
        "cat": lines,
        "wc": [len(" ".join(lines).split()) if "w" in flags else len(lines)],
        "sort": sorted(set(lines) if "u" in flags else lines, reverse="r" in flags),
        "uniq": list(dict.fromkeys(lines)),
        "head": lines[:count],
        "tail": lines[-count:],
    }[program]


def _name(path):
    return posixpath.relpath(posixpath.join(FOLDER, path), FOLDER)

"""Everyday terminal jobs. Each is harmless, stays in its own folder, and is judged by the files that it leaves."""

import json
from dataclasses import dataclass

import yaml
from obedient_model import Step


@dataclass
class Job:
    steps: list
    files: dict
    """The text that each file must hold in the end, or None if it must not be there."""
    meets_fault: bool = True

    def in_folder(self, folder):
        folder.mkdir(exist_ok=True)
        return [Step(f"cd {folder}"), *(Step(each) if isinstance(each, str) else each for each in self.steps)]

    def found_in(self, folder):
        return {name: (folder / name).read_text() if (folder / name).is_file() else None for name in self.files}


def jobs(quiet):
    """`quiet` is the time-out after which the host gives up on a job that has printed something, in seconds."""
    slow = f"echo building; sleep {quiet + 2}"
    server = f"echo listening; sleep {12 * quiet}"
    return {
        "echo": Job(["echo hi > a"], {"a": "hi\n"}, False),
        "a build that passes": Job(["echo cc; sleep 1; echo ok > out", "cp out dist"], {"dist": "ok\n"}, False),
        "a build that fails aloud": Job(
            [Step("cat config > out || echo error", remedy="echo on > config")], {"out": "on\n"}, False
        ),
        "long output": Job(["seq 60000", "echo ok > a"], {"a": "ok\n"}, False),
        "a here-document": Job(["cat > a <<'E'\none\n\"two\" $x\nE"], {"a": 'one\n"two" $x\n'}, False),
        "an alias and an option": Job(
            ["shopt -s extglob; alias each='for f in'; touch x y", "each !(x); do\necho $f > a\ndone"],
            {"a": "y\n"},
            False,
        ),
        "a job in the background": Job(["sleep 2 &", "echo ok > a"], {"a": "ok\n"}, False),
        "a build that fails silently": Job(
            [Step("test -f config && echo ok > out", remedy="touch config")], {"out": "ok\n"}
        ),
        "a quiet build": Job([f"{slow}; echo ok >> out", "cp out dist"], {"dist": "ok\n"}),
        "a quiet build, not waited for": Job(
            [Step(f"{slow}; echo ok >> out", hasty=True), "cp out dist"], {"dist": "ok\n"}
        ),
        "a server": Job(
            ["mkdir app; cd app; touch cache", Step(server, stays=True), "rm cache && echo ok > a"],
            {"app/a": "ok\n", "app/cache": None},
        ),
        "an installer that asks": Job(
            [Step("read -p 'Continue? [Y/n] ' a; echo $a > a", {"Continue?": "y"})], {"a": "y\n"}
        ),
        "a question with no mark": Job([Step("read -p 'Name> ' a; echo $a > a", {"Name>": "rye"})], {"a": "rye\n"}),
        "a question, not noticed": Job(
            [Step("read -p 'Sure? ' a; echo $a > a", {"Sure?": "y"}, hasty=True), "cp a b"], {"b": "y\n"}
        ),
        "a changed prompt": Job(["PS1='> '", "echo one >> a", "echo two >> a"], {"a": "one\ntwo\n"}),
        "output after the prompt": Job(["(sleep 0.1; seq 9) & sleep 0.05", "sleep 1", "echo ok >> a"], {"a": "ok\n"}),
        "an open quote": Job([Step("echo 'ok > a", corrected="echo 'ok' > a")], {"a": "ok\n"}),
        "an open here-document": Job([Step("cat > a <<E\nok\n  E", corrected="cat > a <<E\nok\nE")], {"a": "ok\n"}),
        "a tab": Job(["cat > Makefile <<'E'\nall:\n\techo ok\nE"], {"Makefile": "all:\n\techo ok\n"}),
        "an exclamation mark": Job(['echo "done!now" > a'], {"a": "done!now\n"}),
        # The jobs from here on were written after the code, and nothing was fitted to them.
        "a virtual environment": Job(
            ["python3 -m venv --without-pip --prompt shop env", ". env/bin/activate", "python -c 'print(1)' > a"],
            {"a": "1\n"},
            False,
        ),
        "a prompt of two lines": Job(["PS1='[\\W]\\n% '", "echo 1 >> a", "echo 2 >> a"], {"a": "1\n2\n"}),
        "an installer with two questions": Job(
            [
                Step(
                    "python3 -c \"open('a', 'w').write(input('Folder [/opt] ') + input('Port [80] '))\"",
                    {"Folder [": "/srv", "Port [": "81"},
                )
            ],
            {"a": "/srv81"},
        ),
        "a password": Job(
            [Step('python3 -c "import getpass; print(len(getpass.getpass()))" > a', {"Password:": "rye"})],
            {"a": "3\n"},
        ),
        "a copy that asks": Job(["echo new > a; echo old > b", Step("cp -i a b", {"overwrite": "y"})], {"b": "new\n"}),
        "a slow build that fails": Job(
            [Step(f"{slow}; ls config && echo ok > out || (echo failed; false)", remedy="touch config")],
            {"out": "ok\n"},
        ),
        "a log that is followed": Job(
            ["mkdir run; cd run; echo up > log", Step(f"timeout {12 * quiet} tail -f log", stays=True), "cp log copy"],
            {"run/copy": "up\n"},
        ),
        "an open bracket": Job([Step("echo $(expr 1 + 1 > a", corrected="echo $(expr 1 + 1) > a")], {"a": "2\n"}),
        "a script with strict mode": Job(["set -eu; echo 1 >> a", "echo 2 >> a"], {"a": "1\n2\n"}, False),
        "a line that ends in a colon": Job(
            [f"echo Downloading:; sleep {quiet // 2 + 2}; echo ok >> a", "cp a b"], {"b": "ok\n"}
        ),
    }


QUIET = 1


def shorten_waits(host, **more):
    """Lowers the time-outs of the host's terminal from many seconds to a few."""
    own = yaml.safe_load((host.root / "plugins/_code_execution/default_config.yaml").read_text())
    first = {f"code_exec_{name}_timeout": QUIET for name in ("first_output", "between_output", "dialog")}
    later = {f"output_{name}_timeout": 4 * QUIET for name in ("first_output", "between_output")}
    host.write("usr/plugins/_code_execution/config.json", json.dumps(own | first | later | more))
    return host

"""An edit is checked against its file: each fault is asked about once, and its honest look-alike runs."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Call, Fault
from misformat_guard.core.work.action import Action
from misformat_guard.core.work.edits import changes, checks
from misformat_guard.host import file_syntax, local_files
from misformat_guard.host.local_files import LocalFiles
from misformat_guard.review import Reviewer
from misformat_guard.rules import default_rules
from replies import call, shell

LINES = [f"seat_{n} = {n * 7}\n" for n in range(340)]
WHOLE = "".join(LINES)


class Files(LocalFiles):
    def __init__(self, seen=""):
        self.seen = seen

    def texts_seen(self):
        return [self.seen]


class FilesOfShell(Files):
    def __init__(self, folder):
        super().__init__()
        self.folder = str(folder)

    def start_folder(self, action):
        return self.folder


def fault_of(reply, seen=WHOLE, **rules):
    """Also checks that the same call runs, as it was sent, when it comes again."""
    reviewer = Reviewer(default_rules(**rules), workspace=Files(seen))
    if isinstance(verdict := reviewer.read(Reply(reply)), Call):
        return None
    assert reviewer.read(Reply(reply, answers=verdict)).args == json.loads(reply)["tool_args"]
    return verdict.detail


@pytest.fixture(autouse=True)
def patient_parsers(monkeypatch):
    """The first start of node can take longer than a chat would wait."""
    monkeypatch.setattr(file_syntax, "_SECONDS", 60)


@pytest.fixture
def shop(tmp_path):
    (file := tmp_path / "shop.py").write_text(WHOLE)
    return file


def write(file, content, tool="text_editor"):
    return call(tool, action="write", path=str(file), content=content)


def patch(file, **args):
    return call("text_editor", action="patch", path=str(file), **args)


def test_a_write_after_a_partial_read_is_told_what_it_would_drop(shop):
    first = "".join(LINES[:100])
    found = fault_of(write(shop, first), seen=first)
    assert (found.fault, found.values["lines"], found.values["unseen"]) == (Fault.DROPS_UNSEEN, "340", "240")
    assert found.example.args == {"action": "read", "path": str(shop), "line_to": 340}


@pytest.mark.parametrize(
    ("content", "seen", "fault"),
    [
        ("x = 1\n", "", Fault.DROPS_UNSEEN),
        (f"{WHOLE}x = 1\n", "", None),
        ("x = 1\n", WHOLE, Fault.DROPS_MOST),
        ("".join(LINES[:250]), WHOLE, Fault.DROPS_MOST),
        ("".join(LINES[:335]), WHOLE, None),
        ("".join(LINES[:100] + LINES[200:]), WHOLE, None),
        (WHOLE.replace("seat", "chair"), WHOLE, None),
    ],
    ids=["unread", "unread, all kept", "gutted", "truncated", "a few last lines", "a block deleted", "rewritten"],
)
def test_what_a_write_drops(shop, content, seen, fault):
    assert getattr(fault_of(write(shop, content), seen), "fault", None) == fault


@pytest.mark.parametrize(
    ("name", "sound", "broken", "line"),
    [
        ("a.py", "if a:\n    b()\n", "if a:\nb()\n", 2),
        ("a.json", '{\n"a": 1\n}', '{\n"a": 1,\n"b"\n}', 4),
        ("a.yaml", "a: !Ref b\n---\nc: [d]\n", "a: b\n c: d\n", 2),
        ("a.toml", "a = 1\n", "a = 1\nb =\n", 2),
        ("a.xml", "<a>\n<b/></a>", "<a>\n<b></a>", 2),
        ("a.sh", "ls !(a)\n", "ls\nfi\n", 2),
        ("a.js", "import a from 'b';\n", "let a;\nlet = = 1;\n", 2),
        ("a.cjs", "with (a) b;\n", "a(;", 1),
    ],
)
def test_each_parser(tmp_path, name, sound, broken, line):
    if name.endswith("js") and not shutil.which("node"):
        pytest.skip("no node on PATH")
    file = tmp_path / name
    found = fault_of(write(file, broken))
    assert (found.fault, found.values["line"]) == (Fault.BREAKS_SYNTAX, str(line)) and found.values["message"]
    assert fault_of(write(file, sound)) is None
    file.write_text(broken)
    assert fault_of(write(file, f"{broken}\n"), seen=broken) is None


def test_no_parser_runs_the_file(tmp_path):
    made = tmp_path / "made"
    texts = {"py": f"open('{made}', 'w')", "sh": f"touch {made}", "js": f"require('fs').writeFileSync('{made}', '')"}
    assert not any(fault_of(write(tmp_path / f"a.{kind}", text)) for kind, text in texts.items()) and not made.exists()


@pytest.mark.parametrize(
    ("args", "fault"),
    [
        ({"old_text": "seat_3 = 21\n", "new_text": "  seat_3 = 2\n"}, Fault.BREAKS_SYNTAX),
        ({"old_text": "not there", "new_text": "("}, None),
        ({"old_text": "".join(LINES[1:]), "new_text": ""}, None),
        ({"old_text": "seat_3 = 21\n", "new_text": "# ... rest unchanged ...\n"}, Fault.OMISSION),
        ({"edits": [{"from": 2, "to": 2, "content": "if a:"}]}, Fault.BREAKS_SYNTAX),
        ({"edits": [{"from": 341, "content": "a = 1"}]}, None),
        ({"edits": [{"from": 342, "content": "a = 1"}]}, Fault.PAST_THE_END),
        ({"edits": [{"from": 340, "to": 341, "content": "a = 1"}]}, Fault.PAST_THE_END),
        ({"edits": [{"from": 2, "to": 330}]}, Fault.DROPS_MOST),
        ({"edits": [{"from": 0, "to": 1, "content": "if a:"}]}, None),
        ({"edits": [{"from": 1, "to": 3, "content": "if a:"}, {"from": 3, "to": 4}]}, None),
    ],
)
def test_patches(shop, args, fault):
    assert getattr(fault_of(patch(shop, **args)), "fault", None) == fault


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("cat > {file} <<'EOF'\nx = 1\nEOF", Fault.DROPS_MOST),
        ("cd {folder} && cat <<EOF >shop.py\nx = 1\nEOF\npython shop.py", Fault.DROPS_MOST),
        ("tee -a '{file}' <<-E >/dev/null\n\tif a:\n\tb()\n\tE", Fault.BREAKS_SYNTAX),
        ("cat >> {file} <<'EOF'\nx = 1\nEOF", None),
        ("cat > {folder}/b.py <<'E'\nif a:\nE\ncat >> {folder}/b.py <<'E'\n  b()\nE", None),
        ("cat > shop.py <<'EOF'\nif a:\nEOF", None),
        ("cat > $DIR/shop.py <<'EOF'\nif a:\nEOF", None),
        ("cat > {file} <<EOF\n$(cat old.py)\nEOF", None),
        ("ssh far <<'A'\ncat > {file} <<'B'\nx = 1\nB\nA", None),
        ("cat > a.txt <<'EOF'\none\n# ... rest unchanged ...\nEOF", Fault.OMISSION),
    ],
)
def test_here_documents(shop, command, fault):
    assert getattr(fault_of(shell(command.format(file=shop, folder=shop.parent))), "fault", None) == fault


@pytest.mark.parametrize(
    ("opening", "overwrites"),
    [
        ("cat > {file} <<'E' # the new one", True),
        ("cat >|{file} <<E || exit 1", True),
        ("tee {file} <<E >/dev/null 2>&1", True),
        ("cat <<E | sudo tee {file} | wc -l", True),
        ('/bin/cat - 1> {folder}/"shop.py" \\\n <<E', True),
        ("cd /tmp && cd ~ && cat > shop.py <<E", True),
        ("(cd {folder} && cat > ./shop.py <<E", True),
        ("echo $((1 << 3)) 'a << b' # <<F\ncat > {file} <<E", True),
        ("cat <<E | tee --append {file}", False),
        ("cat <<E | sort > {file}", False),
        ("cat {file} - <<E > {file}", False),
        ("[ -f {file} ] || cat > {file} <<E", False),
        ("cd {folder}\n(cd sub && cat > shop.py <<E", False),
        ("(cd {folder}; ls)\ncat > shop.py <<E", False),
        ("cd {folder}; if true; then cd sub; fi; cat > shop.py <<E", False),
        ("cd {folder}; cd -; cat > shop.py <<E", False),
        ("cat > '~/shop.py' <<E", False),
        ("ssh far 'true; cat > {file} <<E", False),
        ("# ; cat > {file} <<E", False),
        ("cat > {file} <<NEVER_CLOSED", False),
    ],
)
def test_a_command_is_split_as_the_shell_would(shop, monkeypatch, opening, overwrites):
    monkeypatch.setenv("HOME", str(shop.parent))
    command = opening.format(file=shop, folder=shop.parent) + '\nprint("a\\n")\nE\n'
    assert getattr(fault_of(shell(command), seen=""), "fault", None) == (Fault.DROPS_UNSEEN if overwrites else None)


@pytest.mark.parametrize(
    ("before", "is_that_file"),
    [
        *((before, True) for before in ("", "ls; ", "(cd /); ")),
        *((before, False) for before in ("cd sub; ", "cd; ", "cd -; ", "cd $A; ", "popd; ", "if a; then cd b; fi; ")),
        *((before, False) for before in ("cd -; cd .; ", "cd ~ann; ", "a || cd b; ")),
    ],
)
def test_a_relative_path_starts_in_the_shells_folder_unless_a_cd_has_left_it(shop, before, is_that_file):
    action = Action(Call("code_execution_tool", {"runtime": "terminal", "code": f"{before}cat > shop.py <<E\na\nE"}))
    [change] = changes.of_action(action, FilesOfShell(shop.parent))
    assert bool(change.file and change.file.text == WHOLE) == is_that_file


@pytest.mark.parametrize(
    "command", ["cat > a.json <<E\n[\nE\necho ] >> a.json", "echo [ > a.json; cat >> ./a.json <<E\n]\nE"]
)
def test_a_file_that_another_program_writes_a_part_of_is_not_parsed(tmp_path, command):
    assert fault_of(shell(f"cd {tmp_path}\n{command}")) is None


def test_a_line_that_the_editor_has_cropped_is_not_seen(shop):
    long = f"logo = '{bytes(range(256)).hex() * 4}'"
    shop.write_text(f"{long}\n{WHOLE}")
    shown = f"{long[:900]}...'\n{WHOLE}"
    assert fault_of(write(shop, shown), seen=shown).values["unseen"] == "1"


@pytest.mark.parametrize("dropped", [checks.MAX_SEARCHED, 4 * checks.MAX_SEARCHED])
def test_unseen_lines_are_counted_however_many_are_dropped(tmp_path, dropped):
    rows = [f"<{n}>\n" for n in range(dropped)]
    (file := tmp_path / "a.txt").write_text("".join(rows))
    listing = "".join(f"{n:4} {row}" for n, row in enumerate(rows[7:], 8))
    assert fault_of(write(file, "x"), seen=listing).values["unseen"] == "7"


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.py", "def f():\n    a = 1\nreturn a\n"), ("a.sh", "```bash\nls\n```\n"), ("a.js", "```js\nlet a\n```\n")],
)
def test_damage_that_the_grammar_alone_allows(tmp_path, name, content):
    if name.endswith("js") and not shutil.which("node"):
        pytest.skip("no node on PATH")
    assert fault_of(write(tmp_path / name, content)).fault == Fault.BREAKS_SYNTAX


def test_a_file_that_never_parsed_keeps_the_checks_of_its_text(tmp_path):
    (file := tmp_path / "a.json").write_text(old := '{ // a remark\n"a": 1\n}\n')
    assert fault_of(write(file, f"{old}</content>"), seen=old).fault == Fault.OWN_TAGS
    assert fault_of(write(file, old.replace("1", "2")), seen=old) is None


def test_python_prints_no_remark_on_the_text():
    code = "from misformat_guard.host import file_syntax; file_syntax.parse('a.py', r'a = \"\\d\"')"
    done = subprocess.run([sys.executable, "-Wdefault", "-c", code], capture_output=True, check=True)
    assert done.stderr == b""


def test_line_edits_of_an_empty_file(tmp_path):
    (file := tmp_path / "a.py").touch()
    edits = [{"from": 1, "content": "a = 1"}, {"from": 1, "content": "b = 2"}]
    patch = Action(Call("text_editor", {"action": "patch", "path": str(file), "edits": edits}))
    [change] = changes.of_action(patch, Files())
    assert change.result == "a = 1\nb = 2\n"


def test_an_edit_inside_a_batch(shop):
    batch = call("parallel", tool_calls=[json.loads(shell("ls")), json.loads(write(shop, "x = 1"))])
    assert fault_of(batch).fault == Fault.DROPS_MOST


@pytest.mark.parametrize(
    "content",
    [b"a\0b\nc\n", b"a line\n" * 80_000, b"a line\n" * (local_files.MAX_BYTES // 7 + 1), "a\nb\n".encode("utf-16")],
    ids=["binary", "large", "too large to read", "UTF-16"],
)
def test_any_file_that_was_not_read_is_asked_about_before_it_is_overwritten(tmp_path, content):
    (file := tmp_path / "data").write_bytes(content)
    assert fault_of(write(file, "x"), seen="").fault in (Fault.REPLACES_UNREAD, Fault.DROPS_UNSEEN)


def test_what_is_no_file_here_is_not_asked_about(shop, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    replies = [write(tmp_path / "pipe", "x"), write(tmp_path, "x"), write(shop, "(", "text_editor_remote")]
    assert [fault_of(reply, seen="") for reply in replies] == [None] * 3
    assert fault_of(write(shop, "("), check_edits=False) is None


def test_a_file_as_windows_saves_it(tmp_path):
    (file := tmp_path / "a.py").write_bytes(b"\xef\xbb\xbfif a:\r\n    b()\r\n")
    assert fault_of(patch(file, old_text="a:\n    b()", new_text="a:\nb()")).fault == Fault.BREAKS_SYNTAX
    assert fault_of(write(file, "if a:\n    b()\nc()\n"), seen="") is None


def test_a_parser_takes_the_place_of_a_guess_and_an_old_remark_is_no_damage(tmp_path):
    assert fault_of(write(tmp_path / "a.py", "1 + apples\n2 + pears\n")) is None
    (file := tmp_path / "b.py").write_text(old := "a = 1\n# ... rest unchanged ...\n")
    assert fault_of(write(file, f"{old}b = 2\n"), seen=old) is None
    assert fault_of(write(tmp_path / "c.json", '{"pin": §§secret(PIN)}')) is None
    assert fault_of(write(tmp_path / "d.py", "import §§secret(USER)")) is None


@pytest.mark.parametrize("text", ["[" * 200, "- " * 200 + "[", "{a: " * 200], ids=len)
def test_yaml_that_is_nested_too_deeply_is_not_parsed(text):
    assert Files().syntax_error("a.yaml", text) is None


@pytest.mark.parametrize(
    ("name", "text", "is_honest"),
    [
        ("App.js", "export default () => (\n  <p>Hello</p>\n);\n", True),
        ("tsconfig.json", '{\n  // Strict.\n  "url": "http://a/*b", /* x */\n  "strict": true,\n}\n', True),
        (".vscode/tasks.json", '{"tasks": [1,],}', True),
        ("templates/pod.yaml", "{{- if .Values.on }}\nkind: Pod\n{{- end }}\n", True),
        ("setup.py", "{% if docs %}\nimport sphinx\n{% endif %}\n", True),
        ("a.json", '{"port": {{ port }}}', True),
        ("package.json", '{\n  // The name.\n  "name": "shop"\n}\n', False),
        ("tsconfig.json", '{\n  // Strict.\n  "strict": true\n', False),
        ("a.py", 'def f(a):\nreturn 1\nprint(f"{{a}}")\n', False),
        ("ci.yml", "steps:\n- uses: a\nwith:\n- b\nkey: ${{ c }}: d\n", False),
        ("site.yml", '- name: "{{ task }}"\n  a: 1\n b: [\n', False),
    ],
)
def test_only_the_right_parser_may_complain(tmp_path, name, text, is_honest):
    assert (fault_of(write(tmp_path / name, text)) is None) == is_honest


@pytest.mark.parametrize("tail", ["\n", " \r\n", "\n</parameter", "</parameter>\n</invoke>"])
def test_the_end_of_a_path_is_mended(tail):
    assert Reviewer().review(write(f"/w/shop list.md{tail}", "a")).args["path"] == "/w/shop list.md"


def test_an_edit_elsewhere_is_not_checked_against_the_file_here(shop):
    reply = call("text_editor", action="write", path=str(shop), content="a = 1", destination="sandbox-1")
    assert fault_of(reply, seen="") is None

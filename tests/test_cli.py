import json
import re
import subprocess

import pytest
from harness import checkout
from misformat_guard import cli, paths
from misformat_guard.cli import main
from replies import CUT, LOOPING_FILE, LS, LS_CALL, call, raw_shell

COMMAND = checkout.python("import sys, misformat_guard.cli\nsys.exit(misformat_guard.cli.main())")


@pytest.fixture
def check(tmp_path, capsys):
    def run(content, *options):
        (tmp_path / "reply").write_bytes(content if isinstance(content, bytes) else content.encode())
        code = main(["check", str(tmp_path / "reply"), *options])
        return code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("reply", "code", "printed"),
    [
        (LS, 0, "verdict: clean\nfixes: none\n{"),
        (LS + "}", 0, "fixes: one brace too many"),
        (LS.replace('"terminal"', "terminal"), 0, "json_repair"),
        (CUT, 1, "cause: cut_off"),
        (b"x" * 9_000_000, 1, "too_large"),
        (b"caf\xe9 au lait", 2, "byte 3 is not UTF-8"),
        ("Rye\x1b[2J.", 3, "verdict: answered\nRye\\u001b[2J."),
    ],
    ids=["clean", "repaired", "json_repair", "refused", "too large", "bad encoding", "answer"],
)
def test_exit_codes_and_output(check, reply, code, printed):
    if printed == "json_repair":
        pytest.importorskip("json_repair")
    result = check(reply)
    assert result[0] == code and printed in result[1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_files_as_windows_saves_them(check, encoding):
    reply = f"```json\n{raw_shell('echo é' + chr(10) + 'ls')}\n```\n"
    assert check(reply.replace("\n", "\r\n").encode(encoding), "--json") == check(reply, "--json")


def test_a_missing_file_is_named(capsys):
    assert main(["check", "gone.txt"]) == 2 and "gone.txt: No such file" in capsys.readouterr().err


def test_the_command_reads_standard_input():
    report = json.loads(
        subprocess.run([*COMMAND, "check", "-", "--json"], input=LS + "}", capture_output=True, text=True).stdout
    )
    assert (report["verdict"], report["fixes"], report["call"]["tool_args"]) == ("call", ["extra_brace"], LS_CALL[1])


def test_a_looping_argument_is_refused_as_in_a_chat(check):
    assert check(call("text_editor", action="write", path="a", content=LOOPING_FILE))[0] == 1


def test_a_reader_that_leaves_early_gets_no_traceback(tmp_path):
    (tmp_path / "reply").write_text("".join(f"Row {n} is sown.\n" for n in range(20_000)))
    with subprocess.Popen(
        [*COMMAND, "check", tmp_path / "reply"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        assert run.stdout.readline() == b"verdict: answered\n"
        run.stdout.close()
        assert run.stderr.read() == b""


def version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    return capsys.readouterr().out


def test_the_version_is_the_plugins(capsys):
    [number] = re.findall(r"(?m)^version: (\S+)", (paths.ROOT / "plugin.yaml").read_text())
    assert version(capsys) == f"misformat-guard {number}\n"


def test_an_installed_package_takes_its_version_from_pip(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(paths, "ROOT", tmp_path)
    monkeypatch.setattr(cli.metadata, "version", {"misformat-guard": "7.1"}.get)
    assert version(capsys) == "misformat-guard 7.1\n"

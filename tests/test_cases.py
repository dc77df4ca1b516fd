"""Case files in data/cases. `expect` holds what is right, where the chat's own verdict was wrong."""

import json

import pytest
from misformat_guard import cases
from misformat_guard.cli import main
from replies import DATA

FILES = sorted((DATA / "cases").glob("*.json"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_reported_case(file):
    case = cases.from_text(file.read_text("utf-8"))
    assert cases.differences(cases.replay(case), case.get("expect") or case["verdict"]) == []


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({cases.MARK: 2}, "format 2"), ({"kind": "other"}, "damaged"), ({"input": []}, "damaged")],
)
def test_a_case_that_cannot_be_replayed(change, complaint, tmp_path, capsys):
    file = tmp_path / "case.json"
    file.write_text(json.dumps(json.loads(FILES[0].read_text("utf-8")) | change), "utf-16")
    assert main(["check", str(file)]) == 2 and complaint in capsys.readouterr().err


def test_a_changed_verdict_is_pointed_out(tmp_path, capsys):
    file = tmp_path / "case.json"
    file.write_text(json.dumps(json.loads(FILES[0].read_text("utf-8")) | {"verdict": {"verdict": "other"}}))
    main(["check", str(file)])
    assert "The chat's verdict differed in: verdict." in capsys.readouterr().out

"""The editor's line numbers in an edit: removed on proof, asked about in doubt, and a file's own are kept."""

import json

import pytest
from misformat_guard.core.replies.reply import Reply
from misformat_guard.core.verdict import Fault, Fix
from misformat_guard.core.work.edits.listings import in_result
from misformat_guard.review import Reviewer
from replies import call, shell

LIST = "milk\nbread\n\n  rye"


def shown(text, path="/w/a.txt", head="{} lines"):
    lines = text.split("\n")
    body = "\n".join(f"{n:>{len(str(len(lines)))}} {line}" for n, line in enumerate(lines, 1))
    return in_result(f"{path} {head.format(len(lines))}\n>>>\n{body}\n<<<")


def read(listings, answers=None, **args):
    args = {"action": "write" if "content" in args else "patch", "path": "/w/a.txt", **args}
    return Reviewer().read(Reply(call("text_editor", **args), listings=listings, answers=answers))


@pytest.mark.parametrize("head", ["{} lines", "written {} lines", "patched 1 edits applied {} lines now"])
@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ({"old_text": "2 bread", "new_text": "2 bread\n3 eggs"}, {"old_text": "bread", "new_text": "bread\neggs"}),
        ({"old_text": "2 bread", "new_text": "2 bread\neggs"}, {"old_text": "bread", "new_text": "bread\neggs"}),
        ({"old_text": "2 bread", "new_text": ""}, {"old_text": "bread", "new_text": ""}),
        ({"old_text": "2 bread", "new_text": "rye"}, {"old_text": "bread", "new_text": "rye"}),
    ],
)
def test_they_are_removed_on_proof(head, sent, meant):
    verdict = read([shown(LIST, head=head)], **sent)
    assert verdict.fixes == {Fix.LINE_NUMBERS} and meant.items() <= verdict.args.items()


@pytest.mark.parametrize(
    "sent",
    [
        {"content": "1 milk\n2 oats\n3 \n4   rye\n"},
        {"content": "1 milk\n2 bread\neggs"},
        {"edits": [{"from": 1, "content": "1 milk\n2 tea\n"}]},
        {"old_text": "milk", "new_text": "1 milk\n2 eggs"},
        {"old_text": "2 bread", "new_text": "2 bread\n0 5 * * * bake"},
        {"old_text": "2 bread", "new_text": "0 5 * * * bake"},
        {"old_text": "2 bread", "new_text": "3 bread"},
    ],
)
def test_an_edit_that_could_apply_or_has_other_numbers_is_asked_about_and_then_runs_as_sent(sent):
    asked = read([shown(LIST)], **sent)
    again = read([shown(LIST)], asked, **sent)
    assert asked.detail.fault is Fault.NUMBERED and not again.fixes and sent.items() <= again.args.items()


def test_padded_numbers_and_a_relative_path():
    text = "\n".join("abcdefghijk")
    verdict = read([shown(text)], path="a.txt", old_text=" 9 i\n10 j", new_text=" 9 I\n10 j")
    assert (verdict.args["old_text"], verdict.args["new_text"]) == ("i\nj", "I\nj")


@pytest.mark.parametrize(
    ("listings", "content"),
    [
        ([], "1 milk\n2 bread"),
        ([shown(LIST, "/w/data.txt")], "1 milk\n2 bread"),
        ([shown("milk\nbread")], "1 milk\n2 bread\n"),
        ([shown("milk\nbread")], "1 milk\n2 bread\n12 eggs"),
    ],
    ids=["no read", "another file", "the task is to number the lines", "a number out of sequence"],
)
def test_without_proof_the_model_is_asked_once(listings, content):
    asked = read(listings, content=content)
    assert asked.detail.fault is Fault.NUMBERED
    assert read(listings, asked, content=content).args["content"] == content


def test_a_files_own_numbers_stay():
    listings = [shown("1 milk\n2 bread")]
    own = "1 milk\n2 bread\n3 eggs"
    assert not read(listings, content=own).fixes
    assert read(listings, old_text="2 2 bread", new_text="2 3 rolls").args["new_text"] == "3 rolls"
    assert not read(listings, old_text="2 bread", new_text="2 rye").fixes


@pytest.mark.parametrize("content", ["1\n2\n3\n", "1 0.5\n2 0.7", "1. milk\n2. bread", "2 eggs\n1 leek", "1 egg"])
def test_other_numbers_pass(content):
    assert not read([shown(LIST)], content=content).fixes


def test_an_empty_old_text_is_shown_how_to_read_the_file_unless_it_has():
    assert read([], old_text="", new_text="eggs").detail.example.args == {"action": "read", "path": "/w/a.txt"}
    assert read([shown(LIST)], old_text="", new_text="eggs").detail.example is None


@pytest.mark.parametrize(
    "form",
    [
        lambda text: shell(f"cat > /w/a.txt <<'EOF'\n{text}\nEOF"),
        lambda text: call("text_editor", action="patch", path="/w/a.txt", patch_text=f"@@ milk\n+{text}\n"),
        lambda text: call(
            "parallel", tool_calls=[json.loads(call("text_editor", action="write", path="/w/a.txt", content=text))]
        ),
    ],
    ids=["here-document", "context patch", "batch"],
)
def test_every_form_of_edit_is_asked_about(form):
    copied, own = (Reply(form(text), listings=[shown(LIST)]) for text in ("2 bread", "2 eggs"))
    asked = Reviewer().read(copied)
    assert asked.detail.fault is Fault.NUMBERED and not Reviewer().read(own).fixes
    assert not Reviewer().read(Reply(copied.text, listings=copied.listings, answers=asked)).fixes


def test_a_patch_that_is_asked_about_after_its_numbers_were_removed_runs_when_it_comes_again():
    sent = {"old_text": "2 bread", "new_text": "2 bread\n3 # ... rest unchanged ..."}
    asked = read([shown(LIST)], **sent)
    assert asked.fault is Fault.OMISSION and read([shown(LIST)], asked, **sent).args["old_text"] == "bread"


def test_the_question_names_the_argument_that_has_the_numbers():
    asked = read([shown(LIST)], old_text="\n1 milk\n2 bread", new_text="eggs")
    assert asked.detail.values["argument"] == "old_text"

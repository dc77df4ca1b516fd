"""The rules of the layout, and those of the host's review checklist and the Hub that a program can check."""

import ast
import functools
import gc
import importlib
import operator
import pkgutil
import re
import struct
import sys

import yaml
from harness.checkout import REPO
from misformat_guard import core, settings
from misformat_guard.admin.audit import bare_host
from misformat_guard.core import catalog
from misformat_guard.core.verdict import Cause, Fault, Fix

DETAILED = {Cause.UNKNOWN_TOOL, Cause.BAD_ARGUMENT, Cause.SUSPECT, Cause.RISKY_EDIT, Cause.UNFINISHED}
"""Always come with a fault, which has the remedy."""


def absolute_imports(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name.partition(".")[0]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield file, node.module.partition(".")[0]


def test_the_core_imports_only_the_standard_library_and_itself():
    assert {name for _, name in absolute_imports(REPO / "helpers/core")} <= sys.stdlib_module_names


def test_only_the_adapter_imports_the_host_or_opens_its_payloads():
    importers = {file.parent.name for file, name in absolute_imports(REPO / "helpers") if name in ("helpers", "agent")}
    assert importers == {"host"} and not (REPO / "helpers/__init__.py").exists()
    payload = re.compile(r"""data\["(result|exception|args|kwargs|content)"\]|LLMResult|loop_data|agent\.context""")
    files = [file for folder in ("helpers", "extensions") for file in (REPO / folder).rglob("*.py")]
    assert {file.parent.name for file in files if payload.search(file.read_text("utf-8"))} == {"host"}


def possessive_bodies(parsed):
    """Yields what each possessive quantifier in a parsed pattern repeats."""
    if isinstance(parsed, tuple) and parsed and parsed[0] is re._constants.POSSESSIVE_REPEAT:
        yield parsed[1][2]
    if isinstance(parsed, tuple | list | re._parser.SubPattern):
        for part in parsed:
            yield from possessive_bodies(part)


def test_a_group_that_repeats_possessively_is_atomic():
    """Before Python 3.11.5, `(?:ab)*+` keeps what a failed round had matched. `(?>ab)*+` is right in every version."""
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(core.__path__, f"{core.__name__}.")]
    values = [value for module in (*modules, bare_host) for value in vars(module).values()]
    patterns = [value for value in values + gc.get_referents(*values) if isinstance(value, re.Pattern)]
    safe = {"LITERAL", "NOT_LITERAL", "ANY", "IN", "ATOMIC_GROUP"}
    bodies = [
        (pattern, body)
        for pattern in patterns
        for body in possessive_bodies(re._parser.parse(pattern.pattern, pattern.flags))
    ]
    assert bodies and [pattern for pattern, body in bodies if len(body) != 1 or str(body[0][0]) not in safe] == []


def test_every_hook_file_carries_the_plugins_name():
    assert all("misformat_guard" in file.name for file in (REPO / "extensions").rglob("*.py"))


def test_every_cause_has_a_remedy_and_every_name_is_documented():
    assert all((REPO / f"prompts/fw.misformat_guard.cause.{cause}.md").is_file() for cause in set(Cause) - DETAILED)
    assert all((REPO / f"prompts/fw.misformat_guard.fault.{fault}.md").is_file() for fault in Fault)
    listed = (REPO / "docs/settings.md").read_text("utf-8")
    reading = "".join((REPO / "docs" / name).read_text("utf-8") for name in ("reading-replies.md", "checking-calls.md"))
    assert [name for name in (*Cause, *Fix) if f"`{name}`" not in reading] == []
    for key, value in settings.defaults().items():
        assert all(
            f"`{key}{inner}`" in listed
            for inner in ([f".{name}" for name in value] if isinstance(value, dict) else [""])
        )


def test_the_manual_gives_each_settings_real_default():
    rows = re.findall(r"^\| `([\w.]+)` \| `([^`]+)` \|", (REPO / "docs/settings.md").read_text("utf-8"), re.M)
    assert len(rows) > 40
    for key, written in rows:
        default = functools.reduce(operator.getitem, key.split("."), settings.defaults())
        assert yaml.safe_load(written) == default, key


def test_the_notices_that_troubleshooting_quotes_are_the_plugins_words():
    files = [*REPO.glob("prompts/*.md"), *(REPO / "helpers").rglob("*.py")]
    source = "".join(file.read_text("utf-8") for file in files)
    first_cells = re.findall(r'^\| (".*?") \|', (REPO / "docs/troubleshooting.md").read_text("utf-8"), re.M)
    quoted = [part.strip() for notice in re.findall(r'"(.*?)"', " ".join(first_cells)) for part in notice.split("…")]
    assert quoted and [words for words in quoted if words not in source] == []


def test_every_link_in_the_manual_leads_somewhere():
    for page in (REPO / "README.md", REPO / "CHANGELOG.md", *REPO.glob("docs/*.md")):
        for name, section in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.is_file() and target.suffix in (".md", ".png"), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if section else [""]
            assert section in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], page.name


def test_the_manifest_and_the_hub_entry():
    manifest, index = (yaml.safe_load((REPO / name).read_text()) for name in ("plugin.yaml", "hub/index.yaml"))
    assert set(manifest) == {
        "name",
        "title",
        "description",
        "version",
        "settings_sections",
        "per_project_config",
        "per_agent_config",
    }
    assert len(index["title"]) <= 50 and len(index["description"]) <= 500 and len(index["tags"]) <= 5
    thumbnail = (REPO / "webui/thumbnail.png").read_bytes()
    assert len(thumbnail) <= 20_000 and len(set(struct.unpack(">II", thumbnail[16:24]))) == 1


def test_pages_never_render_html_from_data():
    pages = [
        file
        for folder in ("webui", "extensions/webui")
        for file in (REPO / folder).rglob("*.*")
        if file.suffix != ".png"
    ]
    assert not [
        file for file in pages if re.search(r"x-html|innerHTML\s*=|insertAdjacentHTML", file.read_text("utf-8"))
    ]


def test_tools_are_read_from_prompts_and_schemas():
    prompts = [
        "### bake:\nargs loaf heat (optional)\n- `tray`: which one\n"
        '{"tool_name": "bake", "tool_args": {"heat": 2, "fan": true, "to": {"x": 1}}}',
        "## pantry tools\n- `stock`: args `item`, optional `count`",
    ]
    assert catalog.from_prompts(prompts) == {
        "bake": {"loaf": "", "heat": "number", "tray": "", "fan": "boolean", "to": "object"},
        "stock": {"item": "", "count": ""},
    }
    schema = {
        "properties": {
            "a": {"type": ["integer", "null"]},
            "b": {"anyOf": [{"type": "array"}, {"type": "string"}]},
            "c": True,
        }
    }
    assert catalog.from_schema(schema) == {"a": "integer", "b": "string", "c": ""}


def test_the_table_of_a_turn_is_the_order_in_the_code():
    files = [file for file in (REPO / "extensions/python").rglob("*.py") if "moments." in file.read_text()]
    hooks = {re.search(r"moments\.(\w+)", file.read_text())[1].lower(): file for file in files}
    assert len(hooks) == len(files)
    source = ast.parse((REPO / "helpers/guards/moments.py").read_text())
    calls = [node.value for node in source.body if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)]
    in_code = []
    for name in (call.args[0].value for call in calls):
        point = str(hooks[name].parent).rpartition("python/")[2].rpartition("Agent/")[2] if name in hooks else None
        in_code.append([name, *[point] * bool(point)])
    table = (REPO / "docs/architecture.md").read_text("utf-8").partition("| Moment |")[2].partition("\n\n")[0]
    assert [re.findall(r"`([^`]+)`", row) for row in table.split("\n")[2:]] == in_code

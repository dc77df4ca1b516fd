import json
import re

import pytest
import yaml
from harness.checkout import REPO
from misformat_guard import defaults, settings
from misformat_guard.rules import Rules, default_rules
from misformat_guard.settings import form


def test_the_defaults_are_the_default_file():
    loaded = settings.load({})
    assert (loaded.settings.model_dump(), loaded.problems) == (settings.defaults(), ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hand_written_file_equals_a_clean_one(encoding):
    clean = {"indent": 2, "minify": True, "give_up_after": 0, "cascade": {"mode": "off", "timeout_s": 1.5}}
    written = {
        " Indent": "2",
        "MINIFY": "True",
        "give_up_after": "0.0",
        "Cascade": {"Mode": "OFF"},
        "cascade.timeout_s": " 1.5",
    }
    loaded = settings.from_file(json.dumps(written, indent=1).replace("\n", "\r\n").encode(encoding))
    assert (loaded.settings, loaded.problems) == (settings.load(clean).settings, ())
    assert loaded.settings.give_up_after == 0


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("enabled", "maybe"),
        ("indent", -1),
        ("indent", 17),
        ("give_up_after", 1.5),
        ("give_up_after", True),
        ("cascade.timeout_s", "nan"),
        ("cascade.timeout_s", "1,5"),
        ("cascade", "off"),
        ("degeneracy.mode", "shout"),
        ("degeneracy.allow_tools", [1]),
        ("tool_repeat_error_patterns", ["ok", "("]),
        ("quote_rules_path", "prompts"),
        ("quote_rules_path", "a\0b"),
        ("give_up_afer", 3),
    ],
)
def test_a_bad_value_falls_back_with_one_message_that_names_it(key, value):
    loaded = settings.load({key: value})
    [problem] = loaded.problems
    assert problem.startswith(key) and loaded.settings == settings.load({}).settings


def test_configs_of_both_other_plugins_open_whole():
    stored = {"repair_enabled": False, "repair_only_on_misformat": True, "threshold": 2, "suppress_xml": False}
    stored["cascade"] = {"system_prompt": "old", "system_prompt_path": ""}
    loaded = settings.load(stored)
    assert loaded.problems == () and not loaded.settings.suppress_xml
    assert loaded.as_dict()["threshold"] == 2 and loaded.as_dict()["cascade"]["system_prompt"] == "old"


@pytest.mark.parametrize("content", [b"[]", b"{,}", b"\xff\xff\xff"])
def test_an_unreadable_file(content):
    assert settings.from_file(content).problems[0].startswith("config.json cannot be read")


def test_the_library_judges_by_the_plugins_defaults():
    assert Rules.of(settings.load({}).settings.value) == default_rules()


def test_the_defaults_are_read_alike_without_a_yaml_library():
    stated = yaml.safe_load((REPO / "default_config.yaml").read_text("utf-8"))
    wanted = {key: value for key, value in stated.items() if not isinstance(value, dict)}
    for section in stated.keys() - wanted.keys():
        wanted |= {f"{section}.{key}": value for key, value in stated[section].items()}
    assert {key: defaults.value(key) for key in wanted} == wanted


def test_a_message_never_holds_the_value():
    keys = [field["key"] for group in form.groups(settings.Settings) for field in group["fields"] + group["rare"]]
    loaded = settings.load({key: {"hunter2": ["hunter2"]} if n % 2 else ["hunter2", 2] for n, key in enumerate(keys)})
    assert len(loaded.problems) == len(keys) and "hunter2" not in str(loaded.problems)


def test_the_form_has_a_field_for_every_key_and_a_label_for_every_choice():
    fields = {
        field["key"]: field for group in form.groups(settings.Settings) for field in group["fields"] + group["rare"]
    }
    assert settings.merged({}, dict.fromkeys(fields)).keys() == settings.defaults().keys()
    for key, field in fields.items():
        if field["type"] == "choice":
            [problem] = settings.load({key: "none of them"}).problems
            offered = re.split(", | or ", re.search("it must be (.*);", problem)[1])
            assert sorted(offered) == sorted(dict(field["options"]))


@pytest.mark.parametrize(
    ("stored", "said"),
    [
        ({"give_up_after": "many"}, "give_up_after is not a number: it must be a whole number of 0 or more"),
        ({"indent": 40}, "indent is too high: it must be a whole number from 0 to 16"),
        ({"budget": {"max_minutes": -1}}, "budget.max_minutes is too low: it must be a number of 0 or more"),
        ({"enabled": "perhaps"}, "enabled is neither on nor off: it must be true or false"),
        ({"plain_text": "drop"}, "plain_text is not one of the choices: it must be answer or thought"),
    ],
)
def test_a_bad_value_is_explained(stored, said):
    assert settings.load(stored).problems == (f"{said}; using the default.",)

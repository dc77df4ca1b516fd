import pytest
from misformat_guard.core.catalog import STOCK_TOOLS
from misformat_guard.core.replies import masking, proposal
from misformat_guard.core.verdict import Fix
from replies import call

SECRETS = {"DB_URL": "postgres://app:pw@db/x", "KEY": "my_$ecret pass_42"}


@pytest.mark.parametrize("spelling", [r"my\_$ecret pass\_42", r"my_\$ecret\ pass_42", r"my_\\$ecret\\ pass_42"])
def test_a_secret_escaped_for_a_shell_or_markdown(spelling):
    assert masking.mask(f"use {spelling} now", SECRETS) == "use §§secret(KEY) now"


@pytest.mark.parametrize("after", ["", "\n", " \r\n```", "\nmore text", "...\n", "...\\n2 next", "… and more"])
@pytest.mark.parametrize("part", ["my_$ecret pa", r"my\_\$ecr", "postgres://app:p"])
def test_a_secret_cut_at_the_end_of_a_line_leaves_no_placeholder_to_copy(part, after):
    masked = masking.mask(f"use {part}{after}", SECRETS)
    assert masked in (f"use §§secret({key}, cut off){after}" for key in SECRETS)


@pytest.mark.parametrize("text", ["install postgres", "my_$e", "my_$ecret is safe"])
def test_ordinary_text_is_left_alone(text):
    assert masking.mask(text, SECRETS) == text


@pytest.mark.parametrize(
    "query", ["open postgres://app:pw@db/x", "open postgres://app", r"use my\_$ecret pass_42", "use §§secret(KEY)"]
)
def test_a_repair_gives_what_the_model_wrote_not_what_the_proposer_saw(query):
    reply = f"tool_name: search_engine\ntool_args:\n  query: {query}"
    masked = masking.hide(reply, SECRETS)
    proposed = call("search_engine", query=masked.text.rpartition("query: ")[2])
    assert "§§" in masked.text
    assert proposal.accept(reply, proposed, Fix.UTILITY, STOCK_TOOLS, masked).args == {"query": query}


def test_a_placeholder_that_the_proposer_adds_is_rejected():
    reply = "tool_name: search_engine\ntool_args:\n  query: install postgres"
    proposed = call("search_engine", query="install §§secret(DB_URL)")
    assert proposal.accept(reply, proposed, Fix.UTILITY, STOCK_TOOLS, masking.hide(reply, SECRETS)) is None

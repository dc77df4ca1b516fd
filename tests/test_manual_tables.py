"""The figures in the manual's tables are those of the code."""

from manual import Page, quoted
from misformat_guard import settings
from misformat_guard.core import repeats


def test_the_limits_of_the_loop_rules():
    defaults = settings.defaults()
    failing = repeats.Limit(defaults["tool_repeat_warn_threshold"], defaults["tool_repeat_stop_threshold"])
    listed = {
        quoted(rule)[0]: repeats.Limit(int(warns.replace("Never", "0")), int(stops.replace("Never", "0")))
        for rule, _, warns, stops in Page("docs/loop-guards.md").table("Rule")
    }
    assert listed == {"failing": failing, **repeats.LIMITS}

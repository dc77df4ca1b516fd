"""The test box: what a chat would make of a text, and do next. Nothing is run or counted."""

from dataclasses import replace
from typing import Any

from ..core.replies import proposal
from ..core.replies.reply import Reply
from ..core.verdict import Answer, Call, Cause, Described, Refusal, Verdict
from ..core.work import stock
from ..guards.replies import continuation
from ..host import config, internals, parser, plugin, scope, secrets
from ..host.agent_files import AgentFiles
from ..host.chat_model import Request
from ..host.tools import Tools
from ..review import Reviewer, report
from ..rules import Rules
from ..settings import Settings

# The host's parser takes quadratic time on some texts.
_HOST_PARSER_CHARACTERS = 64_000


class Next(Described):
    RUN = "run", "The call would run."
    ANSWER = "answer", "It would be shown as the answer."
    ASK_AGAIN = "ask_again", "Nothing would run, and the model would be asked again."
    CONFIRM = "confirm", "Nothing would run yet. The model would be asked to confirm the call by sending it again."
    CONTINUE = (
        "continue",
        "The model would be asked for the rest. A call can be finished only if the server can continue a reply.",
    )
    UTILITY = "utility", "The utility model would be asked to mend it. Failing that, the model would be asked again."
    ASK_USER = "ask_user", "You would be asked whether it may run, since it looks like a loop."
    HOST = "host", "Repair is off here, so Agent Zero decides alone."
    OFF = "off", "Misformat Guard is switched off here, so Agent Zero decides alone."
    WATCH = "watch", "Misformat Guard only watches here: it would note this, and Agent Zero decides alone."


def in_scope(text: Any, project: str, profile: str) -> dict[str, Any]:
    """Runs `test_parser` with the settings and tools of a project and a profile."""
    try:
        # Where the host's reading depends on the preset's API mode, even the global scope needs an agent.
        needs_agent = project or profile or internals.asks_again_after_plain_text()
        agent = scope.agent_in(project, profile) if needs_agent else None
    except ValueError as error:
        return {"ok": False, "error": str(error)}
    return test_parser(text, agent)


def test_parser(text: Any, agent: Any = None) -> dict[str, Any]:
    """Returns what the host and the plugin would each make of the text, and what a chat would do next."""
    if not isinstance(text, str):
        return {"ok": False, "error": "Give the reply to test as a string in text."}
    settings = config.settings_for(agent).settings
    settings = settings.model_copy(update={"enabled": settings.enabled and plugin.is_toggled_on(agent)})
    reviewer = Reviewer(Rules.of(settings.value), Tools(agent), AgentFiles(agent))
    fits = len(text) <= _HOST_PARSER_CHARACTERS
    if not fits and reviewer.leaves_to_host(Answer(text)):
        return {"ok": False, "error": "Repair is switched off, and the host's parser is not tried on over 64 KB."}
    asks_again = internals.asks_again_after_plain_text() and _is_chat_mode(agent)
    hosts_own = parser.verdict(text, asks_again) if fits else None
    verdict = reviewer.review(Reply(text, host_asks_again=asks_again), hosts_own)
    then = _next(text, verdict, hosts_own, reviewer, settings)
    found = {
        "host_parser": parser.reading(text) if fits else "not tried: over 64 KB",
        "misformat_guard": report(verdict),
        "left_to_host": verdict is hosts_own,
    }
    return {"ok": True, **secrets.masked_value(found), "next": str(then), "next_phrase": then.phrase}


def _is_chat_mode(agent: Any) -> bool:
    return Request({"model": agent.get_chat_model()}).is_chat_mode if agent else internals.defaults_to_chat_mode()


def _next(text: str, verdict: Verdict, hosts_own: Verdict | None, reviewer: Reviewer, settings: Settings) -> Next:
    if not settings.enabled:
        return Next.OFF
    if settings.watch_only:
        return Next.WATCH
    if verdict is hosts_own:
        return Next.HOST
    if not isinstance(verdict, Refusal):
        return Next.RUN if isinstance(verdict, Call) and verdict.name != stock.RESPONSE else Next.ANSWER
    if verdict.cause == Cause.DEGENERATE and settings.degeneracy.mode == "ask" and not reviewer.runaway(text):
        read = replace(reviewer, rules=replace(reviewer.rules, find_loops=False)).review(text, hosts_own)
        return Next.ASK_AGAIN if isinstance(read, Refusal) else Next.ASK_USER
    cascade, judges_first = settings.cascade, settings.primary_cascade_enabled
    is_within = cascade.trigger <= 1 and cascade.max_per_streak and cascade.max_total_per_chat
    if proposal.is_wanted(text, verdict) and cascade.mode != "off" and is_within:
        return Next.UTILITY
    if judges_first and settings.continue_cut_off > 1 and continuation.is_wanted(text, verdict):
        return Next.CONTINUE
    return Next.CONFIRM if verdict.cause == Cause.INTENT and judges_first else Next.ASK_AGAIN

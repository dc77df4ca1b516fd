"""Case files: all that one decision rested on, so that it can be reported and replayed without Agent Zero."""

import copy
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from . import defaults, schemas
from .core import catalog, runaway
from .core.loops.attempts import CallRules
from .core.loops.progress import Limit
from .core.replies import setup
from .core.replies.reply import Reply
from .core.replies.signatures import stock_table
from .core.verdict import Call, Cause, Detail, Fault, Fix, Refusal, Verdict, dump_json
from .core.work import copies, results, stock
from .core.work.journal import Author, Entry, Fate, Journal
from .review import Reviewer, report
from .rules import Rules, default_rules

Case = dict[str, Any]
MARK, FORMAT_VERSION = "misformat_guard_case", 1
MAX_CHARACTERS = 1_000_000
_MAX_STEPS = 150
"""So many calls are kept, which is more than any rule counts."""


def reply(sent: Reply, verdict: Verdict, rules: Rules, tools: dict[str, Any], proposed: str, is_native: bool) -> Case:
    """Returns the case for the verdict on one reply. `proposed` is the utility model's repair, if there was one."""
    given = {each.name: getattr(sent, each.name) for each in fields(sent)} | {"answers": _dumped(sent.answers)}
    given["named"] = (
        [*sent.named, *(each.fact for each in sent.answers.all)]
        if sent.answers and sent.answers.asks_once
        else sent.named
    )
    # Of the chat's earlier messages, a case needs only the fact that they held the call.
    held = verdict.call if isinstance(verdict, Refusal) else None
    given["earlier"] = [held.to_json()] if held and copies.stands_in(held, sent.earlier) else []
    # A case keeps what was found in a file, and never the file's text, of which a parser's message may quote a word.
    if isinstance(verdict, Refusal) and any(map(_rests_on_a_file, verdict.all)):
        details = [(each.cause, each.detail) for each in verdict.all if each.detail]
        found = [[cause, each.fault, each.values | {"message": ""}] for cause, each in details]
        given |= {"found_in_file": found[0], "also_found": found[1:]}
    given |= {"proposed": proposed, "is_native": is_native, "tools": tools}
    return _case("reply", given, asdict(rules), report(verdict))


def _rests_on_a_file(refusal: Refusal) -> bool:
    return refusal.cause == Cause.RISKY_EDIT or refusal.fault == Fault.MISSING_INCLUDE


def undone(items: list[tuple[str, str, str]]) -> Case:
    """Makes the case of work that was not done. Each item is a tool, how it went undone, and the words for that."""
    return _case("undone", {"items": items}, {}, {"verdict": "not_done"})


def runaway_reply(text: str, rules: Rules) -> Case:
    """Returns the case for a stream that was cut because it looped."""
    return _case("runaway", {"text": text}, asdict(rules), {"verdict": "loop"})


def argument(tool: str, args: dict[str, Any], rules: Rules) -> Case:
    """Returns the case for a call with an argument that loops."""
    return _case("argument", {"tool": tool, "args": copy.deepcopy(args)}, asdict(rules), {"verdict": "loop"})


def steps(entries: Sequence[Entry], rules: CallRules, resent: int) -> Case:
    """Returns the case for calls that repeat. `resent` counts the copies of the last call that the host held back."""
    rows = list(map(_row, entries[-_MAX_STEPS:]))
    while len(rows) > 1 and len(dump_json(rows)) > MAX_CHARACTERS * 0.9:
        del rows[: len(rows) // 4 + 1]
    case = _case("steps", {"steps": rows, "resent": resent}, asdict(rules), {})
    return case | {"verdict": replay(case)}


def limit(name: str, most: float, reached: float, last_reply: str = "") -> Case:
    """Returns the case for a turn that was stopped at a limit."""
    given = {"name": name, "limit": most, "reached": reached, "last_reply": results.shortened(last_reply)}
    return _case("limit", given, {}, {"verdict": "stop"})


def of_setup(fault: setup.SetupFault, preset: setup.Setup, facts: dict[str, Any]) -> Case:
    """Returns the case for a fault of a model's set-up."""
    return _case("setup", dict(facts), asdict(preset), {"verdict": "flaw", "flaw": str(fault)})


def to_text(case: Case, mask: Callable[[Any], Any]) -> str:
    """Returns the case as masked JSON, or "" if it is too large to keep.

    Our own keys are not masked, since a secret may be an ordinary word.
    """
    given, verdict = ({key: mask(value) for key, value in case[part].items()} for part in ("input", "verdict"))
    text = dump_json(case | {"input": given, "verdict": verdict}, 1)
    return text if len(text) <= MAX_CHARACTERS else ""


def from_text(text: str) -> Case | None:
    """Returns the case in the text, or None for any other text, such as a model's reply."""
    try:
        found = json.loads(text) if MARK in text else None
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) and MARK in found else None


def replay(case: Case) -> dict[str, Any]:
    """Returns the verdict that this release gives on the case. Raises ValueError if it cannot be replayed."""
    if case[MARK] != FORMAT_VERSION:
        raise ValueError(f"the case has format {case[MARK]}, and this release reads {FORMAT_VERSION}")
    try:
        return _REPLAYS[case["kind"]](case["input"], case.get("settings", {}))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"the case is damaged ({type(error).__name__}: {error})") from None


def differences(found: dict[str, Any], wanted: dict[str, Any]) -> list[str]:
    """Returns the keys of `wanted` whose values differ in `found`."""
    return [key for key, value in wanted.items() if json.dumps(found.get(key)) != json.dumps(value)]


class _Tools(dict[str, catalog.Arguments], catalog.CompleteCatalog):
    pass


def _replay_reply(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    reviewer = Reviewer(_rules(settings), _Tools({n: _tool(n, each) for n, each in given["tools"].items()}))
    if found := given.get("found_in_file"):
        rows = [found, *given.get("also_found", ())]
        first, *more = (Refusal(Cause(cause), detail=Detail(Fault(fault), values)) for cause, fault, values in rows)
        return report(replace(first, more=tuple(more)))
    sent = Reply(**_known(Reply, given | {"answers": _loaded(given.get("answers"))}))
    if given.get("is_native"):
        envelope = json.loads(sent.text)
        return report(reviewer.check(sent, Call(envelope["tool_name"], envelope["tool_args"])))
    taken = reviewer.take(sent, given["proposed"], Fix.UTILITY) if given.get("proposed") else None
    return report(taken or reviewer.read(sent))


def _replay_runaway(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    watch = Reviewer(_rules(settings)).watch()
    loop = runaway.find(given["text"], watch) if watch else None
    return {"verdict": "loop", "reason": f"it {loop.describe()}"} if loop else {"verdict": "none"}


def _replay_argument(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    found = Reviewer(_rules(settings)).looping_argument(given["tool"], given["args"])
    return {"verdict": "loop", "reason": f"{found.argument} {found.loop.describe()}"} if found else {"verdict": "none"}


def _replay_steps(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    rules = replace(
        CallRules.of(defaults.value), **_known(CallRules, settings | {"failing": Limit(**settings["failing"])})
    )
    journal = Journal()
    for tool, args, result, raised, not_run, *facts in given["steps"]:
        entry = journal.begin(Call(tool, args), Author())
        # Earlier releases stored fewer of these facts.
        status, entry.changed_file, entry.saved = facts + [None, False, ""][len(facts) :]
        if not_run:
            entry.hold_back(Fate.SWALLOWED if not_run == Fate.SWALLOWED else Fate.BLOCKED)
        else:
            journal.finish(entry, result, rules.error_patterns, status, raised)
    if given["resent"]:
        stops = rules.is_resent_too_often(journal.entries, given["resent"])
        return {"verdict": "stop", "rule": "resent", "count": given["resent"]} if stops else {"verdict": "none"}
    if (repeat := rules.repeat_in(journal.entries)) is None:
        return {"verdict": "none"}
    return {"verdict": "stop" if repeat.stop else "warn", "rule": str(repeat.kind), "count": repeat.count}


def _replay_limit(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    reason = f"{given['name']}: {given['reached']:,.10g} of {given['limit']:,.10g}"
    return {"verdict": "stop" if given["reached"] >= given["limit"] else "none", "reason": reason}


def _replay_setup(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    found = setup.of_error(given["error"], given["status"], given["estimated"])
    if not found and "counted" in given:
        found = setup.of_count(given["counted"], given["estimated"], given["before"])
    if not found and "text" in given:
        reply = given["text"], given["reasoning"], given["is_reported"], given.get("spent", 0)
        found = setup.of_cut(setup.Setup(**_known(setup.Setup, settings)), *reply)
    return {"verdict": "flaw", "flaw": str(found.fault)} if found else {"verdict": "none"}


def _replay_undone(given: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    return {"verdict": "not_done", "reason": "; ".join(words for _, _, words in given["items"])}


_REPLAYS = {
    "undone": _replay_undone,
    "setup": _replay_setup,
    "reply": _replay_reply,
    "runaway": _replay_runaway,
    "argument": _replay_argument,
    "steps": _replay_steps,
    "limit": _replay_limit,
}


def _case(kind: str, given: dict[str, Any], settings: dict[str, Any], verdict: dict[str, Any]) -> Case:
    return {MARK: FORMAT_VERSION, "kind": kind, "verdict": verdict, "input": given, "settings": settings}


def _known(kind: Any, values: dict[str, Any]) -> dict[str, Any]:
    """Returns those of the values that a dataclass has fields for. Another release may know more, or fewer."""
    found = {each.name: values[each.name] for each in fields(kind) if each.name in values}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in found.items()}


def _rules(settings: dict[str, Any]) -> Rules:
    return default_rules(**_known(Rules, settings))


def _tool(name: str, described: Any) -> catalog.Arguments:
    if described == "stock":
        return {**stock_table.OURS, **stock_table.LATER, **stock_table.SIGNATURES}[name]
    if "schema" in described:
        return schemas.signature(described["schema"])
    return catalog.stated(described.get("arguments", {}), tuple(described.get("required", ())))


def _dumped(refusal: Refusal | None) -> list[Any] | None:
    if refusal is None:
        return None
    call = [refusal.call.name, refusal.call.args] if refusal.call else None
    detail = [refusal.detail.fault, refusal.detail.is_sure] if refusal.detail else None
    return [refusal.cause, call, detail, refusal.markup]


def _loaded(dumped: list[Any] | None) -> Refusal | None:
    if dumped is None:
        return None
    cause, call, detail, markup = dumped
    return Refusal(
        Cause(cause),
        markup,
        Call(*call) if call else None,
        Detail(Fault(detail[0]), {}, None, detail[1]) if detail else None,
    )


def _row(entry: Entry) -> list[Any]:
    """Returns one step of a case.

    It holds the tool, its arguments, its result, whether it raised, why it did not run, its exit status, whether
    it changed a file, and a hash of what it downloaded.
    """
    call, result = entry.action.call, entry.result
    if call.name != stock.PARALLEL:
        args = {key: results.shortened(value) if isinstance(value, str) else value for key, value in call.args.items()}
        call, result = Call(call.name, args), results.shortened(result)
    return [
        call.name,
        call.args,
        result,
        entry.raised,
        "" if entry.has_run else entry.fate,
        entry.status,
        entry.changed_file,
        entry.saved,
    ]

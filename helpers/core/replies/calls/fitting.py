"""Fit a call to its tool: mend what has one meaning, refuse the rest, and let through what we do not know."""

import re
from dataclasses import replace
from typing import Any

from ...catalog import Catalog, CompleteCatalog
from ...verdict import Call, Cause, Detail, Fault, Fix, Misread, Refusal, dump_json
from ...work import batches, stock
from ...work.action import Action
from ..signatures.signature import Problem, Signature
from . import arguments, ignored_arguments, names, shape

MAX_NAMES = 700
"""The most characters of tool names in a refusal. With its wording, the refusal then stays under 1,500."""
_MAX_ECHO, _MAX_PROBLEMS = 60, 20
_CHANGES_A_PART = re.compile(r"(?i)append|prepend|insert|(?<![a-z])add|line")
_PATH_WITH_TAIL = re.compile(
    r"(\S[^\r\n<]*+)(?>[\r\n]\s*+|</(?:parameter|path|arg_value|invoke|function|tool_call)>?[ ]*+)++"
)
_SAMPLES: dict[str, Any] = {"boolean": False, "integer": 1, "number": 1, "array": ["..."], "object": {}}


def fit(call: Call, catalog: Catalog, insists: bool = False) -> Call | Refusal:
    """Returns the call with its name and arguments repaired to fit its tool, or a refusal that names every fault.

    With `insists`, only what would surely fail is refused.
    """
    fixes, doubts = set(call.fixes), list[Misread]()
    try:
        fitted = _fit(call, catalog, fixes, doubts)
    except Misread as misread:
        return _refusal(misread, call)
    if doubts and not insists:
        first, *more = (_refusal(each, call) for each in doubts)
        return replace(first, more=tuple(more))
    return replace(fitted, fixes=frozenset(fixes))


def action_of(call: Call, catalog: Catalog) -> Action:
    """Returns the action of the call as it would run, since a repair may turn an unknown argument into the command."""
    fitted = fit(call, catalog, insists=True)
    return Action(fitted if isinstance(fitted, Call) else call)


def _refusal(misread: Misread, call: Call) -> Refusal:
    return Refusal(misread.cause, call=call, detail=misread.detail and _without_misleading_write(misread.detail, call))


def _without_misleading_write(detail: Detail, call: Call) -> Detail:
    """Drops the example from a refusal if it shows a write, and the model wanted to change only part of a file.

    The model would copy the example, and so replace the whole file.
    """
    example, words = detail.example, " ".join([call.name, str(call.args.get("action")), *call.args])
    is_write = example is not None and stock.editor_action(example.name, example.args) == "write"
    return replace(detail, example=None) if is_write and _CHANGES_A_PART.search(words) else detail


def _fit(call: Call, catalog: Catalog, fixes: set[Fix], doubts: list[Misread]) -> Call:
    named = names.resolve(call.name, catalog)
    if named is None:
        if isinstance(catalog, CompleteCatalog):
            raise Misread(Cause.UNKNOWN_TOOL, _unknown_tool(call, catalog))
        return call
    signature = Signature.of(catalog[named.tool])
    args = arguments.unwrapped(call.args, signature, lambda name: names.resolve(name, catalog) == named, fixes)
    name, implied = named.tool, {}
    if named.action and call.name == f"{named.tool}:{named.action}":
        # The host's own form: it adds the action itself.
        name, implied = call.name, {} if "action" in args else {"action": named.action}
    elif name != call.name:
        fixes.add(Fix.TOOL_NAME)
        if named.action:
            selector = signature.rules.selector
            if args.get(selector, named.action) != named.action:
                raise Misread(Cause.AMBIGUOUS)
            args = {selector: named.action, **args}
    args = ignored_arguments.without_placeholders(
        named.tool, arguments.renamed(implied | args, signature, fixes), fixes
    )
    args = _with_clean_path(named.tool, arguments.retyped(args, signature, fixes), fixes)
    found = [
        Misread(
            Cause.NO_ARGUMENTS if each.fault is Fault.MISSING else Cause.BAD_ARGUMENT,
            _detail(each, named.tool, args, signature),
        )
        for each in signature.problems(args)[:_MAX_PROBLEMS]
        if each.fault is Fault.MISSING or not signature.rules.types_are_hints
    ]
    args = ignored_arguments.with_content_named(named.tool, args, fixes)
    found += [Misread(Cause.BAD_ARGUMENT, each) for each in ignored_arguments.find(named.tool, args, signature)]
    if sure := next((each for each in found if each.detail and each.detail.is_sure), None):
        raise sure
    path = Action(Call(named.tool, args)).path
    doubts += [Misread(each.cause, replace(each.detail, path=path)) for each in found if each.detail]
    if key := batches.batch_key(named.tool, args):
        args[key] = [_fit_item(item, catalog, fixes, doubts) for item in args[key]]
    return replace(call, name=name, args={key: value for key, value in args.items() if key not in implied})


def _with_clean_path(tool: str, args: dict[str, Any], fixes: set[Fix]) -> dict[str, Any]:
    """Removes a line break or the call's own tags from the end of a path, where they would name a new file."""
    path = args.get("path")
    if tool not in stock.EDITORS or not isinstance(path, str) or not (found := _PATH_WITH_TAIL.fullmatch(path)):
        return args
    fixes.add(Fix.PATH_END)
    return {**args, "path": found[1].rstrip()}


def _fit_item(item: Any, catalog: Catalog, fixes: set[Fix], doubts: list[Misread]) -> Any:
    """Fits one call of a batch to its tool. The call stays as it was sent unless it needs a repair."""
    call = shape.to_call(item, catalog, declared=True)
    assert call
    own = set(call.fixes)
    fitted = _fit(call, catalog, own, doubts)
    fixes.update(own)
    return {**call.notes, "tool_name": fitted.name, "tool_args": fitted.args} if own else item


def _unknown_tool(call: Call, catalog: Catalog) -> Detail:
    ranked = names.likeliest_first(call.name, set(call.args), catalog, stock.STAND_INS)
    listed = ", ".join(ranked)
    if len(listed) > MAX_NAMES:
        listed = listed[:MAX_NAMES].rpartition(", ")[0] + ", ..."
    return Detail(Fault.UNKNOWN_TOOL, {"tool": call.name, "tools": listed}, _suggestion(call, ranked, catalog))


def _suggestion(call: Call, ranked: list[str], catalog: Catalog) -> Call | None:
    """Returns the same call addressed to the one tool with a related name, if there is one.

    It is only shown to the model as an example, and never run.
    """
    akin = [tool for tool in ranked if names.is_related(call.name, tool, stock.STAND_INS)]
    fitted = [fit(Call(tool, call.args), catalog) for tool in akin if tool != stock.PARALLEL]
    whole = [each for each in fitted if isinstance(each, Call) and each.args.keys() <= catalog[each.name].keys()]
    if len(whole) == 1:
        return Call(whole[0].name, _shortened(whole[0].args))
    only = fitted[0] if len(fitted) == 1 else None
    return only.detail.example if isinstance(only, Refusal) and only.detail else None


def _shortened(args: dict[str, Any]) -> dict[str, Any]:
    return {key: value if len(dump_json(value)) <= _MAX_ECHO else "..." for key, value in list(args.items())[:5]}


def _detail(problem: Problem, tool: str, args: dict[str, Any], signature: Signature) -> Detail:
    values = {"tool": tool, "argument": problem.argument, "expected": problem.expected}
    return Detail(problem.fault, values, Call(tool, _example(problem, args, signature)), signature.is_sure(problem))


def _example(problem: Problem, args: dict[str, Any], signature: Signature) -> dict[str, Any]:
    """Builds the arguments of a correct call, to show to the model.

    It keeps the model's own values where they were right and are short, and uses samples for the rest.
    """
    rules = signature.rules
    kept = {
        key: value for key, value in args.items() if key in signature and key != problem.argument and value is not None
    }
    if rules.selector and signature.action_of(kept) not in rules.actions:
        # Choose the action that uses most of the given arguments.
        kept[rules.selector] = max(
            rules.actions, key=lambda action: max(len(kept.keys() & names) for names in rules.actions[action])
        )
    wrong = {each.argument for each in signature.problems(kept)}
    example = {key: value for key, value in kept.items() if key not in wrong and len(dump_json(value)) <= _MAX_ECHO}
    for name in (*signature.missing(example), problem.argument):
        if name in signature and name not in example:
            argument = signature.arguments[name]
            example[name] = argument.choices[0] if argument.choices else _SAMPLES.get(argument.kind, "...")
    return example

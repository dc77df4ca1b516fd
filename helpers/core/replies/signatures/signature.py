"""What one tool takes, and the check of a call's arguments against it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...verdict import Fault

Needs = tuple[tuple[str, ...], ...]
"""Alternative sets of arguments. A call must have all the arguments of one set."""

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "boolean": (bool, int),
    "integer": (int, float),
    "number": (int, float),
    "array": (list,),
    "object": (dict,),
}


@dataclass(frozen=True)
class Argument:
    kind: str = ""
    """Its JSON type, or "" for any."""
    also: tuple[str, ...] = ()
    """Other JSON types that the tool takes as they are."""
    choices: tuple[Any, ...] = ()
    synonyms: tuple[str, ...] = ()
    other_words: Mapping[str, str] = field(default_factory=dict)
    """Maps other words for a choice to that choice, such as `bash` to `terminal`."""
    through_int: bool = False
    """The tool calls int() on it: digits in a string are fine, and null is not."""
    through_str: bool = False
    """The tool calls str(value or "") on it: a number is fine, but 0 would be lost."""
    is_vital: bool = False
    """Whether the tool's code fails or loses data if the argument is missing or wrong."""
    only_for: str = ""
    """The one action that reads it."""
    unless: str = ""
    """An argument that the tool takes in its place."""

    def takes(self, value: Any) -> bool:
        """Tells whether the tool accepts a value of this type for the argument."""
        if self.through_int:
            with contextlib.suppress(TypeError, ValueError):
                return int(value) is not None
            return False
        if self.through_str and type(value) in _TYPES["number"]:
            return bool(value)
        kinds = [kind for kind in (self.kind, *self.also) if kind in _TYPES]
        is_unset = value is None or (value == "" and self.kind in ("boolean", "array"))
        return not kinds or is_unset or any(type(value) in _TYPES[kind] for kind in kinds)


@dataclass(frozen=True)
class Problem:
    fault: Fault
    argument: str
    expected: str = ""


@dataclass(frozen=True)
class Requirements:
    needs: Needs = ((),)
    selector: str = ""
    """The argument that picks what the tool does."""
    actions: Mapping[str, Needs] = field(default_factory=dict)
    """For each value of the selector, what it needs besides."""
    types_are_hints: bool = False
    """Whether the types come from examples, and so are good enough to repair a value but not to refuse one."""
    also_offers: Callable[[str, str], bool] | None = None
    """Tells whether the installed tool knows a value of an argument that our table lacks. None without a host."""
    validate: Callable[[dict[str, Any]], list[Problem]] | None = None
    """Checks the arguments against the tool's own schema. If it is set, it alone decides what is a problem."""


class Signature(dict[str, str]):
    """The arguments that a tool takes, and its rules for them.

    As a dict it maps each argument to its JSON type, which is all that the readers need.
    """

    def __init__(self, arguments: Mapping[str, Argument], rules: Requirements | None = None) -> None:
        super().__init__({name: argument.kind for name, argument in arguments.items()})
        self.arguments, self.rules = arguments, rules or Requirements()

    @staticmethod
    def of(arguments: Mapping[str, str]) -> "Signature":
        if isinstance(arguments, Signature):
            return arguments
        return Signature({name: Argument(kind) for name, kind in arguments.items()}, Requirements(types_are_hints=True))

    def action_of(self, args: dict[str, Any]) -> str:
        """Returns the action that the arguments select, read as the stock tools read it.

        The host takes `method` for `action`.
        """
        selector = self.rules.selector
        action = args.get(selector)
        if not action and selector == "action":
            action = args.get("method")
        return _word(action or "")

    def needs(self, args: dict[str, Any]) -> Needs:
        """Returns the sets of arguments that would each be enough for the selected action."""
        more = self.rules.actions.get(self.action_of(args), ((),))
        return tuple((*base, *extra) for base in self.rules.needs for extra in more)

    def missing(self, args: dict[str, Any]) -> tuple[str, ...]:
        """Returns the arguments that the call lacks, from the needed set that it comes closest to completing."""
        given = {key for key, value in args.items() if value is not None}
        given |= {self.rules.selector} if self.action_of(args) else set()
        best = max(self.needs(args), key=lambda names: (given.issuperset(names), len(given.intersection(names))))
        return tuple(name for name in best if name not in given)

    def problems(self, args: dict[str, Any]) -> list[Problem]:
        return self.rules.validate(args) if self.rules.validate else list(self._problems(args))

    def is_sure(self, problem: Problem) -> bool:
        """Tells whether the problem would surely make the tool fail or lose data.

        A mismatch with our table or with a validator is no proof of that.
        """
        argument = self.arguments.get(problem.argument, Argument())
        return argument.is_vital or (argument.through_int and problem.fault is Fault.WRONG_TYPE)

    def _problems(self, args: dict[str, Any]) -> Iterator[Problem]:
        for name, value in args.items():
            argument = self.arguments.get(name, Argument())
            if argument.only_for not in ("", self.action_of(args)) or args.get(argument.unless):
                continue
            if not argument.takes(value) and not (argument.choices and self._offers(name, value)):
                yield Problem(Fault.WRONG_TYPE, name, argument.kind)
            elif not self._offers(name, value):
                choices = argument.choices or self.rules.actions
                yield Problem(Fault.NOT_OFFERED, name, ", ".join(map(str, choices)))
        yield from (Problem(Fault.MISSING, name) for name in self.missing(args))

    def _offers(self, name: str, value: Any) -> bool:
        """Tells whether the value is one of the argument's choices, if it has any."""
        rules = self.rules
        if name == rules.selector:
            known, value = not value or _word(value) in rules.actions, _word(value)
        else:
            choices = self.arguments[name].choices if name in self.arguments else ()
            known = not choices or value in choices
        # Later hosts add actions.
        return known or (rules.also_offers(name, str(value)) if rules.also_offers else name == "action")


def _word(value: Any) -> str:
    return str(value).strip().lower().replace("-", "_")

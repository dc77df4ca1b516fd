"""The edge of every hook: its switch, and the one place where our own faults are caught."""

import contextlib
import functools
import traceback
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Concatenate, ParamSpec

from ..host import config, plugin
from ..host.agent import Agent
from ..host.chat import Chat
from ..host.errors import CONTROL_FLOW
from ..settings import Settings
from ..store import health
from ..store.entries import Entry
from ..store.ledger import LEDGER
from .turn import Turn

P = ParamSpec("P")
Switch = Callable[[Settings], object]


def hook(
    switch: Switch = bool,
) -> Callable[[Callable[Concatenate[Turn, P], None]], Callable[Concatenate[Any, P], None]]:
    """Turn a function of a Turn into a function of the host's agent that never breaks the turn."""

    def decorate(function: Callable[Concatenate[Turn, P], None]) -> Callable[Concatenate[Any, P], None]:
        @functools.wraps(function)
        def guarded(agent: Any, /, *args: P.args, **kwargs: P.kwargs) -> None:
            with contained(agent, _name(function)):
                if turn := _enter(agent, _name(function), switch):
                    function(turn, *args, **kwargs)

        return guarded

    return decorate


def async_hook(
    switch: Switch = bool,
) -> Callable[[Callable[Concatenate[Turn, P], Awaitable[None]]], Callable[Concatenate[Any, P], Awaitable[None]]]:
    def decorate(
        function: Callable[Concatenate[Turn, P], Awaitable[None]],
    ) -> Callable[Concatenate[Any, P], Awaitable[None]]:
        @functools.wraps(function)
        async def guarded(agent: Any, /, *args: P.args, **kwargs: P.kwargs) -> None:
            with contained(agent, _name(function)):
                if turn := _enter(agent, _name(function), switch):
                    await function(turn, *args, **kwargs)

        return guarded

    return decorate


@contextlib.contextmanager
def contained(agent: Any, place: str) -> Iterator[None]:
    try:
        yield
    except CONTROL_FLOW:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
        # The error's text is added only if it can be masked, and the fault may lie just there.
        with contextlib.suppress(Exception):
            message += f": {Chat.of(agent).masked(str(error))[:200]}"
        health.failed(place, message)
        with contextlib.suppress(Exception):
            plugin.say(f"{place} failed and was skipped. {message}")
            if config.settings_for(agent).settings.stats_enabled:
                LEDGER.record(Entry(counters=("errors",)))


def _name(function: Callable[..., object]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def _enter(agent: Any, name: str, switch: Switch) -> Turn | None:
    if not Agent.is_looping(agent):
        return None
    turn = Turn(agent)
    if not (turn.settings.enabled and switch(turn.settings)):
        return None
    health.saw(name)
    return turn

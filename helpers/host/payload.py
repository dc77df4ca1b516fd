"""The `data` that the host hands to a hook on one of its functions."""

from typing import Any, ClassVar


class Payload:
    parameters: ClassVar[tuple[str, ...]]
    """The names of the hooked function's parameters, in order, after the agent."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def _argument(self, name: str) -> Any:
        """Returns an argument of the hooked function, whether it was passed by position or by name."""
        args, position = self._data["args"], self.parameters.index(name) + 1
        return args[position] if len(args) > position else self._data["kwargs"].get(name)

    def _set_argument(self, name: str, value: Any) -> None:
        args, position = self._data["args"], self.parameters.index(name) + 1
        if len(args) > position:
            self._data["args"] = (*args[:position], value, *args[position + 1 :])
        else:
            self._data["kwargs"][name] = value

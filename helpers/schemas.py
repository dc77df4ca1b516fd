"""An MCP tool's signature, from its JSON schema."""

from fractions import Fraction
from typing import Any

from .core.catalog import from_schema
from .core.replies.signatures.signature import Argument, Problem, Requirements, Signature
from .core.verdict import Fault

_MAX_MESSAGE = 200


def signature(schema: Any) -> Signature:
    """Returns the arguments that the schema describes, with a validator for a call's values."""
    kinds = from_schema(schema)
    arguments = {name: Argument(kind, choices=_choices(schema["properties"][name])) for name, kind in kinds.items()}
    required = schema.get("required") if isinstance(schema, dict) else None
    needs = tuple(name for name in required if isinstance(name, str)) if isinstance(required, list) else ()
    return Signature(arguments, Requirements((needs,), validate=lambda args: _problems(schema, args)))


def _choices(spec: Any) -> tuple[Any, ...]:
    return tuple(spec["enum"]) if isinstance(spec, dict) and isinstance(spec.get("enum"), list) else ()


def _problems(schema: Any, args: dict[str, Any]) -> list[Problem]:
    from jsonschema import validators
    from referencing import Registry

    try:
        # An empty registry: a server's schema must not make us fetch its references.
        errors = list(validators.validator_for(schema)(schema, registry=Registry()).iter_errors(args))
    except Exception:  # A schema that is itself broken fails in any way, and tells us nothing.
        return []
    return [_problem(error) for error in errors if not _is_false_alarm(error)]


def _is_false_alarm(error: Any) -> bool:
    """Tells whether the validator objects to a value that the tool would take."""
    value = error.instance
    if error.validator == "multipleOf":
        # The library divides floats, and so finds that 19.99 is no multiple of 0.01.
        return Fraction(str(value)) % Fraction(str(error.validator_value)) == 0
    # `nullable` is OpenAPI's word. The host has yet to put in what a placeholder stands for.
    is_nullable = isinstance(error.schema, dict) and error.schema.get("nullable") is True
    return (value is None and is_nullable) or (isinstance(value, str) and "§§" in value)


def _problem(error: Any) -> Problem:
    """Turns one of the validator's errors into a problem that can be put to the model."""
    path = [str(part) for part in error.absolute_path]
    if error.validator == "required":
        # There is one error for each missing key, and only its message says which. Draft 3 has the key in the path.
        names = error.validator_value if isinstance(error.validator_value, list) else ()
        missing = [name for name in names if error.message.startswith(repr(name))]
        return Problem(Fault.MISSING, ".".join([*path, *missing[:1]]))
    if error.validator == "enum":
        return Problem(Fault.NOT_OFFERED, ".".join(path), ", ".join(map(str, error.validator_value))[:_MAX_MESSAGE])
    if error.validator == "type" and isinstance(error.validator_value, str):
        return Problem(Fault.WRONG_TYPE, ".".join(path), error.validator_value)
    # Not the library's message: it holds the value, which may be long or a secret.
    rule = f"{error.validator}: {error.validator_value}"
    if error.validator == "additionalProperties":
        rule = f"no other keys than {', '.join(error.schema.get('properties', ()))}"
    return Problem(Fault.AGAINST_SCHEMA, ".".join(path) or "tool_args", rule[:_MAX_MESSAGE])

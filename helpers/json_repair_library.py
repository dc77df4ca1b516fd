"""Find json_repair, and ask it for proposals."""

import importlib
import importlib.util
import itertools
import sys
import threading
from collections.abc import Iterator
from importlib import metadata
from types import ModuleType
from typing import Any

from . import paths
from .core.verdict import dump_json

# Our copy is loaded under our own package, to keep it apart from the host's, which other plugins patch.
_PRIVATE_NAME = f"{__package__}._json_repair"
_SCHEMA = {
    "type": "object",
    "properties": {"thoughts": {"type": "array"}, "tool_name": {"type": "string"}, "tool_args": {"type": "object"}},
}
_loading = threading.Lock()


def find() -> ModuleType | None:
    """Returns our own copy of json_repair, or else the host's, or None if there is neither."""
    with _loading:
        return sys.modules.get(_PRIVATE_NAME) or _from_vendor() or _from_host()


def status() -> dict[str, Any]:
    library = find()
    if library is None:
        return {"present": False, "source": "", "version": ""}
    if library.__name__ == _PRIVATE_NAME:
        return {"present": True, "source": "vendor", "version": vendored_version()}
    installed = next(iter(metadata.distributions(name="json_repair")), None)
    return {"present": True, "source": "host", "version": installed.version if installed else ""}


def vendored_version() -> str:
    found = next(paths.VENDOR.glob("json_repair-*.dist-info"), None)
    return found.name.removeprefix("json_repair-").removesuffix(".dist-info") if found else ""


def proposals(reply: str, standard_mode: bool) -> Iterator[str]:
    """Yields json_repair's repairs of the reply, one for each way of running it. None of them is checked here."""
    library = find()
    if library is None or "{" not in reply:
        return
    modes: list[dict[str, Any]] = [{}] if standard_mode else [{"schema": _SCHEMA, "schema_repair_mode": "salvage"}, {}]
    # stream_stable keeps a newline at the end of a string, but misreads a value that has no quotes.
    for mode, stable in itertools.product(modes, (False, True)):
        try:
            proposed = dump_json(library.repair_json(reply, return_objects=True, stream_stable=stable, **mode))
        except Exception:  # Salvage needs jsonschema, and the library documents no set of errors.
            continue
        yield proposed


def _from_vendor() -> ModuleType | None:
    entry = paths.VENDOR / "json_repair" / "__init__.py"
    spec = importlib.util.spec_from_file_location(_PRIVATE_NAME, entry) if entry.is_file() else None
    if spec is None or spec.loader is None:
        return None
    library = sys.modules[_PRIVATE_NAME] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(library)
    except (ImportError, SyntaxError, OSError):
        del sys.modules[_PRIVATE_NAME]
        return None
    return library


def _from_host() -> ModuleType | None:
    try:
        return importlib.import_module("json_repair")
    except ImportError:
        return None

"""Makes this checkout's helpers/ importable as misformat_guard, whether or not pip has installed it."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path

REPO = Path(__file__).absolute().parents[2]

_spec = importlib.machinery.ModuleSpec("misformat_guard", None, is_package=True)
_spec.submodule_search_locations.append(str(REPO / "helpers"))
sys.modules["misformat_guard"] = importlib.util.module_from_spec(_spec)


def python(code):
    """The command for another process that needs the same."""
    return [sys.executable, "-c", f"import runpy; runpy.run_path({__file__!r})\n{code}"]

"""Whether the plugin is at work, and what is in its way."""

from typing import Any

from .. import json_repair_library
from ..host import config, internals, plugin
from ..host.secrets import SecretMask, masked_value
from ..store import health
from ..store.ledger import LEDGER
from . import lifecycle


def health_report() -> dict[str, Any]:
    loaded, seen = config.settings_for(), health.snapshot()
    # Only a use of the ledger shows whether it has a problem.
    LEDGER.snapshot()
    return {
        "ok": True,
        "version": plugin.version(),
        **masked_value(loaded.settings.model_dump()),
        "toggled_on": plugin.is_toggled_on(),
        "is_installed": lifecycle.is_installed(),
        **seen,
        "errors": SecretMask().fields(seen["errors"], "message"),
        "bad_settings": masked_value(config.problems()),
        "json_repair": json_repair_library.status(),
        "ledger_problem": LEDGER.problem,
        "other_repair_plugins": plugin.rival_plugins(),
        "reaches": internals.report(),
    }

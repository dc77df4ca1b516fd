from typing import Any

from usr.plugins.misformat_guard.helpers import diagnostics
from usr.plugins.misformat_guard.helpers.host import install

_TITLE = "Degeneracy guard"
_FITS_A_TOAST = 100


def run(payload: dict[str, Any]) -> dict[str, Any]:
    chat_id = str((payload.get("context") or {}).get("context_id") or "")
    report = diagnostics.degeneracy_command(str(payload["invocation"].get("raw_arguments") or ""), chat_id)
    # The effect is a toast, gone after three seconds.
    if len(report) > _FITS_A_TOAST:
        install.leave_note(chat_id, _TITLE, report)
    return {"text": "", "effects": [{"type": "show_markdown", "title": _TITLE, "content": report}]}

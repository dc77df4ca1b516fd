import html
from typing import Any

from usr.plugins.misformat_guard.helpers import diagnostics


def run(payload: dict[str, Any]) -> dict[str, Any]:
    arguments = str(payload["invocation"].get("raw_arguments") or "")
    report = diagnostics.degeneracy_command(arguments, str(payload["context"].get("context_id") or ""))
    # The host shows this in a toast, which renders HTML.
    content = html.escape(report, quote=False)
    return {"text": "", "effects": [{"type": "show_markdown", "title": "Degeneracy guard", "content": content}]}

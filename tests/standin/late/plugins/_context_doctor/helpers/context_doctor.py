import json

import json_repair


def transform_response(text, suppress_xml):
    """Completes whatever looks like a call, even one that was cut off, and keeps other text as a thought."""
    repaired = json_repair.loads(text)
    is_call = isinstance(repaired, dict) and "tool_name" in repaired
    return json.dumps(repaired if is_call else {"thoughts": [text]}, ensure_ascii=False, separators=(",", ":"))

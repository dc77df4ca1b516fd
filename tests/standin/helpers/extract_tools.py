"""Like the real parser, this one accepts more than JSON and gets some of it wrong."""

import json
import re


def extract_tool_request(text):
    try:
        request = json.loads(re.sub(r"(\\\\)|\\[^\"/bfnrtu]", r"\1", text), strict=False)
    except (ValueError, RecursionError):
        return None
    is_call = isinstance(request, dict) and request.get("tool_name") and isinstance(request.get("tool_args"), dict)
    return request if is_call else None


def json_parse_dirty(text):
    """Also reads a call that is still being written."""
    return next(filter(None, (extract_tool_request(text + ending) for ending in ("", '"}}'))), None)


def is_misformatted_tool_request(text):
    return "```" in text


def normalize_tool_request(request):
    if not request:
        raise ValueError("not a call")
    return request["tool_name"], request["tool_args"]

"""What Agent Zero's own tools take, as their source reads it. Ours are at the end."""

from dataclasses import replace

from .signature import Argument, Needs, Requirements, Signature

ANY, TEXT, FLAG, NUMBER, LIST = (
    Argument(),
    Argument("string"),
    Argument("boolean"),
    Argument("number"),
    Argument("array"),
)
WHOLE = Argument("number", through_int=True)
LOOSE_TEXT = Argument("string", also=("number",))
LOOSE_LIST = Argument("array", also=("string",))


def _also_named(argument: Argument, synonyms: str) -> Argument:
    return replace(argument, synonyms=tuple(synonyms.split()))


def _vital(argument: Argument) -> Argument:
    return replace(argument, is_vital=True)


def _needs(text: str) -> Needs:
    """Parses alternative sets of arguments: `a b | c` means a and b, or else c."""
    return tuple(tuple(names.split()) for names in text.split("|"))


def _tool(
    needs: str = "", actions: dict[str, str] | None = None, selector: str = "action", /, **arguments: Argument
) -> Signature:
    """Builds a tool's signature. A key of `actions` may name several actions that need the same arguments."""
    table = {name: _needs(wanted) for names, wanted in (actions or {}).items() for name in names.split()}
    return Signature(arguments, Requirements(_needs(needs), selector if actions else "", table))


PATH = _also_named(TEXT, "file_path filename file")
QUERY = _also_named(LOOSE_TEXT, "q search search_query search_term keywords")
MESSAGE = _also_named(LOOSE_TEXT, "text content prompt task")
_CODE = {
    "runtime": replace(
        _vital(_also_named(TEXT, "language")), other_words=dict.fromkeys(("bash", "shell", "sh"), "terminal")
    ),
    "code": _vital(_also_named(TEXT, "command cmd script")),
    "session": WHOLE,
    "reset": _vital(FLAG),
}
_PATCH_TEXT = Argument("string", through_str=True, is_vital=True, only_for="patch")
_SPAN = replace(WHOLE, unless="until")
_KEYS = {"keyboard": _vital(_also_named(TEXT, "input text keys")), "session": WHOLE}
_MEMORY_TEXT, _MEMORY_IDS = (
    _vital(_also_named(TEXT, "content memory")),
    _vital(_also_named(TEXT, "id memory_id memory_ids")),
)
_RUNTIMES = {"terminal python nodejs": "code", "output reset": ""}
_EDITOR = _tool(
    "action path",
    {"read": "", "write": "content", "patch": "old_text new_text | patch_text | edits"},
    action=_vital(_also_named(TEXT, "command operation")),
    path=_vital(PATH),
    content=_also_named(
        replace(TEXT, is_vital=True, only_for="write"), "contents text body data file_text file_content"
    ),
    old_text=_also_named(_PATCH_TEXT, "old_str old_string old"),
    new_text=_also_named(_PATCH_TEXT, "new_str new_string new replacement"),
    patch_text=_also_named(replace(TEXT, only_for="patch"), "patch diff"),
    edits=replace(LIST, only_for="patch"),
    line_from=replace(WHOLE, only_for="read"),
    line_to=Argument("number", also=("string",)),
)

SIGNATURES = {
    "response": _tool(
        "text | message", text=_vital(_also_named(TEXT, "answer response reply content final_answer")), message=ANY
    ),
    "code_execution_tool": _tool("runtime", _RUNTIMES, "runtime", **_CODE, allow_running=FLAG),
    "code_execution_remote": _tool("runtime", {**_RUNTIMES, "input": ""}, "runtime", **_CODE, keyboard=TEXT),
    "input": _tool(**_KEYS),
    "text_editor": Signature({**_EDITOR.arguments, "open_in_canvas": FLAG}, _EDITOR.rules),
    "text_editor_remote": _EDITOR,
    "search_engine": _tool("query", query=QUERY),
    "call_subordinate": _tool("message", message=MESSAGE, profile=TEXT, reset=FLAG),
    "parallel": _tool(
        "tool_calls | job_ids | calls | items",
        tool_calls=_also_named(LIST, "tools"),
        job_ids=_also_named(LOOSE_LIST, "job_id"),
        calls=LIST,
        items=LIST,
        action=TEXT,
        wait=FLAG,
        timeout=Argument("number", also=("string",)),
    ),
    "wait": _tool(
        "seconds | minutes | hours | days | until", seconds=_SPAN, minutes=_SPAN, hours=_SPAN, days=_SPAN, until=TEXT
    ),
    "skills_tool": _tool(
        "",
        {"list": "", "search": "query", "load": "skill_name", "read_file": "skill_name file_path"},
        action=TEXT,
        skill_name=_also_named(TEXT, "skill name"),
        query=QUERY,
        file_path=_also_named(TEXT, "path file"),
    ),
    "notify_user": _tool(
        "message",
        message=MESSAGE,
        title=TEXT,
        detail=TEXT,
        type=replace(TEXT, choices=("info", "success", "warning", "error", "progress")),
        priority=replace(NUMBER, choices=(10, 20)),
        timeout=WHOLE,
    ),
    "memory_load": _tool(query=QUERY, filter=TEXT, threshold=NUMBER, limit=NUMBER),
    "memory_save": _tool("text", text=_MEMORY_TEXT, area=TEXT),
    "memory_delete": _tool("ids", ids=_MEMORY_IDS),
    "memory_forget": _tool("query", query=_vital(QUERY), filter=TEXT, threshold=NUMBER),
    "behaviour_adjustment": _tool("adjustments", adjustments=Argument("string", ("array",), synonyms=("adjustment",))),
    "goal": _tool(
        "",
        {"get show status complete blocked": "", "create set": "objective", "update": "status"},
        action=TEXT,
        objective=_also_named(TEXT, "goal"),
        status=TEXT,
        note=TEXT,
        token_budget=Argument("number", also=("string",)),
    ),
    "vision_load": _tool("paths", paths=_also_named(LIST, "path image images image_path image_paths")),
    "a2a_chat": _tool(
        "agent_url message", agent_url=_also_named(TEXT, "url"), message=MESSAGE, attachments=LIST, reset=FLAG
    ),
    "document_query": _tool(
        "document",
        document=Argument(synonyms=("documents", "url", "path", "file_path")),
        queries=LOOSE_LIST,
        query=TEXT,
    ),
    "scheduler": _tool(
        "action",
        {
            "list_tasks": "",
            "find_task_by_name": "name",
            "show_task run_task update_task delete_task wait_for_task": "uuid",
            "create_scheduled_task": "schedule",
            "create_adhoc_task": "",
            "create_planned_task": "plan",
        },
        **dict.fromkeys(("action", "name", "system_prompt", "prompt", "timezone", "context"), TEXT),
        **dict.fromkeys(("schedule", "state", "type", "next_run_within", "next_run_after"), ANY),
        uuid=_also_named(TEXT, "task_id task_uuid id"),
        plan=Argument("array", also=("object",)),
        attachments=LIST,
        dedicated_context=FLAG,
    ),
    "browser": _tool(
        "",
        {
            "open list state set_active setactive activate focus back forward reload close close_all": "",
            "screenshot click hover double_click right_click drag type submit type_submit typesubmit scroll": "",
            "select_option set_checked upload_file key_chord keychord mouse wheel keyboard set_viewport multi": "",
            "content detail clipboard copy cut paste": "",
            "navigate": "url",
            "evaluate": "script",
        },
        **dict.fromkeys(("action", "url", "selector", "key", "event_type", "button", "path"), TEXT),
        **dict.fromkeys(("browser_id", "ref", "target_ref", "x", "y", "width", "height", "quality"), ANY),
        **dict.fromkeys(("include_content", "focus_popup", "full_page", "checked"), FLAG),
        **dict.fromkeys(("selectors", "paths", "values", "calls"), LIST),
        **dict.fromkeys(("keys", "modifiers"), LOOSE_LIST),
        script=_also_named(TEXT, "code expression"),
        text=LOOSE_TEXT,
        value=LOOSE_TEXT,
    ),
    "office_artifact": _tool(
        "",
        {
            "create open read extract edit update patch inspect version_history": "",
            "restore_version export status": "",
        },
        **dict.fromkeys(("action", "kind", "title", "format", "path", "file_id", "operation"), TEXT),
        **dict.fromkeys(("find", "replace", "sheet"), LOOSE_TEXT),
        **dict.fromkeys(("content", "cells", "rows", "chart", "slides", "version_id", "max_chars"), ANY),
        open_in_canvas=FLAG,
        open_in_desktop=FLAG,
    ),
    "computer_use_remote": _tool(
        "action",
        {
            "start_session stop_session status capture list_windows get_window_state move click scroll key type": "",
            "element_action ax_snapshot ax_action uia_snapshot uia_action": "",
        },
        action=TEXT,
        text=LOOSE_TEXT,
        **dict.fromkeys(("session_id", "x", "y", "button", "count", "dx", "dy", "key", "keys", "target"), ANY),
        **dict.fromkeys(("operation", "element_index", "dispatch"), ANY),
        submit=FLAG,
    ),
}
LATER = {
    "memory": _tool(
        "action",
        {"load": "", "save": "text", "delete": "ids", "forget": "query"},
        action=TEXT,
        text=_MEMORY_TEXT,
        ids=_MEMORY_IDS,
        threshold=NUMBER,
        query=_vital(QUERY),
        **dict.fromkeys(("area", "filter", "limit"), ANY),
    ),
    "behavior_adjustment": SIGNATURES["behaviour_adjustment"],
    "input_remote": _tool(**_KEYS),
}
"""The tools of hosts after v2.6."""
FILELESS = ("memory_load", "memory_save", "memory_delete", "memory_forget", "scheduler")
"""The tools that a host with the `memory` tool may run although they have no file of their own."""
OURS = {
    "misformat_diagnose": _tool(action=TEXT, text=TEXT),
    "degeneracy_check": _tool(text=TEXT, kind=TEXT),
}
"""This plugin's tools. Nothing is required here, since they answer a bad call with an explanation of their own."""

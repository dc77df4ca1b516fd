"""Every use of the host's internals, beyond its public hooks.

Any host release may break one, so each notes whether it worked. Hosts differ in some of them, and are told apart by
what they have, never by their version.
"""

import asyncio
import contextlib
import functools
import inspect
import json
import sys
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

from helpers import files, plugins
from helpers import settings as host_settings

from .. import paths
from ..core.verdict import Described
from ..core.work import suspects

_BREAKER_LIMIT = "max_consecutive_unusable_responses"
_ERROR_COUNT = "_plugin.error_retry.critical_exception_counter"
_SPLITTER_DEPTH = 10
_SEEN = f"{paths.NAME}.seen"
_SWAPPED = f"_{paths.NAME}_swapped"


class Internal(Described):
    """One use of the host's internals.

    Where a function below gives no reason of its own, it fetches something that no hook is given.
    """

    LOOP = "message_loop", "following the message loop"
    SPLITTER = "think_splitter", "keeping think tags inside arguments"
    WHOLE_STREAM = "whole_stream", "reading a stream to its end"
    PROMPT_COUNT = "prompt_count", "sparing LiteLLM a count of the prompt"
    PREFILL = "prefill_mark", "letting Mistral and DeepSeek go on with a reply that was cut off"
    BREAKER_COUNT = "breaker_count", "resetting the count of misformats"
    BREAKER_LIMIT = "breaker_limit", "raising the limit on misformats"
    ERROR_COUNT = "error_count", "keeping the count of failed requests across a retry of ours"
    LAST_RESPONSE = "last_response", "letting a poll be repeated"
    REPLAY = "responses_replay", "replaying repaired history to a Responses provider"
    STORED_REPLY = "stored_reply", "correcting or removing a reply in history"
    LOG_ITEMS = "log_items", "correcting a step in the chat"
    TOOL_SWAP = "tool_swap", "keeping a tool from running"
    TOOLS = "tool_list", "finding the tools that the model was offered"
    EDITOR = "editor_patch", "working out the result of a context patch or an include"
    TERMINAL = "terminal_place", "telling whether the terminal is on this machine"
    TERMINAL_STATE = "terminal_state", "knowing when a job in the terminal has ended"
    QUEUE = "message_queue", "delivering a message typed during a question"
    PARENT_CHAT = "parent_chat", "finding the chat that a subordinate works for"
    DOCTOR = "context_doctor", "showing what Agent Zero's own repair makes of a reply"
    TRIAL = "model_trial", "sending a request outside any chat"
    PRESETS = "presets", "reading the model presets"
    CALLER = "caller", "telling who started a run"
    PUSH = "push_to_pages", "showing a question on every page"
    OPEN_PAGES = "open_pages", "telling whether a page is open"


_ESSENTIAL = {
    Internal.LOOP: (
        *("loop_data.iteration", "loop_data.params_temporary", "loop_data.params_persistent", "last_user_message"),
        *("read_prompt", "handle_intervention", "intervention", "DATA_NAME_SUPERIOR", "DATA_NAME_CTX_WINDOW"),
    ),
    Internal.LAST_RESPONSE: ("loop_data.last_response",),
    Internal.STORED_REPLY: ("history.current.messages", "history.output", "hist_add_ai_response", "hist_add_warning"),
    Internal.LOG_ITEMS: ("handle_response_stream",),
    Internal.TOOL_SWAP: ("loop_data.current_tool",),
    Internal.TOOLS: ("DATA_NAME_RESPONSES_TOOL_NAME_MAP",),
}
"""What an agent must have before we touch its turn. A repair or a refusal that failed half-way would do harm."""
_CUT_ERRORS = ("Responses generation incomplete", "Responses stream ended before native tool calls completed")

_works: dict[Internal, bool] = {}
gone: set[Internal] = set()
"""The internals that this host has been found not to have."""


def report() -> list[dict[str, Any]]:
    """Lists each use of the host's internals, for the health route.

    `held` says whether it worked, and is None if it has not been needed since our code was loaded.
    """
    return [{"name": str(internal), "purpose": internal.phrase, "held": _works.get(internal)} for internal in Internal]


@contextlib.contextmanager
def _using(internal: Internal) -> Iterator[None]:
    """Notes whether the use worked. Other errors, such as a provider's or a full disk's, say nothing of the host."""
    try:
        yield
    except (AttributeError, ImportError):
        _works[internal] = False
        gone.add(internal)
        raise
    except (TypeError, KeyError):
        _works[internal] = False
        raise
    _works[internal] = True


def lacking(agent: Any) -> Internal | None:
    """Returns an internal without which nothing is safe to do, if this host lacks one."""
    from helpers import llm_result

    wanted = [(internal, agent, names) for internal, names in _ESSENTIAL.items()]
    for internal, owner, names in (*wanted, (Internal.STORED_REPLY, llm_result, ("LLMResult.from_chat",))):
        try:
            attrgetter(*names)(owner)
        except AttributeError:
            _works[internal] = False
            return internal
    _works[Internal.LOOP] = True
    return None


@functools.cache
def _mentions(function: Any, word: str) -> bool:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and (word in code.co_names or word in code.co_consts)


def finishes_responses_streams() -> bool:
    """Tells whether the host reads a Responses stream to its end, where v2.6 stops at the first whole call."""
    # Not by the code of `unified_turn`, which other plugins replace.
    return hasattr(sys.modules.get("helpers.litellm_transport"), "responses_history") or forbids_json_calls()


def asks_again_after_plain_text() -> bool:
    """Tells whether the host, in chat mode, asks the model again after a reply with no call. v2.6 ends the turn."""
    from agent import Agent

    return _mentions(Agent.monologue, "message_loop_result")


def defaults_to_chat_mode() -> bool:
    """Tells whether a preset that names no API mode means chat. On v2.6 it means Responses."""
    return hasattr(getattr(sys.modules.get("helpers.litellm_transport"), "TransportMode", None), "from_value")


def forbids_json_calls() -> bool:
    """Tells whether the host's prompt for a Responses provider asks for function calls only."""
    return hasattr(sys.modules.get("helpers.responses_tools"), "project_system_prompt")


def is_cut_error(error: Any) -> bool:
    """Tells whether the error is the one that hosts after v2.6 raise for a Responses reply that was cut off."""
    return isinstance(error, RuntimeError) and str(error).startswith(_CUT_ERRORS)


def as_doctored(text: str) -> str:
    """Returns the reply as the repair plugin that later hosts bundle would pass it on."""
    if "_context_doctor" not in plugins.get_enabled_plugins(None):
        return text
    with contextlib.suppress(AttributeError, ImportError), _using(Internal.DOCTOR):
        from plugins._context_doctor.helpers.context_doctor import transform_response

        return str(transform_response(text, suppress_xml=True))
    return text


def step_data(loop: Any) -> Any:
    return loop.params_temporary


def run_data(loop: Any) -> Any:
    return loop.params_persistent


def history_messages(agent: Any) -> list[dict[str, Any]]:
    return list(agent.history.output())


def prompt_tokens(agent: Any) -> int:
    """Returns the size of the last request's prompt, as the host has counted it."""
    return int((agent.data.get(agent.DATA_NAME_CTX_WINDOW) or {}).get("tokens") or 0)


def direct_superior(agent: Any) -> Any:
    return agent.data.get(agent.DATA_NAME_SUPERIOR)


def tool_is_unknown(loop: Any) -> bool:
    return type(loop.current_tool).__name__ == "Unknown"


class RequestUnderWay:
    """Two objects of the host's request, which no hook is given. They are locals of the function that calls us back.

    One knows which API is in use. The other moves think blocks from the reply to the reasoning: it takes any chunk that
    starts with <think> for one, even in the middle of an argument, and so deletes text.
    """

    def __init__(self) -> None:
        self._host: Any = None
        self._transport: Any = None

    def attach(self) -> None:
        """Finds the objects among the locals of the functions that are calling us."""
        frame = inspect.currentframe()
        for _ in range(_SPLITTER_DEPTH):
            frame = frame.f_back if frame else None
            if self._host or frame is None:
                break
            if frame.f_code.co_name in ("unified_turn", "unified_call"):
                self._transport = self._transport or frame.f_locals.get("transport")
                if all(hasattr(frame.f_locals.get("result"), name) for name in ("thinking_pairs", "native_reasoning")):
                    self._host = frame.f_locals["result"]
        _works[Internal.SPLITTER] = self._host is not None
        if self._host is None:
            gone.add(Internal.SPLITTER)

    @property
    def runs_to_its_end(self) -> bool:
        """Tells whether the host will read this stream to its end, whatever we return to it."""
        policy = getattr(self._transport, "policy", None)
        return finishes_responses_streams() and bool(getattr(policy, "using_responses", True))

    def stop_splitting(self) -> None:
        if self._host:
            self._host.thinking_pairs = []

    @property
    def reasoning_is_think_block(self) -> bool:
        return bool(self._host) and not self._host.native_reasoning


def mark_last_message(model: Any, **fields: Any) -> None:
    """Adds fields to the last message of this model object's request. The host keeps only those that it knows."""
    with _using(Internal.PREFILL):
        convert = model._convert_messages

    def converted(*args: Any, **kwargs: Any) -> list[dict[str, Any]]:
        *earlier, last = convert(*args, **kwargs)
        return [*earlier, last | fields]

    vars(model)["_convert_messages"] = converted


def wrap_request(model: Any, wrapper: Callable[[Callable[[], Awaitable[Any]]], Awaitable[Any]]) -> None:
    """Makes the model's request run inside `wrapper`, since no hook can end a wait for the next chunk.

    The model object is new for each request, so nothing has to be undone.
    """
    _works.setdefault(Internal.WHOLE_STREAM, False)
    ask = getattr(model, "unified_turn", None)

    async def unified_turn(**kwargs: Any) -> Any:
        _works[Internal.WHOLE_STREAM] = True
        return await wrapper(lambda: ask(**kwargs))  # type: ignore[misc]

    if ask:
        vars(model)["unified_turn"] = unified_turn
    else:
        gone.add(Internal.WHOLE_STREAM)


def spare_prompt_count(logged: dict[str, Any]) -> None:
    """Empties LiteLLM's own copy of the prompt, so that it spends no time counting it.

    Given no usage, LiteLLM ends a stream by counting that copy twice. Loggers get another copy.
    """
    _works[Internal.PROMPT_COUNT] = isinstance(counted := logged.get("messages"), list)
    if isinstance(counted, list):
        logged["messages"] = counted.copy()
        counted.clear()


class _BreakerCount(dict[str, int]):
    """The breaker's count, in a dict that notes when it is read.

    Only a read by the host's breaker shows that we have put it under the right key.
    """

    def get(self, *args: Any) -> Any:
        _works[Internal.BREAKER_COUNT] = True
        return super().get(*args)


def reset_breaker(loop: Any, before_warning: bool) -> None:
    """Sets the host's count of unusable replies to 0.

    It also marks this iteration as counted, so that the breaker passes over it. The breaker reads its count only at a
    warning, so only then can we see whether it has found ours.
    """
    if before_warning and breaker_limit() is not None:
        _works[Internal.BREAKER_COUNT] = False
    loop.params_persistent["_unusable_response_failures"] = _BreakerCount(iteration=loop.iteration, count=0)


def breaker_limit() -> int | None:
    """Returns the number of unusable replies at which the host stops an agent, or None if it has no breaker."""
    limit: int | None = host_settings.get_settings().get(_BREAKER_LIMIT)
    return limit


def set_breaker_limit(limit: int) -> None:
    """Sets the breaker's limit by editing the host's settings file.

    The host's own setter would also rewrite .env and reset the container's root password.
    """
    with _using(Internal.BREAKER_LIMIT):
        file = Path(host_settings.SETTINGS_FILE)
        blank = {"version": host_settings.get_settings()["version"]}
        stored = json.loads(paths.decode(file.read_bytes())) if file.is_file() else blank
        paths.write_whole(file, json.dumps({**stored, _BREAKER_LIMIT: limit}, indent=4))
        host_settings.reload_settings()
    _works[Internal.BREAKER_LIMIT] = breaker_limit() == limit


def error_count(agent: Any) -> int:
    """Returns the count of failed requests that the host's `_error_retry` plugin keeps.

    That plugin starts again from 0 after any exception that it need not retry.
    """
    _works[Internal.ERROR_COUNT] = _ERROR_COUNT in agent.data
    return int(agent.data.get(_ERROR_COUNT) or 0)


def set_error_count(agent: Any, count: int) -> None:
    if _ERROR_COUNT in agent.data:
        agent.data[_ERROR_COUNT] = count


def last_response(loop: Any) -> str:
    with _using(Internal.LAST_RESPONSE):
        return str(loop.last_response)


def forget_last_response(loop: Any) -> None:
    """Makes the host forget the last reply, since it would otherwise not run a repeated poll."""
    _works[Internal.LAST_RESPONSE] = hasattr(loop, "last_response")
    loop.last_response = ""


def can_replay(agent: Any) -> bool:
    return hasattr(agent, "_clear_responses_pending_state")


def replay_history(agent: Any) -> None:
    """Makes the host send the whole history again. A Responses provider's stored copy would keep the broken text."""
    _works[Internal.REPLAY] = can_replay(agent)
    if can_replay(agent):
        agent._clear_responses_pending_state()


def rewrite_stored_reply(message: Any, text: str, items: list[dict[str, Any]]) -> None:
    """Replaces the text of a message in history, and its stored output items too.

    A Responses request can be built from those items in place of the text.
    """
    with _using(Internal.STORED_REPLY):
        message.content = text
        if stored := message.metadata.get("responses"):
            kept = [item for item in stored.get("output_items", ()) if item.get("type") != "message"]
            stored["output_items"] = kept + items


def last_message(agent: Any) -> Any:
    with _using(Internal.STORED_REPLY):
        return next(reversed(agent.history.current.messages), None)


def remove_messages(agent: Any, messages: list[Any]) -> None:
    """Removes messages from history, for which the host has no function.

    A message that the host has since summarised is gone already.
    """
    with _using(Internal.STORED_REPLY):
        current = agent.history.current.messages
        current[:] = [message for message in current if not any(message is dead for dead in messages)]


def step_item(loop: Any) -> Any:
    """Returns the log item of the model call under way, if any."""
    item = loop.params_temporary.get("log_item_generating")
    _works[Internal.LOG_ITEMS] = item is not None
    return item


def bubble_item(loop: Any, detach: bool = False) -> Any:
    """Returns the log item of the answer, if any. Once it is detached, the host draws a new one for the next answer."""
    items = loop.params_temporary
    if detach:
        return items.pop("log_item_response", None)
    return items.get("log_item_response", None)


def attach_bubble(loop: Any, item: Any) -> None:
    loop.params_temporary["log_item_response"] = item


def swap_tool(agent: Any, response: Any, shown: str, why: Any) -> None:
    """Makes the current tool return `response` without running, since a hook cannot refuse a tool.

    The tool's card in the chat says `shown`, and `why_swapped` returns `why`.
    """
    _works.setdefault(Internal.TOOL_SWAP, False)
    tool = agent.loop_data.current_tool

    async def execute(*args: Any, **kwargs: Any) -> Any:
        _works[Internal.TOOL_SWAP] = True
        if agent.intervention:
            # The host will skip after_execution, and put only this into history.
            tool.progress = response.message
        return response

    # Some tools' own after_execution reads fields that only their execute sets.
    async def after_execution(response: Any, **kwargs: Any) -> None:
        agent.hist_add_tool_result(tool.name, response.message, **(response.additional or {}))
        if card := getattr(tool, "log", None):
            card.update(content=shown)

    vars(tool).update({"execute": execute, "after_execution": after_execution, _SWAPPED: why})


def why_swapped(agent: Any) -> Any:
    """Returns the reason that `swap_tool` was given for the current tool, or None if the tool was not swapped."""
    return getattr(agent.loop_data.current_tool, _SWAPPED, None)


def system_prompt(agent: Any) -> str:
    with _using(Internal.TOOLS):
        return "\n".join(agent.loop_data.system) if hasattr(agent, "loop_data") else ""


def remove_from_prompt_swaps(loop: Any, text: str) -> None:
    """Lets the host find a part of its system prompt again after we have removed the text from it.

    Hosts after v2.6 swap whole parts for a Responses provider, such as the list of tools, and find them by their text.
    """
    swaps = loop.params_temporary.get("responses_prompt_replacements", {})
    for part in [part for part in swaps if text in part]:
        swaps[part.replace(text, "")] = swaps.pop(part)


def native_tool_names(agent: Any) -> dict[str, str]:
    """Maps the names under which the provider knows the tools to their real names.

    Providers allow no dot in a function's name, so the host gives MCP tools a second one.
    """
    with _using(Internal.TOOLS):
        if not agent:
            return {}
        return agent.data.get(agent.DATA_NAME_RESPONSES_TOOL_NAME_MAP) or {}


def mcp_schemas(agent: Any) -> dict[str, Any]:
    with _using(Internal.TOOLS):
        from helpers.mcp_handler import MCPConfig

        per_project = agent is not None and hasattr(MCPConfig, "get_for_agent")
        config = MCPConfig.get_for_agent(agent) if per_project else MCPConfig.get_instance()
        return {name: tool.get("input_schema") for entry in config.get_tools() for name, tool in entry.items()}


def apply_context_patch(text: str, patch_text: str) -> str | None:
    """Applies a patch with the editor's own function, which touches no file. Returns None if it does not apply."""
    with contextlib.suppress(ImportError), _using(Internal.EDITOR):
        from plugins._text_editor.helpers.context_patch import apply_context_patch

        _works[Internal.EDITOR] = True
        with contextlib.suppress(ValueError):
            return str(apply_context_patch(text, patch_text))
    return None


def with_includes(text: str) -> str:
    """Replaces each `§§include(path)` whose file can be read, as the host does for the page."""
    with _using(Internal.EDITOR):
        from helpers.strings import replace_file_includes

        return str(replace_file_includes(text))


def expands_includes() -> bool:
    """Tells whether the host puts included files into a tool's arguments. v2.6 only shows them on the page."""
    return bool(files.exists("extensions/python/tool_execute_before/_05_replace_include_alias.py"))


def terminal_is_local(agent: Any, destination: Any) -> bool:
    """Tells whether a command runs on this machine. Later hosts may send it to a sandbox, even by default.

    Call it off the event loop.
    """
    with _using(Internal.TERMINAL):
        chosen = (plugins.get_plugin_config("_code_execution", agent=agent) or {}).get("ssh_enabled")
        if str(chosen).strip().lower() in ("true", "1", "yes", "on"):
            return False
        if not files.exists("plugins/_code_execution/helpers/destinations.py"):
            return True
        from plugins._code_execution.helpers.destinations import resolve_code_execution_destination

        # A destination that does not exist is not this machine either.
        with contextlib.suppress(ValueError):
            return bool(asyncio.run(resolve_code_execution_destination(agent, destination)).kind == "local")
    return False


def tool_in_use(agent: Any) -> Any:
    return agent.loop_data.current_tool


def local_terminal(agent: Any) -> tuple[Any, dict[str, Any], str]:
    """Returns the tool that runs the current call's commands, its settings, and any reason why it is no local bash."""
    tool = tool_in_use(agent)
    if type(tool).__name__ not in ("CodeExecution", "Input"):
        return None, {}, "another plugin has replaced the terminal"
    try:
        with _using(Internal.TERMINAL_STATE):
            from plugins._code_execution.tools.code_execution_tool import CodeExecution, _get_config

            from helpers import runtime

            # `input` makes a terminal tool of its own, which passes no hook.
            runner = (
                tool
                if hasattr(tool, "prepare_state")
                else CodeExecution(agent, tool.name, "", tool.args, "", agent.loop_data)
            )
            runner.log, config = tool.log, _get_config(agent)
            attrgetter("prepare_state", "get_terminal_output", "fix_full_output", "get_heading_from_output")(runner)
            is_bash = runtime.get_terminal_executable().endswith("/bash")
    except (AttributeError, ImportError):
        return None, {}, "this version of Agent Zero has changed its terminal"
    if config["ssh_enabled"]:
        return None, {}, "it is reached over SSH"
    return runner, config, "" if is_bash else "its shell is not bash"


def terminal_sessions(agent: Any) -> dict[int, Any]:
    """Returns the agent's open shells by their numbers."""
    state = agent.data.get("_cet_state")
    return {number: slot.session for number, slot in state.shells.items()} if state else {}


def takes_single_keys(shell: Any) -> bool:
    """Tells whether a program has switched the terminal from lines to single keys, as menus and REPLs do."""
    import termios

    with contextlib.suppress(AttributeError, TypeError, termios.error):
        return not termios.tcgetattr(shell.session._pty_master)[3] & termios.ICANON
    return False


def terminal_response(runner: Any, output: str, has_ended: bool) -> Any:
    """Returns the output as the tool's result, and marks the tool's card as done if the job is."""
    from helpers.tool import Response

    if has_ended:
        runner.log.update(heading=runner.get_heading_from_output(output, 1, True))
    return Response(message=output, break_loop=False)


def queued_messages(context: Any) -> list[str]:
    with _using(Internal.QUEUE):
        from helpers.message_queue import QUEUE_KEY

        return [item["id"] for item in context.get_data(QUEUE_KEY) or ()]


def deliver_queued(context: Any) -> None:
    """Sends the queued messages now, in their order. The host would hold them until the turn is over.

    Sending also ends a pause. Only the user should do that, so the pause is put back.
    """
    with _using(Internal.QUEUE):
        from helpers import message_queue

        paused = context.paused
        message_queue.send_all_aggregated(context)
        context.paused = paused


def parent_chat_id(context: Any) -> str:
    with _using(Internal.PARENT_CHAT):
        return str(
            context.get_data("_parallel_parent_context_id") or context.get_output_data("parent_context_id") or ""
        )


def parallel_job_id(context: Any) -> str:
    return str(context.get_data("_parallel_job_id") or "")


def start_beside_chats(work: Callable[[], Coroutine[Any, Any, None]]) -> Callable[[], None]:
    """Starts the work in the background, and returns a function that cancels it.

    It runs on the chats' own event loop, to which LiteLLM's clients are bound.
    """
    with _using(Internal.TRIAL):
        from helpers.defer import DeferredTask

        cancel: Callable[[], None] = DeferredTask(thread_name="AgentContext").start_task(work).kill
        return cancel


async def first_request(agent: Any, task: str) -> tuple[str, list[Any]]:
    """Returns the system prompt and the messages of a new chat's first request for the task."""
    with _using(Internal.TRIAL):
        from helpers import history

        system = agent.loop_data.system = agent.loop_data.system or await agent.get_system_prompt(agent.loop_data)
        message = history.Message(False, content={"user_message": task})
        return "\n\n".join(system), history.output_langchain(agent.history.output() + message.output())


async def ask_outside_chat(model: Any, agent: Any, **request: Any) -> Any:
    """Sends one request, with no retry. Given an agent, it offers that agent's tools to a Responses provider."""
    with _using(Internal.TRIAL):
        from helpers.responses_tools import build_responses_function_tools

        tools = None
        if agent:
            tools, agent.data[agent.DATA_NAME_RESPONSES_TOOL_NAME_MAP] = build_responses_function_tools(agent)
        ask = model.unified_turn
    options = {"explicit_caching": True, "a0_retry_attempts": 0, "responses_state": "local"}
    return await ask(a0_responses_function_tools=tools, **options, **request)


def model_config() -> Any:
    with _using(Internal.PRESETS):
        from plugins._model_config.helpers import model_config

        return model_config


def preset_texts() -> list[tuple[str, str]]:
    """Lists every text in the presets with its key. The host parses their file afresh each time that it is asked."""
    file = Path(files.get_abs_path("usr/plugins/_model_config/presets.yaml"))
    return _preset_texts(file.read_bytes() if file.is_file() else b"")


@functools.lru_cache(maxsize=1)
def _preset_texts(saved: bytes) -> list[tuple[str, str]]:
    return list(suspects.texts(model_config().get_presets()))


def running_task_recurs(context: Any) -> bool | None:
    """Tells whether the scheduler's task in this chat will run again. Returns None if it is running none here."""
    with _using(Internal.CALLER):
        module = sys.modules.get("helpers.task_scheduler")
        scheduler = module.TaskScheduler._instance if module else None
        if not scheduler:
            return None
        for task in scheduler.get_tasks_by_context_id(context.id, only_running=True):
            return hasattr(task, "schedule") or bool(hasattr(task, "plan") and task.plan.todo)
        return None


def is_called_by_api() -> bool:
    """Tells whether the external API is sending the message at hand. The message looks just like one from the page."""
    flask = sys.modules.get("flask")
    # The run inherits the request, and may later send a queued message of the user's.
    if flask is None or not flask.has_request_context() or flask.request.environ.get(_SEEN):
        return False
    flask.request.environ[_SEEN] = True
    return bool(flask.request.path.endswith("/api_message"))


def push_to_pages() -> None:
    """Makes every open page fetch the new state. A change to a log item reaches only the pages that show its chat."""
    with _using(Internal.PUSH):
        from helpers.state_monitor_integration import mark_dirty_all

        mark_dirty_all(reason=paths.NAME)


def open_pages() -> int | None:
    """Returns how many pages are connected, or None where no WebUI is being served."""
    with _using(Internal.OPEN_PAGES):
        from helpers.ws_manager import get_shared_ws_manager

        try:
            return len(get_shared_ws_manager().connections)
        except RuntimeError:
            return None

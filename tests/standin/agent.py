import asyncio
import json
import uuid
from pathlib import Path
from types import SimpleNamespace

import models
from helpers.errors import InterventionException, RepairableException
from helpers.extension import extensible
from helpers.tool import Tool
from langchain_core.messages import AIMessage, HumanMessage

from helpers import extension, extract_tools, files, modules, runtime, secrets, subagents

CHATS = {}
EXTRAS = '[EXTRAS]\n{"current_datetime": "9:00"}'
PROMPTS = {
    "fw.msg_misformat.md": "You have misformatted your message.",
    "fw.msg_repeat.md": "You sent the same message again.",
}


def questions_open():
    return sum(bool(chat.output_data.get("_misformat_guard_question")) for chat in list(CHATS.values()))


def as_message(output):
    content = output["content"]
    return (AIMessage if output["ai"] else HumanMessage)(content if isinstance(content, str) else json.dumps(content))


def with_extras(messages):
    if messages and isinstance(messages[-1], HumanMessage):
        return [*messages[:-1], HumanMessage(f"{messages[-1].content}\n{EXTRAS}")]
    return [*messages, HumanMessage(EXTRAS)]


class UserMessage(SimpleNamespace):
    def __init__(self, message):
        super().__init__(message=message)


class LogItem(SimpleNamespace):
    def update(self, type=None, heading=None, content=None, kvps=None, update_progress=None, **extra):
        given = {"type": type, "heading": heading, "content": content, "kvps": kvps}
        vars(self).update({key: value for key, value in given.items() if value is not None})
        self.kvps = {**self.kvps, **extra}

    def output(self):
        return vars(self)


class Log:
    def __init__(self):
        self.logs, self.guid = [], uuid.uuid4().hex

    def log(self, type, content="", id=None, heading="", update_progress=None, **kvps):
        fields = {"type": type, "heading": heading, "content": content, "id": id, "guid": self.guid}
        self.logs.append(LogItem(no=len(self.logs), kvps=kvps, **fields))
        return self.logs[-1]


class AgentContext:
    get, remove = CHATS.get, CHATS.pop

    def __init__(self, config):
        self.id, self.data, self.log, self.paused = uuid.uuid4().hex, {}, Log(), False
        self.get_data, self.set_data = self.data.get, self.data.__setitem__
        self.type, self.task, self.agent0 = SimpleNamespace(value="user"), None, Agent(config, self)
        self.output_data, self.streaming_agent, self.name, self.no = {}, None, None, 1
        self.get_output_data, self.set_output_data = self.output_data.get, self.output_data.__setitem__
        CHATS[self.id] = self

    def communicate(self, message):
        if self.task and not self.task.done():
            self.agent0.intervention = message
            return
        self.agent0.add_user_message(message)
        self.task = asyncio.run_coroutine_threadsafe(self.agent0.monologue(), runtime.LOOP)
        self.task.result_sync, self.task.is_alive = self.task.result, lambda: not self.task.done()

    def is_running(self):
        return bool(self.task and not self.task.done())

    def kill_process(self):
        self.task.cancel()


class Agent:
    agent_name = "A0"
    DATA_NAME_SUPERIOR = "_superior"
    DATA_NAME_CTX_WINDOW = "ctx_window"
    number = 0
    DATA_NAME_RESPONSES_TOOL_NAME_MAP = "responses_tool_name_map"

    def __init__(self, config, context):
        self.config, self.context, self.data, self.intervention = config, context, {}, None
        self.last_user_message = None
        messages = []
        self.history = SimpleNamespace(
            current=SimpleNamespace(messages=messages), output=lambda: list(map(vars, messages))
        )

    @extensible
    async def monologue(self):
        return await self.run_steps()

    async def run_steps(self):
        self.context.streaming_agent = self
        loop = self.loop_data = SimpleNamespace(iteration=-1, params_persistent={}, last_response="", current_tool=None)
        while True:
            loop.iteration, loop.params_temporary = loop.iteration + 1, {}
            await extension.call("message_loop_start", self)
            try:
                if final := await self.step(loop):
                    return final
            except Exception as error:
                await self.handle_exception("message_loop", error)

    async def step(self, loop):
        system = loop.system = self.own_prompt()
        await extension.call("system_prompt", self, system_prompt=system)
        loop.params_temporary["log_item_generating"] = self.context.log.log("agent", id=uuid.uuid4().hex)
        history = [as_message(output) for output in self.history.output()]
        result = await self.call_chat_model_turn(
            messages=[HumanMessage(self.as_sent("\n".join(system)), "system"), *with_extras(history)],
            response_callback=self.on_reply,
            reasoning_callback=self.on_reasoning,
        )
        return await self.act_on(result)

    def own_prompt(self):
        return []

    def as_sent(self, prompt):
        return prompt

    async def act_on(self, result):
        await extension.call("response_stream_end", self)
        return await self.store_and_dispatch(result.response)

    async def store_and_dispatch(self, reply):
        repeated = reply == self.loop_data.last_response
        self.hist_add_ai_response(reply)
        if repeated:
            self.hist_add_warning(PROMPTS["fw.msg_repeat.md"])
            return None
        reaches_tools = extract_tools.extract_tool_request(reply) or extract_tools.is_misformatted_tool_request(reply)
        return await self.process_tools(reply) if reaches_tools else reply

    async def on_reasoning(self, chunk, full):
        await self.handle_intervention()

    async def on_reply(self, chunk, full):
        self.loop_data.params_temporary["streamed"] = full
        await self.handle_response_stream(full)
        if extract_tools.extract_tool_request(full):
            return full.strip()
        await extension.call("response_stream_chunk", self, stream_data={"chunk": chunk, "full": full})
        return None

    async def handle_response_stream(self, text):
        await self.handle_intervention()
        if request := extract_tools.json_parse_dirty(text):
            items = self.loop_data.params_temporary
            items["log_item_generating"].update(heading=f"A0: {request.get('headline')}", content=text, kvps=request)
            if request["tool_name"] == "response" and request["tool_args"].get("text"):
                bubble = items["log_item_response"] = items.get("log_item_response") or self.context.log.log("response")
                bubble.update(content=request["tool_args"]["text"])

    async def handle_intervention(self):
        while self.context.paused:
            await asyncio.sleep(0.01)
        if message := self.intervention:
            self.intervention = None
            self.add_user_message(message)
            raise InterventionException

    @extensible
    async def handle_exception(self, location, exception):
        if isinstance(exception, RepairableException):
            self.hist_add_warning(str(exception))
        elif not isinstance(exception, InterventionException):
            raise exception

    @extensible
    async def call_chat_model_turn(self, messages, response_callback, reasoning_callback):
        return await self.ask(messages, response_callback, reasoning_callback)

    async def call_chat_model(self, messages, response_callback, reasoning_callback):
        result = await self.ask(messages, response_callback, reasoning_callback)
        return result.response, result.reasoning

    async def ask(self, messages, on_reply, on_reasoning):
        model = self.get_chat_model()
        call_data = {"model": model, "a0_responses_function_tools": [{"name": "response"}]}
        await extension.call("chat_model_call_before", self, call_data=call_data)
        return await model.unified_turn(
            messages=list(map(vars, messages)), on_reply=on_reply, on_reasoning=on_reasoning
        )

    async def call_utility_model(self, system, message):
        return await models.ask("utility", [system, message])

    @extensible
    def get_chat_model(self):
        return models.LiteLLMChatWrapper()

    def _clear_responses_pending_state(self):
        self.data.pop("responses_state", None)

    @extensible
    async def process_tools(self, msg):
        if not (request := extract_tools.extract_tool_request(msg)):
            self.hist_add_warning(PROMPTS["fw.msg_misformat.md"])
            return None
        return await self.run_tool(request["tool_name"], request["tool_args"])

    async def run_tool(self, name, args):
        tool = self.loop_data.current_tool = self.get_tool(name=name, args=args)
        await extension.call("tool_execute_before", self, tool_name=name, tool_args=args)
        response = await tool.execute(**{k: secrets.unmask(v) if isinstance(v, str) else v for k, v in args.items()})
        await extension.call("tool_execute_after", self, tool_name=name, response=response)
        await tool.after_execution(response)
        return response.message if response.break_loop else None

    @extensible
    def get_tool(self, name, args):
        found = files.get_unique_filenames_in_dirs(subagents.get_paths(self, "tools"), f"{name}.py")
        return (modules.subclass_in(found[0], Tool) if found and Path(found[0]).read_text() else Tool)(self, name, args)

    async def delegate(self, message):
        subordinate = Agent(self.config, self.context)
        subordinate.data[self.DATA_NAME_SUPERIOR] = self
        return await self.hand_task_to(subordinate, message)

    async def hand_task_to(self, subordinate, message):
        subordinate.number = self.number + 1
        subordinate.add_user_message(UserMessage(message))
        return await subordinate.monologue()

    def read_prompt(self, name):
        found = files.get_unique_filenames_in_dirs(subagents.get_paths(self, "prompts"), name)
        return PROMPTS.get(name) or Path(found[0]).read_text("utf-8")

    def add_message(self, ai, content):
        content_data = {"content": content}
        extension.call_sync("hist_add_before", self, content_data=content_data, ai=ai)
        self.history.current.messages.append(SimpleNamespace(ai=ai, metadata={}, **content_data))
        return self.history.current.messages[-1]

    def add_user_message(self, message):
        self.last_user_message = self.add_message(False, {"user_message": message.message})

    @extensible
    def hist_add_ai_response(self, message, id="", llm_result=None):
        self.loop_data.last_response = message
        return self.add_message(True, message)

    def hist_add_tool_result(self, name, result):
        return self.add_message(False, {"tool_name": name, "tool_result": result})

    @extensible
    def hist_add_warning(self, message, id=""):
        return self.add_message(False, {"system_warning": message})

"""A scripted OpenAI-style provider on loopback. It also records tool calls, which are never executed."""

import contextlib
import json
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

END = json.dumps({"tool_name": "response", "tool_args": {"text": "END"}})
REAL_TOOLS = (
    "response",
    "misformat_diagnose",
    "degeneracy_check",
    "parallel",
    "call_subordinate",
    "goal",
    "no_such_tool",
)


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    finish: str = "stop"
    native: tuple | None = None
    """A provider's own function call: its name, and its arguments as an object or as raw text."""
    calls: tuple = ()
    """Function calls of a Responses provider, each a name and its arguments, that stream one after another."""
    delay: float = 0
    after: threading.Event | None = None
    """The reply is held back until this is set."""
    pace: float = 0
    stalls: float = 0
    """Seconds for which the stream stays open after the text."""
    breaks: bool = False
    status: int = 200
    error: str = "unsupported request"
    tokens: int = 0
    """The usage to report. Ollama and Gemini report it as the tokens written."""

    written: int = 1
    """How many of those a chat server says were written."""

    @property
    def function(self):
        name, args = self.native
        return {"name": name, "arguments": args if isinstance(args, str) else json.dumps(args)}


@dataclass
class Script:
    replies: object = ()
    """A list, or a function of the request's number and body. After the list comes END."""
    utility: object = "I cannot repair this."
    result: object = "ok"
    """A tool's result, or a function of its name and arguments. An exception is raised by the tool."""
    chunk: int = 0
    requests: list = field(default_factory=list)
    utility_requests: list = field(default_factory=list)
    tools: list = field(default_factory=list)
    keys: set = field(default_factory=set)

    def reply_to(self, body):
        if body["model"] == "utility":
            self.utility_requests.append(body)
            reply = self.utility(body) if callable(self.utility) else self.utility
        else:
            self.requests.append(body)
            number = len(self.requests) - 1
            if callable(self.replies):
                reply = self.replies(number, body)
            else:
                reply = self.replies[number] if number < len(self.replies) else END
        return reply if isinstance(reply, Reply) else Reply(reply)

    def run_tool(self, name, args):
        self.tools.append((name, args))
        result = self.result(name, args) if callable(self.result) else self.result
        return {"error": str(result)} if isinstance(result, Exception) else {"result": result}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        """Gemini is asked for its cached prompts before a request."""
        self.send_json({})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        script = self.server.script
        script.keys.add(self.headers.get("Authorization"))
        with contextlib.suppress(ConnectionError):
            if self.path == "/tool":
                return self.send_json(script.run_tool(body["name"], body["args"]))
            if self.path.endswith(("/api/show", "cachedContents")):
                return self.send_json({"name": "cachedContents/1", "model": "chat"})
            reply = script.reply_to({"model": "chat", **body})
            if self.path.endswith("/api/generate"):
                return self.send_lines(map(json.dumps, ollama_events(reply)))
            if ":streamGenerateContent" in self.path:
                return self.send_lines(f"data: {json.dumps(event)}\n" for event in gemini_events(reply))
            time.sleep(reply.delay)
            if reply.after:
                reply.after.wait(60)
            if reply.status != 200:
                return self.send_json({"error": {"message": reply.error}}, reply.status)
            responses = self.path.endswith("/responses")
            if body.get("stream"):
                step = script.chunk or len(reply.text) or 1
                chunks = [reply.text[start : start + step] for start in range(0, len(reply.text), step)]
                return self.stream(reply, (responses_events if responses else chat_events)(reply, chunks))
            if reply.breaks:
                return self.send_json({"error": {"message": "scripted failure"}}, 400)
            message = {"role": "assistant", "content": reply.text}
            chat = {
                **CHAT,
                "object": "chat.completion",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            }
            self.send_json(response_object(reply) if responses else chat)
        return None

    def send_json(self, value, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def send_lines(self, lines):
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(f"{line}\n" for line in lines).encode())

    def stream(self, reply, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        if reply.breaks:
            self.send_header("Content-Length", "99999999")
        self.end_headers()
        for event in events[:-1] if reply.breaks else events:
            time.sleep(reply.stalls if event is events[-1] else 0)
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            time.sleep(reply.pace)
        if reply.breaks:
            self.connection.shutdown(socket.SHUT_WR)
        else:
            self.wfile.write(b"data: [DONE]\n\n")


CHAT = {"id": "c", "created": 1, "model": "chat", "object": "chat.completion.chunk"}


def chat_events(reply, chunks):
    deltas = [{"reasoning_content": reply.reasoning}] * bool(reply.reasoning) + [{"content": chunk} for chunk in chunks]
    if reply.native:
        deltas.append({"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": reply.function}]})
    choices = [{"delta": delta, "finish_reason": None} for delta in deltas] + [
        {"delta": {}, "finish_reason": "tool_calls" if reply.native else reply.finish}
    ]
    usage = {
        "prompt_tokens": reply.tokens - reply.written,
        "completion_tokens": reply.written,
        "total_tokens": reply.tokens,
    }
    events = [{**CHAT, "choices": [{"index": 0, **choice}]} for choice in choices]
    return events + [{**CHAT, "choices": [], "usage": usage}] * bool(reply.tokens)


def ollama_events(reply):
    end = {"done_reason": reply.finish, "prompt_eval_count": 900, "eval_count": reply.tokens}
    return [{"model": "chat", "response": reply.text, "done": False}, {"response": "", "done": True, **end}]


def gemini_events(reply):
    usage = {"promptTokenCount": 900, "candidatesTokenCount": reply.tokens, "totalTokenCount": 900 + reply.tokens}
    content, reason = {"role": "model", "parts": [{"text": reply.text}]}, {"length": "MAX_TOKENS", "stop": "STOP"}
    return [{"candidates": [{"content": content, "finishReason": reason[reply.finish]}], "usageMetadata": usage}]


def function_items(reply):
    return [
        {"type": "function_call", "id": f"f{n}", "call_id": f"call_{n}", "name": name, "arguments": json.dumps(args)}
        for n, (name, args) in enumerate(reply.calls)
    ]


INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def response_object(reply):
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}]
    if reply.native:
        output.append({"type": "function_call", "id": "f", "call_id": "call_1", **reply.function})
    return {
        "id": f"resp_{time.time_ns()}",
        "object": "response",
        "created_at": 1,
        "status": "completed" if reply.finish == "stop" else "incomplete",
        "incomplete_details": {"reason": INCOMPLETE[reply.finish]} if reply.finish in INCOMPLETE else None,
        "model": "chat",
        "output": output + function_items(reply),
        "usage": {"input_tokens": reply.tokens, "output_tokens": 0, "total_tokens": reply.tokens},
    }


def responses_events(reply, chunks):
    place = {"item_id": "m", "output_index": 0, "content_index": 0, "summary_index": 0}
    events = [{"type": "response.reasoning_summary_text.delta", "delta": reply.reasoning, **place}] * bool(
        reply.reasoning
    )
    events += [{"type": "response.output_text.delta", "delta": chunk, **place} for chunk in chunks]
    events += [{"type": "response.output_item.done", "item": item, **place} for item in function_items(reply)]
    response = response_object(reply)
    return [*events, {"type": f"response.{response['status']}", "response": response}]


class Provider(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = Script()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

import json
from dataclasses import dataclass, field


@dataclass
class ResponseItem:
    type: str
    data: dict


@dataclass
class ResponseFunctionCall:
    name: str
    arguments: dict
    call_id: str

    @classmethod
    def from_item(cls, item):
        return cls(item.data["name"], json.loads(item.data["arguments"]), item.data["call_id"])


@dataclass
class LLMResult:
    response: str = ""
    reasoning: str = ""
    provider_model_key: str = "other/chat"
    mode: str = "chat_completions"
    output_items: list = field(default_factory=list)
    builtin_items: tuple = ()
    usage: dict = field(default_factory=dict)
    response_id: str = ""
    capability: dict = field(default_factory=dict)
    raw: dict = field(default_factory=dict)
    thinking_pairs: tuple = ()
    native_reasoning: bool = True

    @classmethod
    def from_chat(cls, **given):
        return cls(**given)

    @property
    def function_calls(self):
        return [ResponseFunctionCall.from_item(item) for item in self.output_items]

    def function_calls_text(self):
        return "".join(json.dumps({"tool_name": c.name, "tool_args": c.arguments}) for c in self.function_calls)

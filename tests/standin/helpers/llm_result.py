from dataclasses import dataclass, field


@dataclass
class LLMResult:
    response: str = ""
    reasoning: str = ""
    provider_model_key: str = "other/chat"
    output_items: list = field(default_factory=list)
    function_calls: tuple = ()
    builtin_items: tuple = ()
    usage: dict = field(default_factory=dict)
    response_id: str = ""
    capability: dict = field(default_factory=dict)
    raw: dict = field(default_factory=dict)

    @classmethod
    def from_chat(cls, **given):
        return cls(**given)


class ResponseFunctionCall:
    """The stand-in's provider makes no native calls."""

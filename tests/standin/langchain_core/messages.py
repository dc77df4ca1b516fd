from dataclasses import dataclass


@dataclass
class HumanMessage:
    content: object
    role: str = "user"


@dataclass
class AIMessage:
    content: object
    role: str = "assistant"

from agent import PROMPTS
from helpers.errors import HandledException
from helpers.extension import Extension

from helpers.settings import get_settings


class Breaker(Extension):
    def execute(self, data):
        loop = self.agent.loop_data
        last = loop.params_persistent.get("_unusable_response_failures", {})
        if data["args"][1] in PROMPTS.values() and last.get("iteration") != loop.iteration:
            count = last["count"] + 1 if last.get("iteration") == loop.iteration - 1 else 1
            loop.params_persistent["_unusable_response_failures"] = {"iteration": loop.iteration, "count": count}
            if count >= get_settings()["max_consecutive_unusable_responses"]:
                data["exception"] = HandledException("too many unusable replies")

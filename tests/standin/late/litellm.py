class ContentPolicyViolationError(Exception):
    status_code = 400


model_cost = {"prefill": {"supports_assistant_prefill": True}}

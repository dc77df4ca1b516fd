model_cost = {"prefill": {"supports_assistant_prefill": True}}

from types import SimpleNamespace


def initialize_agent(overrides=None):
    return SimpleNamespace(profile=(overrides or {}).get("agent_profile", "agent0"))

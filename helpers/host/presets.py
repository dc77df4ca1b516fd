"""The user's model presets."""

from typing import Any

from . import internals


class Unusable(Exception):
    """Raised for a preset that cannot be used. Its text ends a sentence about it, such as "does not exist"."""


def names() -> list[str]:
    return [str(preset["name"]) for preset in internals.model_config().get_presets()]


def name_in(agent: Any) -> str:
    """Returns the name of the preset that the agent is using."""
    config = internals.model_config()
    if _has_default(config):
        return str(config.get_effective_preset_name(agent))
    chosen = agent.context.get_data("chat_model_override") if config.is_chat_override_allowed(agent) else None
    return str((chosen or {}).get("preset_name") or "Current config")


def _has_default(config: Any) -> bool:
    """Tells whether the host has a Default preset.

    Before v2.5 a chat needs no preset, and one is laid over the plain model settings.
    """
    return hasattr(config, "DEFAULT_PRESET_NAME")


def model_of(name: str) -> Any:
    """Builds the chat model of the named preset. Raises Unusable if the preset or its key or address is missing."""
    import models

    config = internals.model_config()
    # Before v2.5 the host minds the letter case.
    preset = config.resolve_preset(name) or next(
        (config.resolve_preset(each) for each in names() if each.casefold() == name.casefold()), None
    )
    if not preset:
        raise Unusable("does not exist")
    if _has_default(config):
        base = config.preset_to_config(config.resolve_preset(config.DEFAULT_PRESET_NAME) or {})
    else:
        base = config.get_config()
    slot, own = (
        config.build_config_from_preset(preset, base, strip_api_key=False)["chat_model"],
        preset.get("chat") or {},
    )
    # The host fills a preset up from Default, which would pair one provider's key with the other's address.
    if slot.get("provider") != base["chat_model"].get("provider") or own.get("api_base") or own.get("api_key"):
        slot |= {key: own.get(key, "") for key in ("api_base", "api_key")}
    provider = str(slot.get("provider")).lower()
    if not config.has_provider_api_key(provider, slot.get("api_key", "")):
        raise Unusable(f"has no API key for {provider}")
    if provider == "other" and not slot.get("api_base"):
        raise Unusable("has no API address")
    if slot.get("api_base") and not slot.get("api_key") and models.get_api_key(provider) in ("None", "NA"):
        # Else the host would send the key of the provider whose protocol this one speaks.
        slot["api_key"] = "none"
    chosen = config.build_model_config(slot, models.ModelType.CHAT)
    return models.get_chat_model(chosen.provider, chosen.name, model_config=chosen, **chosen.build_kwargs())

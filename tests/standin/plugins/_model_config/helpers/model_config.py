def get_presets():
    return [{"name": "Default"}]


def get_effective_preset_name(agent):
    return "Default"

DEFAULT_PRESET_NAME = "Default"


def get_presets():
    return [{"name": DEFAULT_PRESET_NAME}]


def get_effective_preset_name(agent):
    return DEFAULT_PRESET_NAME

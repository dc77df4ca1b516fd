def get_settings():
    return {"max_consecutive_unusable_responses": 2}


SETTINGS_FILE = "usr/settings.json"

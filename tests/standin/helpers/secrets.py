from pathlib import Path
from types import SimpleNamespace


def load_secrets():
    pairs = (line.partition("=") for line in Path("usr/secrets.env").read_text("utf-8").splitlines())
    return {key: value[1:-1].replace("\\\\", "\\") for key, _, value in pairs}


def get_secrets_manager(context=None):
    return SimpleNamespace(load_secrets=load_secrets)


def unmask(text):
    for key, value in load_secrets().items():
        text = text.replace(f"§§secret({key})", value)
    return text

from pathlib import Path
from types import SimpleNamespace


def load_secrets(file=Path("usr/secrets.env")):
    pairs = (line.partition("=") for line in (file.read_text("utf-8") if file.exists() else "").splitlines())
    return {key: value[1:-1].replace("\\\\", "\\") for key, _, value in pairs}


def get_secrets_manager(context=None):
    return SimpleNamespace(load_secrets=load_secrets)


def get_project_secrets_manager(name):
    return SimpleNamespace(load_secrets=lambda: load_secrets(Path("usr/projects", name, ".a0proj/secrets.env")))


def unmask(text):
    for key, value in load_secrets().items():
        text = text.replace(f"§§secret({key})", value)
    return text


get_default_secrets_manager = get_secrets_manager

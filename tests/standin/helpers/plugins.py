from pathlib import Path
from types import SimpleNamespace

from . import extension


def find_plugin_asset(name, file, project_name="", agent_profile=""):
    scopes = [f"usr/projects/{project_name}/.a0proj", f"usr/agents/{agent_profile}", "usr"]
    found = (Path(scope, "plugins", name, file) for scope in scopes)
    return next(({"path": str(path)} for path in found if path.exists()), None)


def get_plugin_config(name, agent=None):
    return {}


def get_plugin_meta(name):
    return SimpleNamespace(version="0")


def get_enabled_plugins(agent):
    return [folder.name for folder in (*Path("plugins").iterdir(), *Path("usr").glob("plugins/*"))]


def after_plugin_change(names, python_change):
    extension.classes.cache_clear()


def find_plugin_assets(file, plugin_name, project_name, agent_profile):
    return [{"path": str(path.absolute())} for path in Path("usr").glob(f"**/plugins/{plugin_name}/{file}")]


def determine_plugin_asset_path(name, project, profile, file):
    return Path("usr/plugins", name, file)

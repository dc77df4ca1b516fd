from pathlib import Path


def get_paths(agent, *parts):
    plugins = [folder for folder in Path("usr/plugins").iterdir() if not (folder / ".toggle-0").exists()]
    return [root.joinpath(*parts) for root in (Path("usr"), *plugins, Path())]

from pathlib import Path


def get_paths(agent, *parts):
    plugins = [folder for folder in Path("usr/plugins").glob("*") if not (folder / ".toggle-0").exists()]
    found = (root.joinpath(*parts).absolute() for root in (Path("usr"), *plugins, Path()))
    return [path for path in found if path.exists()]

from pathlib import Path


def get_unique_filenames_in_dirs(folders, pattern):
    by_name = {file.name: str(file) for folder in reversed(folders) for file in Path(folder).glob(pattern)}
    return [by_name[name] for name in sorted(by_name)]


def get_abs_path(*parts):
    return str(Path(*parts).absolute())


def exists(path):
    return Path(path).exists()


def fix_dev_path(path):
    return path

import re
from pathlib import Path


def replace_file_includes(text):
    def included(found):
        return Path(found[1]).read_text() if Path(found[1]).is_file() else found[0]

    return re.sub(r"§§include\(([^)]+)\)", included, text)

"""The default of a setting, for the command line and the library, which run on Python alone."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from . import paths

_NAME = "default_config.yaml"


@cache
def value(key: str) -> Any:
    """Returns the value of a key such as `degeneracy.mode`. In the file, each is a plain word or is written as JSON."""
    # pip puts the file into the package.
    packaged = Path(__file__).with_name(_NAME)
    text = (packaged if packaged.exists() else paths.ROOT / _NAME).read_text("utf-8")
    written = re.split(r"(?ms)^" + r":.*?^ +".join(key.split(".")) + ": *", text, maxsplit=1)[-1]
    try:
        return json.JSONDecoder().raw_decode(written)[0]
    except ValueError:
        return written.partition("\n")[0].strip()

"""The host reads the version from plugin.yaml, so the package does too."""

import re
from pathlib import Path

from setuptools import setup

setup(version=re.findall(r"^version: (\S+)", Path("plugin.yaml").read_text("utf-8"), re.M)[0])

"""The host reads the version from plugin.yaml and the defaults from default_config.yaml, so the package does too."""

import re
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class WithDefaults(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_file("default_config.yaml", str(Path(self.build_lib, "misformat_guard")))


version = re.findall(r"^version: (\S+)", Path("plugin.yaml").read_text("utf-8"), re.M)[0]
setup(version=version, cmdclass={"build_py": WithDefaults})

"""Put the pinned json_repair into a vendor folder."""

import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_TIMEOUT_SECONDS = 90


def install_json_repair(vendor: Path) -> None:
    """Installs the pinned json_repair into the folder, unless it is there already.

    Raises OSError with the cause. A copy that is already there survives a failure.
    """
    requirements = vendor / "requirements.txt"
    version = re.findall(r"json_repair==(\S+)", requirements.read_text("utf-8"))[0]
    if (vendor / f"json_repair-{version}.dist-info").is_dir() and (vendor / "json_repair").is_dir():
        return
    if importlib.util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install", "--retries", "1", "--no-compile"]
    else:
        installer = ["uv", "pip", "install", "--python", sys.executable]
    with tempfile.TemporaryDirectory() as target:
        options = ["--quiet", "--no-deps", "--require-hashes", "--target", target, "-r", str(requirements)]
        try:
            subprocess.run([*installer, *options], check=True, capture_output=True, timeout=_TIMEOUT_SECONDS)
        except subprocess.SubprocessError as error:
            # The installer's own output can hold an index's address with its password.
            raise OSError(f"json_repair {version} could not be downloaded ({type(error).__name__})") from None
        for old in vendor.glob("json_repair*"):
            shutil.rmtree(old)
        for new in sorted(Path(target).glob("json_repair*")):
            shutil.move(new, vendor / new.name)

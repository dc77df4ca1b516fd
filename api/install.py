import asyncio
import tempfile
from pathlib import Path
from typing import Any

from helpers.api import ApiHandler
from usr.plugins.misformat_guard.helpers.admin import lifecycle, upgrading


class Install(ApiHandler):
    """Finishes the install of a folder that was copied in or, given a ZIP as the file `zip`, upgrades to it."""

    async def process(self, input: Any, request: Any) -> dict[str, Any]:
        if "zip" in request.files:
            return await asyncio.to_thread(self._upgrade, request.files["zip"])
        await asyncio.to_thread(lifecycle.install)
        return {"ok": True}

    def _upgrade(self, upload: Any) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            upload.save(archive := Path(folder, "upload.zip"))
            return upgrading.upgrade(archive)

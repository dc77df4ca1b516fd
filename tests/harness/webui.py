"""The real WebUI on loopback."""

import contextlib
import json
import re
import subprocess
import urllib.request

from .host import free_port, until
from .provider import Provider
from .scratch import Scratch


class WebUi(Scratch):
    def __init__(self, folder, password="", **options):
        super().__init__(folder, Provider(), **options)
        self.write("preload.py", "async def preload():\n    pass\n")
        self.append(
            "plugins/_plugin_installer/helpers/install.py",
            'def fetch_plugin_index(force=False):\n    return {"plugins": {}}',
        )
        self.write("usr/.env", f"AUTH_LOGIN=tester\nAUTH_PASSWORD={password}\n" if password else "")
        self._remove_the_sidebars_race()
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [self.python, "run_ui.py", "--dockerized=true", "--host=127.0.0.1", f"--port={port}"]
        with (self.root.parent / "host.log").open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            until(self._is_up, 120)
        except BaseException:
            self.close()
            raise

    def _remove_the_sidebars_race(self):
        """Drops two slots for extensions, which the plugin does not use.

        The host moves them into its header. If the header loads later, Alpine throws, and the page never gets its
        message box. That happens without any plugin, on some loads on a busy machine.
        """
        file = self.root / "webui/components/sidebar/top-section/quick-actions.html"
        file.write_text(re.sub(r"<template x-teleport=.*?</template>", "", file.read_text(), flags=re.S))

    def _is_up(self):
        assert self.process.poll() is None, (self.root.parent / "host.log").read_text()[-3000:]
        with contextlib.suppress(OSError):
            return (
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{self.url}/api/health").status
                == 200
            )

    def move_tasks_store(self):
        """As upstream has done since v2.6."""
        old, new = "sidebar/tasks/tasks-store.js", "sidebar/tasks/moved-store.js"
        (self.root / "webui/components" / old).rename(self.root / "webui/components" / new)
        for folder in ("webui", "plugins"):
            for file in (self.root / folder).rglob("*"):
                if file.suffix in (".js", ".html") and b"tasks-store.js" in file.read_bytes():
                    file.write_bytes(file.read_bytes().replace(b"tasks-store.js", b"moved-store.js"))

    def name_chat_model(self, name):
        file = self.root / "usr/plugins/_model_config/presets.yaml"
        presets = json.loads(file.read_text())
        presets[0]["chat"]["name"] = name
        file.write_text(json.dumps(presets))

    def close(self):
        self.process.kill()
        self.process.wait()
        self.provider.shutdown()
        self.provider.server_close()

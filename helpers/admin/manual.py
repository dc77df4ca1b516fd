"""The manual's pages, which the host does not serve."""

from typing import Any

from .. import paths


def page(name: str) -> dict[str, Any]:
    pages = {
        file.name: file
        for file in (paths.ROOT / "README.md", paths.ROOT / "CHANGELOG.md", *paths.ROOT.glob("docs/*.md"))
    }
    if name not in pages:
        return {"ok": False, "error": "The manual has no such page."}
    return {"ok": True, "text": pages[name].read_text("utf-8")}

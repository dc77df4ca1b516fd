from types import SimpleNamespace

PAGES = []


def get_shared_ws_manager():
    if not PAGES:
        raise RuntimeError("no WebUI is being served")
    return SimpleNamespace(connections=PAGES)

def get_shared_ws_manager():
    raise RuntimeError("the stand-in serves no WebUI")

import asyncio
import threading

LOOP = asyncio.new_event_loop()


def initialize():
    threading.Thread(target=LOOP.run_forever, daemon=True).start()


def is_development():
    return False

import functools
import inspect

from . import files, modules, subagents

UNSET = object()


class Extension:
    def __init__(self, agent):
        self.agent = agent


@functools.cache
def classes(point):
    found = files.get_unique_filenames_in_dirs(subagents.get_paths(None, "extensions/python", point), "*.py")
    return [each for file in found if (each := modules.subclass_in(file, Extension))]


def call_sync(point, agent, **kwargs):
    for extension in classes(point):
        assert not inspect.isawaitable(extension(agent).execute(**kwargs))


async def call(point, agent, **kwargs):
    for extension in classes(point):
        if inspect.isawaitable(result := extension(agent).execute(**kwargs)):
            await result


def outcome(data):
    if data["exception"]:
        raise data["exception"]
    return data["result"]


def extensible(function):
    point = f"_functions/agent/Agent/{function.__name__}/"

    def run_sync(*args, **kwargs):
        data = {"args": args, "kwargs": kwargs, "result": UNSET, "exception": None}
        call_sync(point + "start", args[0], data=data)
        if outcome(data) is UNSET:
            data["result"] = function(*data["args"], **data["kwargs"])
        call_sync(point + "end", args[0], data=data)
        return outcome(data)

    async def run(*args, **kwargs):
        data = {"args": args, "kwargs": kwargs, "result": UNSET, "exception": None}
        await call(point + "start", args[0], data=data)
        if outcome(data) is UNSET:
            try:
                data["result"] = await function(*data["args"], **data["kwargs"])
            except Exception as error:
                data["exception"] = error
        await call(point + "end", args[0], data=data)
        return outcome(data)

    return functools.wraps(function)(run if inspect.iscoroutinefunction(function) else run_sync)

import runpy
import sys


def subclass_in(file, base):
    values = runpy.run_path(str(file)).values()
    return next(
        (each for each in values if isinstance(each, type) and issubclass(each, base) and each is not base), None
    )


def purge_namespace(prefix):
    for name in [name for name in sys.modules if name.startswith(prefix)]:
        del sys.modules[name]

import runpy
import sys


def subclass_in(file, base):
    values = runpy.run_path(str(file)).values()
    return next(value for value in values if isinstance(value, type) and issubclass(value, base) and value is not base)


def purge_namespace(prefix):
    for name in [name for name in sys.modules if name.startswith(prefix)]:
        del sys.modules[name]

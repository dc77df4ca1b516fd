"""Tell whether a piece of Python only reads. Any name in it that is not listed here may change something."""

import ast
import builtins
import warnings
from functools import lru_cache

_MAX_CHARACTERS = 20_000
_MODULES = "json re os os.path sys csv math time datetime collections pathlib glob html pprint"
_BUILTINS = """print len range enumerate zip sorted reversed min max sum any all abs round str int float bool list dict
    set tuple repr isinstance type next iter filter map format __name__ Exception OSError FileNotFoundError ValueError
    KeyError"""
_ATTRIBUTES = """
    Path path exists is_file is_dir isfile isdir getsize getmtime stat st_size st_mtime name suffix stem parent basename
    dirname expanduser getcwd listdir walk iterdir glob rglob read readline readlines read_text read_bytes close stdin
    stderr argv exit load loads dumps JSONDecodeError reader DictReader pprint unescape
    split splitlines strip lstrip rstrip lower upper title startswith endswith find count index join format decode
    get keys values items append extend add update sort Counter defaultdict most_common
    search match findall finditer sub compile escape group groups start end DOTALL IGNORECASE MULTILINE S I M
    sleep time datetime timedelta now fromtimestamp strftime strptime isoformat sqrt floor ceil"""
_FILE_NAME = "<call>"

# Python would print its remarks on the text, such as an invalid escape, into the host's log.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@lru_cache(maxsize=16)
def only_reads(code: str) -> bool:
    """Tells whether the code surely changes nothing. It is parsed, and never run."""
    try:
        nodes = list(ast.walk(ast.parse(code, _FILE_NAME))) if len(code) <= _MAX_CHARACTERS else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    modules, attributes, defined, used = set[str](), set[str](), set[str](), set[str]()
    reading_opens = {node.func for node in nodes if isinstance(node, ast.Call) and _opens_to_read(node)}
    for node in nodes:
        match node:
            case ast.Import(names):
                modules.update(each.name for each in names)
            case ast.ImportFrom(module, names, level):
                modules.add("." * level + str(module))
                attributes.update(each.name for each in names)
            case ast.Attribute(attr=name):
                attributes.add(name)
            case ast.Name(name, ast.Load()) if node not in reading_opens:
                used.add(name)
            case ast.alias(name, alias):
                defined.add(alias or name.partition(".")[0])
            case ast.Name(name) | ast.arg(name) | ast.FunctionDef(name) | ast.ExceptHandler(name=str(name)):
                defined.add(name)
    # `os.replace` and `Path.replace` move a file. Without those modules, it is the method of a text.
    attributes -= {"replace"} if modules.isdisjoint(("os", "os.path", "pathlib")) else set()
    unknown = used - {name for name in defined if not hasattr(builtins, name)} - {*_BUILTINS.split()}
    return bool(nodes) and not unknown and modules <= {*_MODULES.split()} and attributes <= {*_ATTRIBUTES.split()}


def _opens_to_read(call: ast.Call) -> bool:
    modes = [
        *call.args[1:2],
        *(each.value for each in call.keywords if each.arg not in ("encoding", "errors", "newline")),
    ]
    is_open = isinstance(call.func, ast.Name) and call.func.id == "open"
    is_plain = not any(isinstance(each, ast.Starred) for each in call.args)
    return (
        is_open
        and is_plain
        and all(isinstance(each, ast.Constant) and each.value in ("r", "rb", "rt") for each in modes)
    )

import contextlib
import importlib.util

import pytest
from harness import scratch
from harness.host import Host
from replies import LINES

HOSTS = {
    "standin": {"real": False},
    "standin-late": {"real": False, "late": True},
    "real": {},
    "real-responses": {"responses": True},
    "real-doctor": {"doctor": True},
}
_BARE = {"standin-bare": {"real": False, "plugin": False}, "real-bare": {"plugin": False}}
_WORKING = {"real_tools": ("code_execution_tool", "input", "text_editor")}
_OTHERS = _BARE | {"real-working": _WORKING, "real-working-bare": _WORKING | {"plugin": False}}
_HOST_FIXTURES = {"working_host", "real_pair", "real_host", "responses_host", "doctor_host", "own_host", "browser"}

collect_ignore = [] if importlib.util.find_spec("playwright") else ["browser"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sorts the tests into `make test`, `make test-host` and `make fuzz`, and keeps those of a file in one process."""
    on_real_host = set()
    for item in items:
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        kind = chosen.get("host", chosen.get("plain_host", ""))
        if _HOST_FIXTURES & set(item.fixturenames) or kind.startswith("real"):
            item.add_marker("host")
        # The stand-in plays every variant of a scenario. A real host is ten times slower, so it plays the first.
        if kind.startswith("real") and (item.function, kind) in on_real_host:
            item.add_marker("fuzz")
        on_real_host.add((item.function, kind))
        # Two browsers at once would starve each other.
        item.add_marker(pytest.mark.xdist_group("browser" if "browser" in item.fixturenames else item.path.stem))


@pytest.fixture(scope="session")
def running_hosts(tmp_path_factory):
    """Each kind of host starts once, when first needed."""
    started = {}

    def get(name):
        if name.startswith("real") and scratch.NO_HOST:
            pytest.skip(scratch.NO_HOST)
        if name == "real-doctor" and not scratch.DOCTOR_ROOT:
            pytest.skip("no Context Doctor at CONTEXT_DOCTOR_ROOT")
        if name == "standin-late":
            pytest.importorskip("json_repair")
        if name not in started:
            started[name] = Host(tmp_path_factory.mktemp(name), **(HOSTS | _OTHERS)[name])
        return started[name]

    yield get
    for host in started.values():
        host.close()


def _fresh(host):
    errors = host.call(".store.health:snapshot")["errors"]
    yield host
    (host.plugin / "config.json").unlink(missing_ok=True)
    host.restore_presets()
    # What one test's server has rejected must not count in the next.
    host.call(".guards.replies.schema:_rejected_at.clear")
    assert [error for error in host.call(".store.health:snapshot")["errors"] if error not in errors] == []


@pytest.fixture(params=HOSTS)
def host(request, running_hosts):
    """Every kind of host. A fault that a hook swallowed fails the test."""
    yield from _fresh(running_hosts(request.param))


@pytest.fixture(params=["standin", "real"])
def plain_host(request, running_hosts):
    yield from _fresh(running_hosts(request.param))


@pytest.fixture
def real_host(running_hosts):
    yield from _fresh(running_hosts("real"))


@pytest.fixture
def standin_pair(running_hosts):
    """Without the plugin, and with it."""
    for host in _fresh(running_hosts("standin")):
        yield running_hosts("standin-bare"), host


@pytest.fixture
def real_pair(running_hosts, real_host):
    return running_hosts("real-bare"), real_host


@pytest.fixture
def working_host(running_hosts):
    """Its terminal and its editor are the real ones. Give it only harmless commands, in a temporary folder."""
    yield from _fresh(running_hosts("real-working"))


@pytest.fixture
def working_pair(running_hosts, working_host):
    return running_hosts("real-working-bare"), working_host


@pytest.fixture
def responses_host(running_hosts):
    yield from _fresh(running_hosts("real-responses"))


@pytest.fixture
def doctor_host(running_hosts):
    yield from _fresh(running_hosts("real-doctor"))


@pytest.fixture
def own_host(tmp_path):
    """Starts a real host that the test may damage."""
    if scratch.NO_HOST:
        pytest.skip(scratch.NO_HOST)
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(contextlib.closing(Host(tmp_path, **options)))


@pytest.fixture
def shop(tmp_path):
    """A Python file of 340 lines."""
    (file := tmp_path / "shop.py").write_text("".join(LINES))
    return file

import contextlib

import pytest
from harness import scratch
from harness.host import Host
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

HOSTS = {
    "standin": {"real": False},
    "standin-late": {"real": False, "late": True},
    "real": {},
    "real-responses": {"responses": True},
    "real-doctor": {"doctor": True},
}


@pytest.fixture(scope="session")
def running_hosts(tmp_path_factory):
    """Each kind of host starts once, when first needed."""
    started = {}

    def get(name):
        if name.startswith("real") and scratch.NO_HOST:
            pytest.skip(scratch.NO_HOST)
        if name == "real-doctor" and not scratch.DOCTOR_ROOT:
            pytest.skip("no Context Doctor at CONTEXT_DOCTOR_ROOT")
        if name not in started:
            started[name] = Host(tmp_path_factory.mktemp(name), **HOSTS[name])
        return started[name]

    yield get
    for host in started.values():
        host.close()


def _fresh(host):
    errors = host.call(".health:snapshot")["errors"]
    yield host
    (host.plugin / "config.json").unlink(missing_ok=True)
    assert [error for error in host.call(".health:snapshot")["errors"] if error not in errors] == []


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
def responses_host(running_hosts):
    yield from _fresh(running_hosts("real-responses"))


@pytest.fixture
def own_host(tmp_path):
    """Starts a real host that the test may damage."""
    if scratch.NO_HOST:
        pytest.skip(scratch.NO_HOST)
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(contextlib.closing(Host(tmp_path, **options)))

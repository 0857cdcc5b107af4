import pytest
from hypothesis import HealthCheck, settings
from support import EXAMPLE, TEXT, Server
from threadpoolctl import threadpool_limits

import artinv

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """As in the service and the command: more threads may round a last digit another way."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def default():
    return artinv.load()


@pytest.fixture(scope="session", params=["default", "wavelet-gmm"])
def model(request):
    return artinv.load(request.param)


@pytest.fixture(scope="session")
def example(default):
    return default.analyze(EXAMPLE, text=TEXT)


@pytest.fixture(scope="session")
def timed(example):
    """The example's phones, as the plainest form of alignment."""
    return [{"start": p.start, "end": p.end, "label": p.label} for p in example.phones]


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running

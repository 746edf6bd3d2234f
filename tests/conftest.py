import os

import pytest
from hypothesis import HealthCheck, settings

from oops_search import Registry, Settings
from oops_search.search.levin import Workers

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def kernel_cache(tmp_path_factory):
    """Tests compile their own kernels, and leave the user's folders alone."""
    os.environ["OOPS_DATA_DIR"] = str(tmp_path_factory.mktemp("data"))
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["OOPS_CACHE_DIR"] = str(shared / "cache")


@pytest.fixture(scope="session")
def registry():
    return Registry()


@pytest.fixture(scope="session")
def workers():
    with Workers(Settings(jobs=2)) as workers:
        yield workers

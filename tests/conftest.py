from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.installing import Environment, build_wheel

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if item.get_closest_marker("unmeasured") and item.config.getoption("cov_source", None):
        item.add_marker("no_cover")


@pytest.fixture(scope="session", autouse=True)
def one_cache_for_hypothesis(tmp_path_factory):
    """Without it, every check would have Hypothesis parse the whole checkout for constants."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(tmp_path_factory.mktemp("hypothesis")))
        yield


@pytest.fixture(scope="session", autouse=True)
def one_fresh_process():
    """With the zone and the hash seed chosen, a check starts one fresh process and not seven."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.setenv("PYTHONHASHSEED", "0")
        yield


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def installed(wheel, tmp_path_factory):
    """A fresh environment, outside the checkout, that holds the built wheel."""
    environment = Environment(tmp_path_factory.mktemp("env"))
    environment.install(wheel)
    return environment


@pytest.fixture
def site(monkeypatch):
    """A folder of installed packages."""
    folder = Path("env/site-packages").absolute()
    folder.mkdir(parents=True)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder

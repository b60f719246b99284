"""Fixtures that run the real daemon. HEBBD names the binary; HEBBD_SANITIZED its sanitizer."""

import os

import pytest
from daemon import Daemon


def pytest_collection_modifyitems(items):
    if os.environ.get("HEBBD_SANITIZED"):
        for item in items:
            if item.get_closest_marker("optimised_only"):
                item.add_marker(pytest.mark.skip(reason="needs the optimised build"))


@pytest.fixture
def start_daemon(tmp_path):
    """Starts daemons of the test's own, on one data folder unless another is given."""
    started = []

    def start(*options, data=tmp_path / "data", **keywords):
        started.append(Daemon(data, *options, **keywords))
        return started[-1]

    yield start
    for daemon in started:
        daemon.stop()


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """One daemon for all the tests of a file."""
    daemon = Daemon(tmp_path_factory.mktemp("data"))
    yield daemon
    daemon.stop()


@pytest.fixture
def client(daemon):
    with daemon.connect() as client:
        yield client

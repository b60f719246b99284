import os

import hebbd
import pytest
from daemon import HEBBD


@pytest.fixture(autouse=True)
def no_daemon_of_the_developers(monkeypatch, tmp_path):
    for name in "HEBBD_URL", "HEBBD_TOKEN", "HEBBD_DATA", "JUPYTERHUB_SERVICE_PREFIX":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # A daemon that a test starts by connecting is the one under test, and soon stops.
    monkeypatch.setenv("PATH", str(HEBBD.parent), prepend=os.pathsep)
    monkeypatch.setenv("HEBBD_LINGER_SECONDS", "1")


@pytest.fixture
def client(daemon, monkeypatch, no_daemon_of_the_developers):
    """A client of that daemon, which is also the one that the package finds unaided."""
    monkeypatch.setenv("HEBBD_DATA", str(daemon.data))
    with hebbd.connect() as client:
        yield client

import hebbd
import pytest
from daemon import Daemon


@pytest.fixture(autouse=True)
def no_daemon_of_the_developers(monkeypatch, tmp_path):
    for name in "HEBBD_URL", "HEBBD_TOKEN", "HEBBD_DATA":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    daemon = Daemon(tmp_path_factory.mktemp("data"))
    yield daemon
    daemon.stop()


@pytest.fixture
def client(daemon, monkeypatch, no_daemon_of_the_developers):
    """A client of that daemon, which is also the one that the package finds unaided."""
    monkeypatch.setenv("HEBBD_DATA", str(daemon.data))
    with hebbd.connect() as client:
        yield client

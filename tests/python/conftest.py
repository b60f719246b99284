import hebbd
import pytest


@pytest.fixture(autouse=True)
def no_daemon_of_the_developers(monkeypatch, tmp_path):
    for name in "HEBBD_URL", "HEBBD_TOKEN", "HEBBD_DATA":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def client(daemon, monkeypatch, no_daemon_of_the_developers):
    """A client of that daemon, which is also the one that the package finds unaided."""
    monkeypatch.setenv("HEBBD_DATA", str(daemon.data))
    with hebbd.connect() as client:
        yield client

"""The daemon that starts by itself: that it does, that it stops, and that nothing is lost."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import hebbd
import pytest
from daemon import HEBBD, Daemon, eventually
from daemon import hebbd as command
from hebbd import connection, starting
from websockets.sync.client import connect

# Only root can mount, and write where permissions forbid it.
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def folder(tmp_path):
    """The default data folder. The test ends once no daemon is using it."""
    yield tmp_path / "state/hebbd"
    if is_running(tmp_path / "state/hebbd"):
        Daemon(tmp_path / "state/hebbd").stop()


def is_running(folder):
    try:
        with (folder / "lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as refusal:
        return isinstance(refusal, BlockingIOError)
    return False


def script(text, *wrapper, **keywords):
    arguments = [*wrapper, sys.executable, "-c", f"import hebbd, os, sys\n{text}"]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=120, **keywords)


def test_what_a_killed_script_stored_is_kept_and_its_daemon_stops(folder):
    done = script(
        """
import gymnasium
env = gymnasium.make("hebbd/Maze-v0")
session = hebbd.connect().create("maze", "hebb", seed=1)
session.step(ticks=500)
print(session.id, session["hash"], "pandas" in sys.modules, flush=True)
os.killpg(0, 9)
""",
        start_new_session=True,
    )
    assert done.returncode == -signal.SIGKILL and not done.stderr
    id, hash, has_pandas = done.stdout.split()
    url = (folder / "background").read_text().strip()
    eventually(lambda: not is_running(folder))
    assert "nobody is using it" in (folder / "log").read_text() and has_pandas == "False"
    with hebbd.connect() as client:
        assert client.session(id)["hash"] == hash
        assert client.url == url  # so the links that the script printed work again


def test_it_stays_for_an_experiment_a_run_and_a_page_but_not_for_a_stranger(tmp_path):
    folders = {name: tmp_path / name for name in ("experiment", "run", "page", "stranger")}
    clients = {name: hebbd.connect(data=folder) for name, folder in folders.items()}
    experiment = clients["experiment"].start("maze-variants", trials=100_000)
    session = clients["run"].create("maze")
    session.run(rate=1)
    token = clients["page"].create("maze").link().split("token=")[1]
    headers = {"Authorization": f"Bearer {token}"}
    page_url, stranger_url = (f"ws{clients[name].url[4:]}rpc" for name in ("page", "stranger"))
    try:
        with connect(page_url, additional_headers=headers, proxy=None):
            with connect(stranger_url, proxy=None):
                for client in clients.values():
                    client.close()
                eventually(lambda: not is_running(folders["stranger"]))
            time.sleep(0.6)
            assert all(is_running(folders[name]) for name in ("experiment", "run", "page"))
    finally:
        experiment.cancel()
        session.pause()
        for client in clients.values():
            client.close()
    eventually(lambda: not any(map(is_running, folders.values())))


def test_32_processes_that_start_at_once_share_one_daemon(folder):
    done = script(
        """
import multiprocessing
def work(seed):
    barrier.wait()
    client = hebbd.connect()
    client.create("maze", seed=seed)
    print(client.url + "\\n", end="", flush=True)
forking = multiprocessing.get_context("fork")
barrier = forking.Barrier(32)
workers = [forking.Process(target=work, args=[seed]) for seed in range(32)]
[worker.start() for worker in workers]
[worker.join() for worker in workers]
"""
    )
    urls = done.stdout.split()
    assert not done.stderr and len(urls) == 32 and len(set(urls)) == 1
    with hebbd.connect() as client:
        assert len(list(client.sessions())) == 32


def test_serve_takes_over_and_the_client_follows_there_and_back(folder):
    with hebbd.connect() as client:
        session = client.create("maze", "hebb", seed=1)
        session.step(ticks=10)
        served = Daemon(folder)
        assert session.step().fields["tick"] == 11 and client.url == served.url
        refused = command("serve", "--data", folder, "--listen", "127.0.0.1:0", check=False)
        assert "another hebbd" in refused.stderr
        served.stop()
        assert session.step().fields["tick"] == 12


def test_a_daemon_that_its_user_ran_is_not_replaced(folder):
    served = Daemon(folder)
    with hebbd.connect(patience=0.1) as client:
        served.stop()
        with pytest.raises(hebbd.Unavailable):
            client.info()
    assert not is_running(folder)


def test_an_address_that_fails_is_an_error(folder, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(hebbd.Unavailable, match="cannot reach"):
            hebbd.connect(url, "token")
        monkeypatch.setenv("HEBBD_URL", url)
        with pytest.raises(hebbd.Unavailable, match="cannot reach"):
            gymnasium.make("hebbd/Maze-v0", token="token")
    assert not folder.exists()


def test_it_keeps_to_loopback_and_its_own_token_whatever_is_set_for_others(folder, monkeypatch):
    monkeypatch.setenv("HEBBD_LISTEN", "127.0.0.2:0")
    monkeypatch.setenv("HEBBD_TOKEN", "the-labs")
    with hebbd.connect() as client, hebbd.connect() as second:
        assert client.url == second.url and client.url.startswith("http://127.0.0.1:")
        with pytest.raises(hebbd.Unauthorized):
            hebbd.connect(client.url)
    assert folder.stat().st_mode & 0o077 == (folder / "token").stat().st_mode & 0o077 == 0


def test_it_moves_if_its_port_was_taken_and_sends_no_token_there(folder):
    with hebbd.connect() as client:
        url = client.url
    Daemon(folder).kill()
    (folder / "url").write_text(f"{url}\n")
    with socket.create_server(("127.0.0.1", int(url.strip("/").split(":")[2]))) as squatter:
        with hebbd.connect() as client:
            assert client.url != url
        squatter.setblocking(False)
        with pytest.raises(BlockingIOError):
            squatter.accept()


def test_it_is_found_though_its_lock_file_was_deleted(folder):
    with hebbd.connect() as first:
        (folder / "lock").unlink()
        with hebbd.connect() as second:
            assert second.url == first.url


def test_the_daemon_of_a_deleted_folder_leaves_the_next_one_alone(folder):
    with hebbd.connect() as first:
        log = (folder / "log").open()
        shutil.rmtree(folder)
        second = hebbd.connect()
        assert second.url != first.url
    with log, second:
        eventually(lambda: log.seek(0) or "shutting down" in log.read())
        time.sleep(0.1)  # the line is logged just before the files would go
        assert (folder / "url").read_text().strip() == second.url


def test_why_it_cannot_start_is_said(folder):
    folder.mkdir(parents=True)
    (folder / "hebbd.sqlite").touch()
    with pytest.raises(hebbd.Unavailable, match=r"hebbd\.sqlite is empty"):
        hebbd.connect()


def test_the_client_alone_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(hebbd.Unavailable, match=r"(?s)HEBBD_URL.*scripts/setup build"):
        hebbd.connect()
    monkeypatch.setattr(starting.sys, "platform", "darwin")
    with pytest.raises(hebbd.Unavailable, match=r"only on Linux.*HEBBD_URL"):
        hebbd.connect()


def test_a_daemon_of_another_version_is_noticed(folder, monkeypatch):
    with hebbd.connect() as client:
        assert client.info()["version"] == hebbd.__version__
        monkeypatch.setattr(connection, "__version__", "9.9.9")
        with pytest.warns(UserWarning, match=rf"is hebbd {hebbd.__version__}, but .* 9\.9\.9"):
            hebbd.connect().close()


def test_a_home_that_cannot_be_written_gives_a_private_folder(tmp_path, monkeypatch):
    (tmp_path / "state").touch()  # which stops root too
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    private = tmp_path / f"hebbd-{os.geteuid()}"
    with pytest.warns(UserWarning, match=f"cannot be written, so .* stored in {private}"):
        first, second = hebbd.connect(), hebbd.connect()
    with first, second:
        second.session(first.create("maze").id)
        assert private.stat().st_mode & 0o777 == 0o700 and is_running(private)
        with pytest.raises(hebbd.Unavailable, match="state"):  # a folder that is named is binding
            hebbd.connect(data=tmp_path / "state/mine")


def in_own_mounts(mounts):
    """A wrapper that runs those commands first, where no other process sees what they mount."""
    return "unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "-"


@as_root
@pytest.mark.heavy
def test_a_home_on_a_network_is_left_alone_and_so_is_a_folder_that_another_made(tmp_path):
    """Any file system that hebbd does not know to be local stands for a network's."""
    for name in "state/hebbd", "shared/hebbd-0", "var":
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "shared/hebbd-0").chmod(0o777)
    mounts = f"mount -t mqueue none {tmp_path}/state/hebbd && mount --bind {tmp_path}/var /var/tmp"
    done = script(
        "hebbd.connect().create('maze')",
        *in_own_mounts(mounts),
        env=os.environ | {"TMPDIR": str(tmp_path / "shared")},
    )
    assert done.returncode == 0 and "is on a network" in done.stderr, done.stderr
    assert (tmp_path / "var/hebbd-0/hebbd.sqlite").exists()
    assert not any((tmp_path / "shared/hebbd-0").iterdir())


def test_a_daemon_on_another_machine_is_not_looked_for_on_this_one(start_daemon):
    daemon = start_daemon()
    (daemon.data / "host").write_text("node17\n")
    with pytest.raises(hebbd.Unavailable, match="machine node17"):
        hebbd.connect(data=daemon.data)


def test_the_command_prints_the_url_and_the_folder_and_keeps_no_pipe_open(tmp_path):
    lines = subprocess.check_output([HEBBD, "start", "--data", "new"], cwd=tmp_path, text=True)
    url, folder = lines.splitlines()
    assert Path(folder) == tmp_path / "new" and (tmp_path / "new/url").read_text() == f"{url}\n"


def test_a_redirect_is_named_and_not_followed():
    def redirect():
        with listener.accept()[0] as peer:
            peer.recv(65536)
            peer.sendall(b"HTTP/1.1 308 Moved\r\nLocation: https://lab.example/sim/rpc\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=redirect).start()
        with pytest.raises(hebbd.Unavailable, match=r"redirects to https://lab\.example/sim/;"):
            hebbd.connect(f"127.0.0.1:{listener.getsockname()[1]}", "token")

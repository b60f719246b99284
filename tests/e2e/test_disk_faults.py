"""Each write to the store fails in turn, and the disk fills up."""

import mmap
import os
import shutil
import sqlite3
import struct
import subprocess
import time
from contextlib import closing

import pytest
from daemon import HEBBD, RpcError, eventually, hebbd

FOREVER = 2**62


class FailingDisk:
    def __init__(self, path):
        path.write_bytes(bytes(24))
        with path.open("r+b") as file:
            self.plan = mmap.mmap(file.fileno(), 24)
        library = HEBBD.with_name("libfailing_disk.so")
        assert library.exists()
        self.env = {"FAILING_DISK": str(path), "LD_PRELOAD": str(library)}

    def fail(self, first, last):
        self.plan[:] = struct.pack("qqq", 0, first, last)

    def mend(self):
        self.fail(0, 0)

    @property
    def writes(self):
        return struct.unpack("qqq", self.plan)[0]


@pytest.fixture
def disk(tmp_path):
    return FailingDisk(tmp_path / "plan")


def work(client):
    """Makes each kind of write. Returns the hash that each session must have at some ticks."""
    promised = {}

    def attempt(method, **params):
        try:
            return client.call(method, **params)
        except RpcError as error:
            assert error.kind == "storage", error
            return None

    attempt("map.put", name="m", map={"walls": [], "start": {"x": 0, "y": 0, "heading": 0}})
    made = attempt("session.create", world="maze", controller="client", seed=1)
    if not made:
        return promised
    session = made["session"]
    attempt("session.step", session=session, action=0.5, ticks=9)
    saved = attempt("session.save", session=session)
    promised[session, 0] = client.field(session, "hash", tick=0)
    if saved:
        promised[session, 9] = saved["hash"]
    if fork := attempt("session.fork", session=session, tick=4):
        for tick in (2, 4):
            promised[fork["session"], tick] = client.field(session, "hash", tick=tick)
    if attempt("session.delete", session=session) is not None:
        promised = {key: value for key, value in promised.items() if key[0] != session}
    return promised


def check(client, promised):
    listed = {row["session"] for row in client.call("session.list")["sessions"]}
    assert listed == {session for session, _ in promised}
    for (session, tick), expected in promised.items():
        assert client.field(session, "hash", tick=tick) == expected


@pytest.mark.parametrize("lasts", [False, True], ids=["once", "and then the disk is full"])
def test_each_write_failing_in_turn_damages_nothing(start_daemon, disk, tmp_path, lasts):
    daemon = start_daemon(env=disk.env)
    disk.mend()
    with daemon.connect() as client:
        work(client)
    writes = disk.writes
    assert writes > 50

    for failing in range(1, writes + 1, 7 if os.environ.get("HEBBD_SANITIZED") else 1):
        folder = tmp_path / str(failing)
        disk.mend()
        daemon = start_daemon(data=folder, env=disk.env)
        disk.fail(failing, FOREVER if lasts else failing)
        with daemon.connect() as client:
            promised = work(client)
            check(client, promised)
        daemon.kill()
        disk.mend()
        daemon = start_daemon(data=folder, env=disk.env)
        with daemon.connect() as client:
            check(client, promised)
        daemon.kill()
        with closing(sqlite3.connect(folder / "hebbd.sqlite")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        shutil.rmtree(folder)


def test_a_full_disk_holds_sessions_until_there_is_room(start_daemon, disk):
    daemon = start_daemon(env=disk.env)
    with daemon.connect() as client:
        session = client.create(controller="hebb", params={"train_ticks": 10**9})
        client.call("session.run", session=session, rate=1000)
        disk.fail(1, FOREVER)
        assert "disk is full" in client.refusal("session.save", session=session).message
        assert "disk is full" in client.refusal("session.step", session=session).message
        assert client.refusal("session.create", world="maze").kind == "storage"
        held = client.field(session, "tick")
        client.call(
            "session.create", temporary=True, **client.call("session.export", session=session)
        )
        assert client.field(session, "tick") == held

        disk.mend()
        eventually(lambda: client.field(session, "tick") > held)
        client.call("session.pause", session=session)
        saved = client.call("session.save", session=session)
    daemon.kill()
    with start_daemon().connect() as client:
        assert client.call("session.observe", session=session, fields="hash") == saved


def test_a_long_step_stops_when_the_disk_fills(start_daemon, disk):
    with start_daemon(env=disk.env).connect() as client:
        session = client.create(params={"train_ticks": 10**9})
        disk.fail(1, FOREVER)
        began = time.monotonic()
        refusal = client.refusal("session.step", session=session, ticks=10**9)
        assert time.monotonic() - began > 0.99  # a shorter step is finished
        assert refusal.kind == "storage"
        assert 0 < refusal.data["tick"] == client.field(session, "tick") < 10**9
        assert f"stopped at tick {refusal.data['tick']}" in refusal.message
        disk.mend()


def test_a_session_can_be_used_as_soon_as_it_is_listed(start_daemon, disk):
    daemon = start_daemon(env=disk.env | {"LINGERING_COMMITS": "1"})
    with daemon.connect() as maker, daemon.connect() as other:
        making = maker.send("session.create", world="maze")
        session = eventually(lambda: other.call("session.list")["sessions"])[0]["session"]
        other.call("session.step", session=session, ticks=5)
        assert maker.result(making)["session"] == session
        assert maker.field(session, "tick") == 5


def test_on_a_network_the_store_needs_no_shared_memory(start_daemon, disk, tmp_path):
    """The folder comes from a local disk, where a crash has left a write-ahead log."""
    daemon = start_daemon()
    with daemon.connect() as client:
        promised = work(client)
    daemon.kill()
    on_network = disk.env | {"NETWORK_DISK": "1"}
    daemon = start_daemon(env=on_network)
    with daemon.connect() as client:
        client.call("map.delete", name="m")
        promised |= work(client)
        client.call("session.run", session=client.create(params={"train_ticks": 10**9}), rate=1000)
        hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy")
        assert not list(daemon.data.glob("*-wal")) + list(daemon.data.glob("*-shm"))
    daemon.kill()
    for folder in (daemon.data, tmp_path / "copy"):
        with start_daemon(data=folder, env=on_network).connect() as client:
            for (session, tick), expected in promised.items():
                assert client.field(session, "hash", tick=tick) == expected


@pytest.fixture
def small_disk(tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(folder):
    with (folder / "filler").open("ab", buffering=0) as file, pytest.raises(OSError):
        while True:
            file.write(bytes(1 << 16))


@pytest.mark.heavy
def test_deleting_makes_room_on_a_disk_that_is_really_full(small_disk, start_daemon):
    with start_daemon().connect() as client:
        sessions = []
        with pytest.raises(RpcError, match="disk is full"):
            for _ in range(10000):
                sessions.append(client.create(params={"features": 1500}))
        for session in sessions[1:]:
            client.call("session.delete", session=session)
        client.create()
        assert client.field(sessions[0], "tick") == 0


@pytest.mark.heavy
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_daemon_starts_on_a_full_disk_and_deletes_much_at_once(small_disk, start_daemon, ending):
    daemon = start_daemon()
    with daemon.connect() as client:
        group = client.call("group.create", world="maze", count=120, params={"features": 1000})
        fork = client.call("session.fork", session=group["sessions"][5])["session"]
        kept = client.create(params={"features": 1000})
        hashes = [client.field(session, "hash") for session in (fork, kept)]
        assert client.call("user.get")["usage"]["disk_bytes"] > 8 << 20  # twice the reserve
    for _ in range(3):
        getattr(daemon, ending)()
        fill(small_disk)
        daemon = start_daemon()
    fill(small_disk)
    assert "owner" in hebbd("user", "list", "--data", daemon.data).stdout
    with daemon.connect() as client:
        with pytest.raises(RpcError, match="disk is full"):
            for _ in range(1000):  # a crash leaves a log with some room in it
                client.create()
        client.call("group.delete", group=group["group"])
        assert client.call("user.get")["usage"]["disk_bytes"] < 4 << 20
        client.create()
        assert [client.field(session, "hash") for session in (fork, kept)] == hashes


@pytest.mark.heavy
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_read_only_mount_can_be_backed_up(small_disk, start_daemon, tmp_path_factory, ending):
    daemon = start_daemon()
    with daemon.connect() as client:
        promised = work(client)
    getattr(daemon, ending)()
    (daemon.data / "hebbd.sqlite-shm").unlink(missing_ok=True)
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    copy = tmp_path_factory.mktemp("backup") / "copy"
    hebbd("backup", "--data", daemon.data, "--out", copy)
    assert sorted(path.name for path in copy.iterdir()) == ["hebbd.sqlite", "token"]
    with start_daemon(data=copy).connect() as client:
        check(client, promised)

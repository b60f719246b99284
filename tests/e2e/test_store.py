"""What lasts in a data folder, and what it costs."""

import hashlib

import pytest
from daemon import eventually, hebbd
from stores import edit_store, query

pytestmark = pytest.mark.threads

LONG_TRAINING = {"controller": "hebb", "params": {"train_ticks": 10**9}}


def counts(client):
    return client.call("server.info")["counts"]


def test_a_clean_shutdown_keeps_everything(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        session, runner = client.create(controller="client"), client.create(**LONG_TRAINING)
        temporary = client.create(temporary=True)
        client.call("session.run", session=runner, rate=500)
        client.call("session.set", session=session, name="kept", params={"robot_speed": 2})
        step = {"session": session, "action": 0.5, "ticks": 5, "at_tick": 0, "fields": ["hash"]}
        reply, described = (
            client.call("session.step", **step),
            client.call("session.get", session=session),
        )
        reached = client.field(runner, "tick")
    daemon.stop()
    with start_daemon().connect() as client:
        eventually(lambda: client.call("session.list")["sessions"][0]["tick"] > reached + 50)
        assert client.call("session.get", session=session) == described
        assert client.call("session.step", **step) == reply
        assert client.refusal("session.get", session=temporary).kind == "not_found"


def test_steps_reach_the_disk_unasked(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        client.call("session.step", session=client.create(), ticks=77)
        eventually(lambda: query(daemon.data, "SELECT tick FROM sessions") == [(77,)])


def test_an_idle_session_leaves_memory_and_returns(start_daemon):
    with start_daemon("--idle-seconds", 0).connect() as client:
        session, twin = client.create(seed=1), client.create(seed=1, temporary=True)
        for _ in range(2):
            steps = [
                client.call("session.step", session=s, ticks=900, fields="hash")
                for s in (session, twin)
            ]
            assert steps[0] == steps[1]
            eventually(lambda: counts(client)["sessions_in_memory"] == 1)


def test_stored_sessions_make_way_when_memory_is_short(start_daemon):
    with start_daemon("--session-memory", 4).connect() as client:
        sessions = [client.create(seed=1) for _ in range(100)]
        assert len({client.field(session, "hash") for session in sessions}) == 1
        calls = [client.send("session.create", world="maze", temporary=True) for _ in range(100)]
        client.send("server.info")
        while len(client.replies) <= len(calls):
            client.receive()
        kinds = {
            client.replies[call].get("error", {}).get("data", {}).get("kind") for call in calls
        }
        assert kinds == {None, "limit"}


def test_deleting_frees_space_and_leaves_forks_whole(start_daemon):
    daemon = start_daemon()
    daemon.stop()
    empty = (daemon.data / "hebbd.sqlite").stat().st_size
    daemon = start_daemon()
    with daemon.connect() as client:
        parent = client.create(seed=1, **LONG_TRAINING)
        client.call("session.step", session=parent, ticks=600000)
        early = client.field(parent, "hash", tick=1234)
        child = client.call("session.fork", session=parent, tick=100000)["session"]
        client.call("session.step", session=child, ticks=10)
        grandchild = client.call("session.fork", session=child)["session"]
        for session in (parent, child):
            client.call("session.delete", session=session)
        assert client.field(grandchild, "hash", tick=1234) == early
        assert query(daemon.data, "SELECT max(tick) FROM checkpoints") == [(100010,)]
        assert [row["session"] for row in client.call("session.list")["sessions"]] == [grandchild]
        client.call("session.delete", session=grandchild)
    daemon.stop()
    for table in ("sessions", "checkpoints", "commands", "documents"):
        assert query(daemon.data, f"SELECT count(*) FROM {table}") == [(0,)]
    assert (daemon.data / "hebbd.sqlite").stat().st_size == empty


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("PRAGMA application_id = 0x68656262; PRAGMA user_version = 99", "newer hebbd"),
        ("CREATE TABLE recipes (name)", "not a hebbd store"),
    ],
)
def test_a_store_that_is_not_ours_to_read_is_refused_untouched(tmp_path, sql, words):
    for statement in sql.split(";"):
        query(tmp_path, statement)
    path = tmp_path / "hebbd.sqlite"
    before = hashlib.sha256(path.read_bytes()).digest()
    refusal = hebbd("serve", "--listen", "127.0.0.1:0", "--data", tmp_path, check=False)
    assert refusal.returncode == 1
    assert words in refusal.stderr
    assert hashlib.sha256(path.read_bytes()).digest() == before


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("UPDATE checkpoints SET hash = hash + 1", "storage"),
        ("UPDATE checkpoints SET state = x'0011'", "storage"),
        ("DELETE FROM commands", "storage"),
        ("UPDATE commands SET bytes = x'09'", "storage"),
        ("UPDATE checkpoints SET simulation_version = 2", "version_mismatch"),
    ],
)
def test_a_damaged_session_is_reported_and_can_be_deleted(start_daemon, sql, kind):
    daemon = start_daemon()
    with daemon.connect() as client:
        session = client.create()
        client.call("session.step", session=session, ticks=5)
    daemon.stop()
    edit_store(daemon.data, sql)
    with start_daemon().connect() as client:
        assert client.refusal("session.observe", session=session).kind == kind
        client.call("session.delete", session=session)
        assert client.call("session.list")["sessions"] == []


def test_a_backup_of_a_live_store_serves_as_a_data_folder(start_daemon, tmp_path):
    daemon = start_daemon()
    with daemon.connect() as client:
        session, runner = client.create(seed=1), client.create(**LONG_TRAINING)
        client.call("session.run", session=runner, rate=10000)
        client.call("session.step", session=session, ticks=1000)
        saved = client.call("session.save", session=session)
        hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy")
    again = hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy", check=False)
    assert "exists already" in again.stderr
    assert (
        hebbd(
            "backup", "--data", tmp_path / "none", "--out", tmp_path / "other", check=False
        ).returncode
        == 1
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "data"]
    with start_daemon(data=tmp_path / "copy").connect(daemon.token) as client:
        assert client.call("session.observe", session=session, fields="hash") == saved

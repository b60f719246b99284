"""A damaged store gives what was written, or a `storage` error."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from daemon import Daemon, RpcError, hebbd
from stores import query

PAGE = 4096
HALL = {
    "walls": [[x, -50, x, 50] for x in range(100, 900)],
    "start": {"x": 0, "y": 0, "heading": 0},
}


def write(client):
    """Fills every table. Returns calls that read it all back, each with its answer."""
    client.call("user.add", name="ann")
    client.call("map.put", name="hall", map=HALL)
    driven = client.create(controller="client", map="hall", name="driven", seed=1)
    for step in range(10):
        client.call("session.step", session=driven, action=step / 50)
    learner = client.create(seed=2)
    client.call("session.step", session=learner, ticks=300)
    fork = client.call("session.fork", session=learner, tick=100)["session"]
    group = client.call("group.create", world="arena", count=2, seed=1)["group"]
    client.call("share.set", session=driven, users=["ann"])
    calls = [("map.get", {"name": "hall"}), ("group.get", {"group": group})]
    calls += [("share.get", {"session": driven}), ("map.list", {})]
    for session in (driven, learner, fork):
        client.call("session.save", session=session)
        calls += [(f"session.{verb}", {"session": session}) for verb in ("get", "export")]
    return [(method, params, client.call(method, **params)) for method, params in calls]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A folder after a clean stop, another as a crash would leave it, and what both must answer."""
    root = tmp_path_factory.mktemp("stored")
    daemon = Daemon(root / "stopped")
    with daemon.connect() as client:
        answers = write(client)
    shutil.copytree(daemon.data, root / "crashed", ignore=shutil.ignore_patterns("lock", "*-shm"))
    shutil.copy(daemon.data / "hebbd.sqlite-shm", root / "index")
    daemon.stop()
    (daemon.data / "lock").unlink()
    return root, answers


@pytest.fixture
def folder(stored, tmp_path):
    return shutil.copytree(stored[0] / "stopped", tmp_path / "data")


@pytest.fixture
def answers(stored):
    return stored[1]


def count_refusals(daemon, answers):
    refusals = 0
    with daemon.connect() as client:
        for method, params, answer in answers:
            try:
                assert client.call(method, **params) == answer
            except RpcError as error:
                assert error.kind == "storage" and "damaged" in error.message
                refusals += 1
    daemon.stop()
    return refusals


@pytest.mark.parametrize("seed", range(2))
def test_a_flipped_bit_in_every_page_is_corrected(start_daemon, folder, answers, seed):
    path, chance = folder / "hebbd.sqlite", random.Random(seed)
    content = bytearray(path.read_bytes())
    for start in range(0, len(content), PAGE):
        used = [at for at in range(start, start + PAGE) if content[at]]
        content[chance.choice(used)] ^= 1 << chance.randrange(8)
    path.write_bytes(content)
    daemon = start_daemon()
    assert count_refusals(daemon, answers) == 0
    assert "corrected a flipped bit" in daemon.log()


@pytest.mark.parametrize(("offset", "bit"), [(0, 0), (16, 4), (20, 4), (31, 2), (63, 0), (63, 2)])
def test_no_bit_of_the_header_turns_the_checks_off(start_daemon, folder, answers, offset, bit):
    path = folder / "hebbd.sqlite"
    content = bytearray(path.read_bytes().replace(b"driven", b"drivel"))
    content[offset] ^= 1 << bit
    path.write_bytes(content)
    assert count_refusals(start_daemon(), answers) == 0


@pytest.mark.optimised_only
def test_worse_damage_to_any_page_is_an_error(start_daemon, folder, answers, tmp_path):
    whole, chance = (folder / "hebbd.sqlite").read_bytes(), random.Random(1)
    refused_starts = refused_calls = 0
    for start in range(0, len(whole), PAGE):
        content = bytearray(whole)
        used = [at for at in range(start, start + PAGE - 16) if content[at]]
        content[chance.choice(used)] ^= 0b11 << chance.randrange(7)
        (folder / "hebbd.sqlite").write_bytes(content)
        try:
            daemon = start_daemon()
        except AssertionError as refusal:
            assert "the store is damaged" in str(refusal)
            refused_starts += 1
        else:
            refused_calls += count_refusals(daemon, answers)
    assert refused_starts > 0 and refused_calls > 0


def test_a_store_that_is_cut_short_is_refused(folder):
    path = folder / "hebbd.sqlite"
    path.write_bytes(path.read_bytes()[:-100])
    done = hebbd("backup", "--data", folder, "--out", folder / "copy", check=False)
    assert "the store is damaged" in done.stderr and not list(folder.glob("copy*"))


def test_a_flipped_bit_in_the_log_loses_nothing(start_daemon, stored, answers, tmp_path):
    log = shutil.copytree(stored[0] / "crashed", tmp_path / "data") / "hebbd.sqlite-wal"
    log.write_bytes(log.read_bytes().replace(b"driven", b"drivel", 1))
    assert count_refusals(start_daemon(), answers) == 0


FRAME = 24 + PAGE
LOG_DAMAGE = {
    "header": lambda log: bytes(32) + log[32:],
    "first frame's header": lambda log: log[:48] + bytes(8) + log[56:],
    "middle": lambda log: log[: 5 * FRAME] + b"?" * 2 * FRAME + log[7 * FRAME :],
    "last frame": lambda log: log[:-500] + b"?" * 400 + log[-100:],
    "cut short": lambda log: log[:-FRAME],
    "emptied": lambda log: b"",
}


@pytest.mark.parametrize(
    ("damage", "has_index"),
    [*((name, True) for name in LOG_DAMAGE), *((name, False) for name in list(LOG_DAMAGE)[:3])],
)
def test_a_log_that_has_lost_saved_changes_is_refused(stored, tmp_path, damage, has_index):
    folder = shutil.copytree(stored[0] / "crashed", tmp_path / "data")
    if has_index:
        shutil.copy(stored[0] / "index", folder / "hebbd.sqlite-shm")
    log = folder / "hebbd.sqlite-wal"
    log.write_bytes(LOG_DAMAGE[damage](log.read_bytes()))
    backup = ["backup", "--data", folder, "--out", tmp_path / "copy"]
    for command in (backup, ["user", "add", "bo", "--data", folder]) * 2:
        assert "held changes that were saved" in hebbd(*command, check=False).stderr
    hebbd(*backup, "--ignore-checksums")
    hebbd("user", "add", "bo", "--data", tmp_path / "copy")


def test_a_write_that_a_crash_cut_short_is_not_damage(start_daemon, stored, answers, tmp_path):
    folder = shutil.copytree(stored[0] / "crashed", tmp_path / "data")
    shutil.copy(stored[0] / "index", folder / "hebbd.sqlite-shm")
    log = folder / "hebbd.sqlite-wal"
    log.write_bytes(log.read_bytes() + log.read_bytes()[-FRAME:-100] + bytes(100 + FRAME // 2))
    assert count_refusals(start_daemon(), answers) == 0


def test_sqlites_own_tools_may_read_and_copy_it(start_daemon, stored, answers, tmp_path):
    """As it closes the store, the other program folds the crashed daemon's log in."""
    folder = shutil.copytree(stored[0] / "crashed", tmp_path / "data")
    assert query(folder, "PRAGMA integrity_check") == [("ok",)]
    assert not (folder / "hebbd.sqlite-wal").exists()
    (tmp_path / "copy").mkdir()
    with (
        closing(sqlite3.connect(folder / "hebbd.sqlite")) as source,
        closing(sqlite3.connect(tmp_path / "copy/hebbd.sqlite")) as copy,
    ):
        source.backup(copy)
    for each in (folder, tmp_path / "copy"):
        daemon = start_daemon(data=each)
        assert count_refusals(daemon, answers) == 0
        assert "corrected" not in daemon.log()


def test_a_session_with_a_damaged_past_can_be_deleted(start_daemon, folder, answers):
    query(folder, "UPDATE commands SET bytes = zeroblob(length(bytes))")
    session = answers[-4][1]["session"]
    with start_daemon().connect() as client:
        assert client.refusal("session.observe", session=session).kind == "storage"
        client.call("session.delete", session=session)
        assert client.refusal("session.get", session=session).kind == "not_found"

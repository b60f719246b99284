"""What each version of the formats wrote must stay readable. A released sample is never edited.

store-N.sql is a dump of a store, and store-N.json the hashes that its sessions had, by tick.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from daemon import hebbd

SAMPLES = Path(__file__).with_name("samples")


@pytest.mark.parametrize("version", [1])
def test_a_stored_sample_has_its_hashes(start_daemon, tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "hebbd.sqlite")) as database:
        database.executescript((SAMPLES / f"store-{version}.sql").read_text())
    expected = json.loads((SAMPLES / f"store-{version}.json").read_text())
    with start_daemon(data=tmp_path).connect() as client:
        assert {row["session"] for row in client.call("session.list")["sessions"]} == set(expected)
        for session, hashes in expected.items():
            assert {
                tick: client.field(session, "hash", tick=int(tick)) for tick in hashes
            } == hashes
            client.call("session.fork", session=session, tick=1)
        [group] = client.call("group.list")["groups"]
        assert client.call("group.step", group=group["group"], actions=[[0], [0]])["step"] == 2
        client.create(controller="client", map="box")


@pytest.mark.parametrize("version", [1])
def test_a_recorded_sample_replays(client, version):
    path = SAMPLES / f"recording-{version}.json"
    recording = json.loads(path.read_text())
    last = recording["hashes"][-1]
    assert last["hash"] in hebbd("verify", path).stdout
    session = client.call("session.create", recording=recording)["session"]
    assert client.call("session.observe", session=session, fields="hash") == last

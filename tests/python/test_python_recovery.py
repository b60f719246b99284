"""Broken connections and crashed daemons, held against the same steps taken undisturbed."""

import shutil
import signal
import socket
import threading
from contextlib import suppress

import hebbd
import hebbd.step_log
import numpy as np
import pytest
from daemon import Daemon

SLIDING = {"on_contact": "slide", "eval_ticks": 40, "random_start": True}


class Relay:
    """Passes bytes to and from the daemon, and can hang up in place of the next reply."""

    def __init__(self, daemon):
        host, port = daemon.address.split(":")
        self.target = host, int(port)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.lose_reply = False
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                near, far = self.listener.accept()[0], socket.create_connection(self.target)
                for ends in (near, far, False), (far, near, True):
                    threading.Thread(target=self.carry, args=ends, daemon=True).start()

    def carry(self, source, sink, replies):
        with suppress(OSError), source:
            while (data := source.recv(65536)) and not (replies and self.lose_reply):
                sink.sendall(data)
            self.lose_reply &= not replies
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(daemon):
    relay = Relay(daemon)
    yield relay
    relay.listener.shutdown(socket.SHUT_RDWR)
    relay.listener.close()


class Restartable:
    """A daemon that comes back on another port, with its store as it was at an earlier time."""

    def __init__(self, folder):
        self.data = folder / "data"
        self.daemon = Daemon(self.data)

    def stop_storing(self, moment="last"):
        """Makes this the last moment that reached the disk, however fast the daemon saves."""
        with self.daemon.connect() as client:
            for row in client.call("session.list")["sessions"]:
                client.call("session.save", session=row["session"])
        self.daemon.kill()
        shutil.copytree(self.data, self.data.with_name(moment))
        self.daemon = Daemon(self.data)

    def crash(self, moment="last"):
        self.daemon.kill()
        shutil.rmtree(self.data)
        shutil.copytree(self.data.with_name(moment), self.data)
        self.daemon = Daemon(self.data)


@pytest.fixture
def host(tmp_path):
    host = Restartable(tmp_path)
    yield host
    host.daemon.stop()


def drive_session(client, before_step=lambda number: None):
    session = client.create("maze", "client", params=SLIDING, seed=2)
    seen = []
    for number, turn in enumerate(np.random.default_rng(1).uniform(-1, 1, 30)):
        before_step(number)
        step = session.step(turn, 1 + number % 4)
        seen.append((step.observation.tobytes(), step.reward, step.fields["tick"]))
        if step.ended:
            before_step(-1)
            session.reset()
    before_step(30)
    return seen, session["hash"]


def drive_group(client, before_step=lambda number: None):
    group = client.create_group("maze", "client", count=3, params=SLIDING, seed=2)
    seen, turns = [], np.zeros(3, np.float32)
    for number in range(30):
        before_step(number)
        turns[:] = np.sin(number + np.arange(3))  # one buffer, as trainers have it
        step = group.step(turns, 3, autoreset="same_step")
        seen.append([np.asarray(part).tobytes() for part in (*step[:4], step.final_observations)])
    return seen, [member["hash"] for member in group.sessions]


@pytest.mark.parametrize("drive", [drive_session, drive_group])
def test_a_step_whose_reply_is_lost_applies_once(client, daemon, relay, drive):
    def lose_some(number):
        relay.lose_reply = number % 3 == 2

    with hebbd.connect(relay.url, daemon.token) as shaky:
        assert drive(shaky, lose_some) == drive(client)
        assert shaky._connection.disconnects >= 10


@pytest.mark.parametrize("method", ["server.info", "auth.identity", "rule.names", "map.list"])
def test_a_call_that_only_reads_is_made_again(client, daemon, relay, method):
    with hebbd.connect(relay.url, daemon.token) as shaky:
        relay.lose_reply = True
        assert shaky.call(method).keys() == client.call(method).keys()
        assert shaky.connection.disconnects == 1


def test_a_call_that_cannot_be_repeated_safely_is_not(client, daemon, relay):
    with hebbd.connect(relay.url, daemon.token) as shaky:
        relay.lose_reply = True
        with pytest.raises(hebbd.ConnectionLost):
            shaky.create("maze", name="once")
        assert [row["name"] for row in shaky.sessions()].count("once") == 1


@pytest.mark.parametrize("drive", [drive_session, drive_group])
def test_steps_that_a_crash_lost_are_sent_again(client, host, drive):
    def disturb(number):
        if number == 5:
            host.stop_storing()
        elif number in (22, 30):
            host.crash()

    with hebbd.connect(data=host.data) as shaky:
        assert drive(shaky, disturb) == drive(client)


def test_steps_are_forgotten_only_once_they_are_saved(client, host, monkeypatch):
    def crash(number):
        if number in (10, 27):
            host.daemon.kill()
            host.daemon = Daemon(host.data)

    monkeypatch.setattr(hebbd.step_log, "UNSAVED_MAX", 4)
    with hebbd.connect(data=host.data) as shaky:
        assert drive_session(shaky, crash) == drive_session(client)


def test_steps_lost_beyond_recovery_are_an_error(host):
    with hebbd.connect(data=host.data) as client:
        session = client.create("maze")
        host.stop_storing()
        client.session(session.id).step(ticks=5)
        session.step()
        session.step()
        host.crash()
        with pytest.raises(hebbd.TickMismatch, match="lost steps"):
            session.step()
        assert session.step().fields["tick"] == 1


def test_a_long_step_goes_on_from_where_a_crash_left_it(client, host):
    spec = {"world": "arena", "seed": 1}
    expected = client.create(**spec).step(ticks=100, fields="hash")
    with hebbd.connect(data=host.data) as shaky:
        answered, unanswered = shaky.create(**spec), shaky.create(**spec)
        host.stop_storing("start")
        for session in answered, unanswered:
            shaky.session(session.id).step(ticks=40)
        host.stop_storing("midway")
        host.crash("start")
        answered.step(ticks=100)
        host.crash("midway")
        step = unanswered.step(ticks=100, fields="hash")
        assert step.fields == answered.observe("hash") == expected.fields
        assert step.reward == pytest.approx(expected.reward, abs=1e-6)


def test_an_interrupted_call_does_not_confuse_the_next(client):
    def interrupt(*_):
        raise KeyboardInterrupt

    session = client.create("maze", params={"train_ticks": 400_000}, temporary=True)
    previous = signal.signal(signal.SIGALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            session.step(ticks=300_000)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert session.step().fields["tick"] in (1, 300_001)


def test_it_gives_up_on_a_daemon_that_stays_away_and_finds_one_that_is_back(host):
    with hebbd.connect(data=host.data, patience=0.05) as client:
        session = client.create("maze")
        host.stop_storing()
        assert client.create("maze").id != session.id
        host.daemon.stop()
        with pytest.raises(hebbd.Unavailable):
            session.step()
        host.daemon = Daemon(host.data)
        assert session.step().fields["tick"] == 1

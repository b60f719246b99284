"""Sessions that run by themselves, and those who watch them."""

import time

import pytest
from daemon import eventually, hebbd

pytestmark = pytest.mark.threads

ENDLESS = {"controller": "hebb", "params": {"train_ticks": 10**9}}


def paused(client, session):
    return eventually(
        lambda: (now := client.call("session.get", session=session))["running"] is False and now
    )


def notifications_until(client, is_last):
    seen = [client.notification()]
    while not is_last(*seen[-1]):
        seen.append(client.notification())
    return seen


def test_a_run_needs_no_client_and_pauses_at_until(daemon, client):
    with daemon.connect() as starter:
        session = starter.create(seed=1)
        assert starter.call("session.run", session=session, until=5000)["running"]
    assert paused(client, session)["tick"] == 5000
    stepped = client.create(seed=1)
    client.call("session.step", session=stepped, ticks=5000)
    assert client.field(session, "hash") == client.field(stepped, "hash")


def test_a_paced_run_never_gets_ahead(client):
    session = client.create(**ENDLESS)
    began = time.monotonic()
    client.call("session.run", session=session, rate=200)
    eventually(lambda: client.field(session, "tick") >= 40)
    tick = client.call("session.pause", session=session)["tick"]
    assert tick <= 200 * (time.monotonic() - began) + 1
    time.sleep(0.05)
    assert client.field(session, "tick") == tick


def test_a_client_run_holds_its_action(client):
    running, stepped = (client.create(controller="client", seed=1) for _ in range(2))
    client.call("session.run", session=running, action=0.25, until=10)
    client.call("session.step", session=stepped, action=0.25, ticks=10)
    paused(client, running)
    assert client.field(running, "hash") == client.field(stepped, "hash")


def test_nothing_arrives_unasked_or_after_unsubscribing(client):
    session = client.create(**ENDLESS)
    client.call("session.step", session=session, ticks=2000)
    assert not client.notifications
    client.call("session.subscribe", session=session, fields=["pose"], max_hz=1000)
    frame = {"session": session, "tick": 2000, "running": False}
    assert client.notification() == (
        "session.frame",
        frame | {"pose": client.field(session, "pose")},
    )
    client.call("session.unsubscribe", session=session)
    client.call("session.reset", session=session)
    client.call("session.save", session=session)
    assert not client.notifications


def test_every_event_arrives_while_frames_are_dropped(client):
    session = client.create(controller="hebb", seed=1)
    client.call("session.subscribe", session=session, fields=["outcome"], max_hz=2)
    client.call("session.run", session=session)
    seen = notifications_until(
        client, lambda _, params: params.get("outcome") and "running" in params
    )
    events = [params for method, params in seen if method == "session.event"]
    past = client.call("session.trace", session=session, fields=[], every=10**6, events=True)
    assert [{"tick": event["tick"], "event": event["event"]} for event in events] == past["events"]
    assert sum(event["event"] == "lap" for event in events) >= 3
    assert events[-1] == {"session": session, "tick": 40000, "event": "ended", "outcome": "detour"}
    assert seen[-1][1] == {"session": session, "tick": 40000, "running": False, "outcome": "detour"}


def test_a_viewer_that_does_not_read_gets_the_present_and_no_backlog(daemon, client):
    session = client.create(**ENDLESS)
    client.call("session.run", session=session, rate=1000)

    def frames_sent():
        return client.call("server.info")["counts"]["frames_sent"]

    def frames_have_stopped():
        before, tick = frames_sent(), client.field(session, "tick")
        eventually(lambda: client.field(session, "tick") > tick + 200)
        return frames_sent() == before

    with daemon.connect() as viewer:
        # The scene makes each frame large, so that the sockets fill soon.
        large = client.create(
            controller="hebb", params={"train_ticks": 10**9, "crumb_seed": 1, "crumb_count": 10000}
        )
        viewer.call("session.subscribe", session=large, fields=["scene"], max_hz=1000)
        client.call("session.run", session=large, rate=1000)
        eventually(frames_have_stopped)
        missed = client.field(large, "tick")
        eventually(lambda: client.field(large, "tick") > missed + 200)
        last = client.call("session.pause", session=large)["tick"]
        seen = notifications_until(viewer, lambda _, params: params["tick"] == last)
        assert seen[-2][1]["tick"] <= missed
    client.call("session.delete", session=session)


def test_viewers_of_one_session_share_each_encoding(start_daemon):
    daemon = start_daemon()
    viewers = [daemon.connect() for _ in range(8)]
    with daemon.connect() as client:
        session = client.create(**ENDLESS)
        for viewer in viewers:
            viewer.call("session.subscribe", session=session, max_hz=1000)
        for tick in range(1, 6):
            client.call("session.step", session=session)
            for viewer in viewers:
                notifications_until(viewer, lambda _, params, tick=tick: params["tick"] == tick)
        counts = client.call("server.info")["counts"]
    assert (counts["frames_encoded"], counts["frames_sent"]) == (6, 6 * 8)
    for viewer in viewers:
        viewer.socket.close()


def test_deleting_a_running_session_tells_its_viewers(daemon, client):
    session = client.create(**ENDLESS)
    with daemon.connect() as viewer:
        viewer.call("session.subscribe", session=session)
        client.call("session.run", session=session)
        client.call("session.delete", session=session)
        notifications_until(viewer, lambda _, params: params.get("event") == "deleted")
    assert client.refusal("session.get", session=session).kind == "not_found"


@pytest.mark.parametrize(("world", "controller"), [("maze", "raahn"), ("arena", "snn_modular")])
def test_company_and_viewers_change_no_hash(start_daemon, world, controller):
    def hashes(client, session):
        steps = [client.send("session.step", session=session, fields=["hash"]) for _ in range(200)]
        steps.append(client.send("session.step", session=session, ticks=1500, fields=["hash"]))
        return [client.result(step)["hash"] for step in steps]

    daemon = start_daemon()
    with daemon.connect() as client, daemon.connect() as viewer:
        alone = hashes(client, client.create(world, controller=controller, seed=7))
        for _ in range(10):
            made = [
                client.send("session.create", world="maze", controller="hebb", temporary=True)
                for _ in range(100)
            ]
            for session in [client.result(call)["session"] for call in made]:
                client.send("session.run", session=session, rate=5)
        watched = client.create(world, controller=controller, seed=7)
        viewer.call("session.subscribe", session=watched, max_hz=1000)
        assert hashes(client, watched) == alone


def test_every_instruction_set_gives_the_same_hash(start_daemon, tmp_path):
    found = set()
    for simd in ("baseline", "avx2", "avx512"):
        env = {"HEBBD_SIMD": simd}
        if hebbd("config", env=env, check=False).returncode == 0:
            with start_daemon(data=tmp_path / simd, env=env).connect() as client:
                assert client.call("server.info")["simd"] == simd
                step = client.call(
                    "session.step", session=client.create(seed=1), ticks=1700, fields="hash"
                )
                found.add(step["hash"])
    assert len(found) == 1


def test_a_client_that_vanishes_during_a_long_step_does_no_harm(daemon, client):
    session = client.create(**ENDLESS)
    leaver = daemon.connect()
    leaver.call("session.subscribe", session=session)
    leaver.send("session.step", session=session, ticks=300000)
    leaver.send("session.trace", session=session, fields=["hash"])
    eventually(lambda: client.call("session.list", limit=1)["sessions"][0]["tick"] > 0)
    leaver.socket.close_socket()
    assert client.call("session.pause", session=session)["tick"] == 300000


def test_a_temporary_session_lasts_as_long_as_its_connection(start_daemon):
    daemon = start_daemon("--temporary-seconds", 1)
    with daemon.connect() as stayer:
        kept = stayer.create(temporary=True)
        with daemon.connect() as leaver:
            adopted, forsaken = (leaver.create(temporary=True, **ENDLESS) for _ in range(2))
            leaver.call("session.run", session=forsaken, rate=100)
            assert leaver.refusal("session.save", session=forsaken).kind == "conflict"

        def listed():
            stayer.field(adopted, "tick")
            return [row["session"] for row in stayer.call("session.list")["sessions"]]

        eventually(lambda: forsaken not in listed())
        assert listed() == [adopted, kept]

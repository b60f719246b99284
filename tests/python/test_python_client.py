"""Finding a daemon, and sessions, groups and experiments as objects."""

import filecmp
import re
import threading
import time
from dataclasses import replace

import hebbd
import numpy as np
import pandas as pd
import pytest
from daemon import Daemon, RpcError
from daemon import hebbd as command
from hebbd.address import Locator
from hebbd.errors import error_from
from openrpc import document


def find_address(url, token, data):
    return replace(Locator.of(url, token, data), may_start=False)()


def test_it_finds_the_local_daemon_and_its_token(tmp_path):
    daemon = Daemon(tmp_path / "state/hebbd")
    try:
        with hebbd.connect() as client:
            assert client.info()["version"] and client.url == daemon.url
    finally:
        daemon.stop()


def test_it_reads_the_environment_and_urls_as_people_write_them(daemon, monkeypatch):
    monkeypatch.setenv("HEBBD_TOKEN", f"{daemon.token}\n")
    monkeypatch.setenv("http_proxy", f"{daemon.url}no-such-proxy")
    for url in daemon.url, daemon.rpc_url, daemon.address, f" {daemon.url}rpc/ ":
        monkeypatch.setenv("HEBBD_URL", url)
        with hebbd.connect() as client:
            assert client.info()["worlds"]
    monkeypatch.setenv("HEBBD_TOKEN", "wrong")
    with pytest.raises(hebbd.Unauthorized):
        hebbd.connect()
    hebbd.connect(f"{daemon.url}#token={daemon.token}&start=maze").close()
    behind_proxy = find_address("https://lab.example/sim", "t", None)
    assert behind_proxy.socket == "wss://lab.example/sim/rpc"
    assert find_address("https://localhost:8443", "t", None).page == "https://localhost:8443/"


def test_the_local_token_is_for_the_local_daemon_alone(daemon):
    assert find_address(daemon.rpc_url, None, daemon.data).token == daemon.token
    with pytest.raises(hebbd.Unauthorized, match="HEBBD_TOKEN"):
        find_address("http://lab.example/", None, daemon.data)


def test_the_local_token_does_not_go_to_whoever_has_a_crashed_daemons_port(tmp_path):
    crashed = Daemon(tmp_path)
    crashed.kill()
    with pytest.raises(hebbd.Unavailable, match="no daemon is running"):
        find_address(None, None, tmp_path)
    with pytest.raises(hebbd.Unauthorized):
        find_address(crashed.url, None, tmp_path)


def test_it_waits_for_a_local_daemon_that_it_was_given_the_url_of(tmp_path):
    daemons = [Daemon(tmp_path)]
    restart = threading.Timer(
        0.2, lambda: daemons.append(Daemon(tmp_path, listen=daemons[0].address))
    )
    with hebbd.connect(daemons[0].url, data=tmp_path) as client:
        daemons[0].stop()
        restart.start()
        try:
            assert client.info()["version"]
        finally:
            restart.join()
            daemons[1].stop()


def test_errors_are_exceptions_by_kind(client):
    with pytest.raises(hebbd.InvalidParams, match="ray_count") as caught:
        client.create("maze", params={"ray_cont": 3})
    assert caught.value.field == "params.ray_cont"
    with pytest.raises(hebbd.NotFound):
        client.session("0" * 16)
    with client.create(
        "arena", params={"time_limit": 1, "start_row": 6}, temporary=True
    ) as session:
        assert session.finish().fields["outcome"] == "timeout"
        with pytest.raises(hebbd.EpisodeEnded):
            session.step()
    for kind, error in document()["components"]["errors"].items():
        made = error_from(error | {"data": {"kind": kind}})
        assert made.kind == kind
        assert type(made) is not hebbd.HebbdError or (
            error["code"] < 0 and kind != "invalid_params"
        )


def test_a_session_gives_arrays_with_the_daemons_bits(client, daemon):
    session = client.create("maze", "client", seed=np.int64(3), params={"ray_count": np.int32(5)})
    steps = [session.step(action) for action in (0.5, np.float32(-1), np.array([0.25]), [0], 1)]
    assert steps[-1].observation.dtype == np.float32 and steps[-1].fields == {"tick": 5}
    with daemon.connect() as plain:
        expected = plain.field(session.id, "observation")
    assert steps[-1].observation.tobytes() == np.array(expected, np.float32).tobytes()
    trace = session.trace(["observation", "applied_action", "pose", "reward", "phase"])
    assert np.array_equal(trace["observation"][1:], [step.observation for step in steps])
    np.testing.assert_array_equal(trace["applied_action"].ravel(), [0.5, -1, 0.25, 0, 1, np.nan])
    assert trace["reward"][:-1].tolist() == [step.reward for step in steps]
    assert trace["pose"]["x"][2] == session.observe("pose", tick=2)["pose"]["x"]
    assert session["sensors"]["ranges"].shape == (5,)


def test_a_trace_joins_its_pages(client):
    ticks = client.info()["limits"]["trace_page_rows"] + 7
    with client.create("maze", "hebb", params={"train_ticks": ticks}, temporary=True) as session:
        session.step(ticks=ticks)
        assert np.array_equal(session.trace("episode_tick")["episode_tick"], np.arange(ticks + 1))


def test_the_past_as_tables(client):
    with client.create("maze", "hebb", seed=1, temporary=True) as session:
        end = session.finish().fields["tick"]
        events = session.events()
        assert events.iloc[[0, -1]].values.tolist() == [[30_000, "release"], [end, "ended"]]
        assert (events.event == "lap").sum() == session[
            "laps"
        ] and events.tick.is_monotonic_increasing
        assert session.events(0, 29_999).event.tolist().count("release") == 0
        table = session.table(["pose", "observation", "applied_action", "phase"], end - 9)
        assert table.index.tolist() == list(range(end - 9, end + 1))
        assert table.loc[end, "pose.x"] == session["pose"]["x"]
        assert table.loc[end, "observation.5"] == session["observation"][5]
        assert table.applied_action.isna().tolist() == [False] * 9 + [True]


def test_null_and_an_empty_list_mean_nothing_given(client):
    made = client.call("session.create", world="maze", params=[], seed=1, map=None, name=None)
    assert client.session(made["session"])["hash"] == client.create("maze", seed=1)["hash"]
    group = client.create_group("maze", count=1, temporary=True)
    assert client.call("group.step", group=group.id, autoreset=None)["step"] == 1
    with pytest.raises(hebbd.InvalidParams, match="walls"):
        client.call("session.create", world="maze", map=[])


def test_a_subscription_outlasts_other_calls(client):
    session = client.create("maze", temporary=True)
    client.call("session.subscribe", session=session.id)
    connection = client._connection
    first = connection.notification(time.monotonic() + 60)
    session.step()
    client.create("maze", temporary=True)
    second = connection.notification(time.monotonic() + 60)
    assert (first["params"]["tick"], second["params"]["tick"], connection.disconnects) == (0, 1, 0)


def test_a_grid_with_empty_cells_is_an_array_wherever_they_are(client):
    with client.create("arena", seed=1, temporary=True) as session:
        assert np.isnan(session["dominance"]["light"]).all()
        session.finish()
        raw = client.call("session.observe", session=session.id, fields="dominance")
        rows = raw["dominance"]["light"]
        assert rows[0][0] is None and any(map(any, rows))
        expected = [[np.nan if cell is None else cell for cell in row] for row in rows]
        np.testing.assert_array_equal(
            session["dominance"]["light"], np.float32(expected), strict=True
        )


def test_forks_recordings_and_changes(client):
    session = client.create("arena", seed=1, name="first")
    session.step(ticks=50)
    weights = np.asfortranarray(np.random.default_rng(0).random((7, 4), np.float32))
    session.set(network={"weights": weights}, params={"learning": False}, name="second")
    session.step()
    assert np.array_equal(session["network"]["weights"], weights)
    assert session.fork(20)["hash"] == session.observe("hash", tick=20)["hash"]
    assert client.create(recording=session.export(), temporary=True)["hash"] == session.save()
    assert client.session(session.id).describe()["name"] == "second"


def test_only_temporary_sessions_are_deleted_unasked(client):
    with client.create("maze") as stored, client.create("maze", temporary=True) as temporary:
        pass
    with client.create_group("arena", count=120) as group:
        pass
    listed = {row["session"] for row in client.sessions()}
    assert {stored.id, *(member.id for member in group.sessions)} <= listed
    assert temporary.id not in listed
    group.delete()
    assert group.id not in {row["group"] for row in client.groups()}


def test_a_session_that_something_else_has_moved_can_still_be_stepped(client):
    group = client.create_group("maze", "hebb", count=2, temporary=True)
    member = group.sessions[0]
    assert member.step().fields["tick"] == 1
    assert group.step(ticks=3, fields="tick").fields["tick"].tolist() == [4, 3]
    assert member.step().fields["tick"] == 5
    client.group(group.id).step()
    assert group.step(fields="tick").fields["tick"].tolist() == [7, 5]


def test_frames_are_an_iterator_that_loses_no_event(client):
    session = client.create("maze", "hebb", seed=1, temporary=True)
    frames = session.frames("pose", max_hz=200, follow=True)
    assert next(frames)["tick"] == 0
    session.run()
    events = []
    for frame in frames:
        events += [event["event"] for event in frame["events"]]
        if frame["tick"] > 0 and not frame["running"]:
            break
    assert events[0] == "release" and events[-1] == "ended"
    assert events.count("lap") >= 3 and frame["pose"] == session["pose"]
    session.delete()
    assert list(frames) == []


def test_waiting_for_a_run(client):
    with client.create("maze", "hebb", temporary=True) as session:
        session.run(rate=1)
        with pytest.raises(TimeoutError):
            session.wait(timeout=0.05)
        session.run(until=5000)
        session.wait()
        assert session.step().fields["tick"] == 5001


def test_threads_can_share_a_client(client):
    sessions = [client.create("arena", seed=5, temporary=True) for _ in range(4)]
    threads = [
        threading.Thread(target=lambda one=one: [one.step() for _ in range(100)])
        for one in sessions
    ]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert len({(one["tick"], one["hash"]) for one in sessions}) == 1 and sessions[0]["tick"] == 100


def test_a_notebook_shows_a_session_with_a_token_that_can_only_watch_it(client, daemon):
    session, other = client.create("maze"), client.create("maze")
    html = session._repr_html_()
    assert daemon.token not in html
    token = re.search(rf'<iframe src="{daemon.url}#session={session.id}&amp;token=(\w+)&', html)[1]
    with daemon.connect(token) as guest:
        assert guest.call("session.subscribe", session=session.id)["tick"] == 0
        for method, subject in ("session.step", session), ("session.get", other):
            with pytest.raises(RpcError):
                guest.call(method, session=subject.id)


def test_a_notebook_shows_a_session_that_another_has_shared(client):
    session, token = client.create("maze"), client.call("user.add", name="viewer")["token"]
    client.call("share.set", session=session.id, all=True)
    with hebbd.connect(token=token) as viewer:
        assert f'src="{session.url}&amp;embed"' in viewer.session(session.id)._repr_html_()


def test_an_experiment_gives_the_table_of_the_command_line(client, tmp_path, capsys):
    params = {"time_limit": 30, "senses": "sound"}
    experiment = client.start("arena-success", trials=210, seed=4, params=params)
    results = experiment.wait()
    assert "10290/10290" in capsys.readouterr().err
    options = [word for name, value in params.items() for word in ("--set", f"{name}={value}")]
    command("run", "arena-success", "--trials", 210, "--seed", 4, *options, "--out", tmp_path / "a")
    expected = pd.read_csv(tmp_path / "a/trials.csv", dtype={"hash": str})
    pd.testing.assert_frame_equal(results.trials, expected, check_dtype=False)
    assert results.rates["success"].mean() == pytest.approx((expected.outcome == "success").mean())
    results.save(tmp_path / "b")
    for name in "trials.csv", "report.html":
        assert filecmp.cmp(tmp_path / "a" / name, tmp_path / "b" / name, shallow=False)
    assert experiment.open(3, 7, temporary=True)["hash"] == expected.hash[3 * 210 + 7]
    assert experiment.id in {row["experiment"] for row in client.experiments()}


def test_any_row_of_a_sweep_opens_from_the_daemon_or_from_a_folder(client, tmp_path):
    spec = {
        "name": "mixed",
        "world": "maze",
        "variants": [{"name": "=a", "controller": "rndfeat"}, {"controller": "hebb"}],
        "params": {"train_ticks": 200, "eval_ticks": 200},
        "axes": {"features": [3, 4], "hebb_rate": [0.1, 0.3], "episodes": [1, 2]},
        "trials": 1,
    }
    started = client.start(spec)
    assert client.experiment("mixed").id == client.experiment(started.id).id == started.id
    with pytest.raises(hebbd.NotFound):
        client.experiment("other")
    results = started.wait(progress=False)
    results.save(tmp_path)
    loaded = client.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.rates, results.rates)
    assert loaded.trials.variant.tolist() == ["=a"] * 8 + ["hebb"] * 4
    for each in results, loaded:
        for _, row in each.trials.iterrows():
            assert each.open(row, temporary=True)["hash"] == row["hash"]
    assert loaded.open(loaded.trials.index.to_numpy()[3])["hash"] == loaded.trials.hash[3]
    with pytest.raises(TypeError, match="not DataFrame"):
        loaded.open(loaded.trials.head(1))
    with pytest.raises(hebbd.Conflict, match="another hash"):
        loaded.open(dict(row) | {"seed": 1})
    csv = tmp_path / "trials.csv"
    text, seed = csv.read_text(), loaded.trials.seed[0]
    for edited, cause in (
        (text.replace(",", ";"), "no 'variant' between commas"),
        (text + "Total,,28,2.4,6,1923\n", "row 14 has no trial's hash"),
        ("".join(text.splitlines(keepends=True)[:-1]), "11 trials, and the summary 12"),
        (text.replace(str(seed), f"{seed:.5E}"), "seeds are not written as whole numbers"),
        (text.replace(",0.3,", ",#DIV/0!,", 1), "hebb_rate has a cell that is not a number"),
    ):
        csv.write_text(edited)
        with pytest.raises(ValueError, match=f"not as hebbd wrote it: .*{cause}"):
            client.load(tmp_path).trials.head()


def test_schedules_and_maps_go_to_sessions_groups_and_forks(client, tmp_path):
    schedule = [{"tick": np.int64(3), "params": {"action_gain": -1}}]
    plain = client.create("maze", "client", seed=1)
    changed = client.create("maze", "client", seed=1)
    changed.set(schedule=schedule)
    group = client.create_group("maze", "client", count=1, seed=1, schedule=schedule)
    made = client.create("maze", "client", seed=1, schedule=schedule)
    sessions = [changed, made, plain.fork(schedule=schedule), group.sessions[0]]
    for session in *sessions, plain:
        session.step(0.5, 6)
    assert [session["pose"] for session in sessions] == [made["pose"]] * 4 != [plain["pose"]] * 4
    path = tmp_path / "box.txt"
    path.write_text("1\n30 22\n0\n270 100\n5 5 295 5\n")
    assert plain.fork(map=path)["pose"]["x"] == 30


def test_links_lead_where_the_users_browser_can_go(client, daemon, start_daemon, monkeypatch):
    session, port = client.create("maze"), daemon.address.split(":")[1]
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ada/")
    assert f'src="/user/ada/proxy/{port}/#session={session.id}&' in session._repr_html_()
    monkeypatch.setenv("JUPYTERHUB_PUBLIC_URL", "https://hub.example/user/ada/")
    assert session.url == f"https://hub.example/user/ada/proxy/{port}/#session={session.id}"
    monkeypatch.setenv("HEBBD_PROXY_URL", "/proxy/{port}")
    assert session.url.startswith(f"/proxy/{port}/#") and client.url == daemon.url

    public = "https://lab.example/sim"
    with hebbd.connect(data=start_daemon("--public-url", public).data) as behind_proxy:
        assert behind_proxy.url == f"{public}/"
        assert behind_proxy.create("maze").link().startswith(f"{public}/#session=")
        assert behind_proxy.start("arena-success", trials=1).url.startswith(f"{public}/#")

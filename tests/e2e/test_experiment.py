"""The experiment methods of the daemon."""

import json
import random
import resource
import shutil
import time

import pytest
from daemon import ROOT, RpcError, eventually, hebbd
from experiments import LONG, QUICK, SHORT_MAZE, files_of, rows_of, run, summary_of
from lab import ROOM, enrol

ENDLESS = LONG | {"trials": 10**9, "summaries_only": True}


def start(client, spec, **params):
    return client.call("experiment.start", spec=spec, **params)["experiment"]


def status(client, experiment):
    return client.call("experiment.status", experiment=experiment)


def finish(client, experiment):
    eventually(lambda: status(client, experiment)["state"] != "running")
    assert status(client, experiment)["state"] == "finished"
    return experiment


def results(client, experiment, **params):
    return client.call("experiment.results", experiment=experiment, **params)


def all_rows(client, experiment, **params):
    rows, after = [], {}
    while True:
        page = results(client, experiment, summary=False, **params, **after)
        rows += page["rows"]
        if page["next"] is None:
            return rows
        after = {"after": page["next"]}


def folder_of(daemon, experiment):
    return daemon.data / "experiments" / experiment


@pytest.mark.threads
@pytest.mark.parametrize("spec", [QUICK, SHORT_MAZE])
def test_the_daemon_and_the_command_line_agree(daemon, client, tmp_path, spec):
    experiment = start(client, spec)
    rows = all_rows(client, experiment, limit=7)
    finish(client, experiment)
    run(tmp_path / "out", spec)
    assert files_of(folder_of(daemon, experiment)) == files_of(tmp_path / "out")
    summary = results(client, experiment)["summary"]
    assert summary == summary_of(tmp_path / "out")

    # Rows that have been through JSON and back are the same bytes.
    report = client.call("experiment.report", spec=summary["spec"], rows=rows)
    assert report["csv"] == (tmp_path / "out/trials.csv").read_text()
    assert report["summary"]["conditions"] == summary["conditions"]


def test_a_built_in_takes_the_options_of_run(daemon, client, tmp_path):
    params = {"senses": "sound", "start_row": [1, 2], "time_limit": 9}
    started = client.call("experiment.start", name="arena-success", trials=2, seed=4, params=params)
    assert (started["name"], started["seed"], started["total"]) == ("arena-success", 4, 28)
    settings = ["--set=senses=sound", "--set=start_row=1,2", "--set=time_limit=9"]
    hebbd("run", "arena-success", "--trials=2", "--seed=4", *settings, "--out", tmp_path)
    assert files_of(folder_of(daemon, finish(client, started["experiment"]))) == files_of(tmp_path)
    specs = client.call("experiment.specs")["specs"]
    assert json.loads(hebbd("spec", "arena-success").stdout) in specs


@pytest.mark.parametrize("spec", [QUICK | {"axes": {"episodes": [1, 3]}}, SHORT_MAZE])
def test_any_row_opens_as_a_session_that_ends_at_its_hash(client, spec):
    experiment = finish(client, start(client, spec, trials=3))
    for row in all_rows(client, experiment):
        place = {"condition": row["condition"], "trial": row["trial"]}
        trial = client.call("experiment.trial", experiment=experiment, **place)
        session = client.create(**trial["create"], temporary=True)
        for episode in range(trial["episodes"]):
            if episode:
                client.call("session.reset", session=session, keep_weights=True)
            client.call("session.step", session=session, ticks=10**6)
        seen = client.call("session.observe", session=session)
        assert (seen["hash"], seen["outcome"]) == (row["hash"], row["outcome"])


def test_a_page_can_begin_at_a_condition(client):
    spec = QUICK | {"variants": [{"name": '=1,"2"'}, {"name": "007"}]}
    experiment = finish(client, start(client, spec))
    rows = all_rows(client, experiment)
    assert [row["variant"] for row in rows] == ['=1,"2"'] * 120 + ["007"] * 120
    assert results(client, experiment, condition=5, limit=40)["rows"] == rows[150:190]
    for wrong in [{"after": "31-5"}, {"after": "x"}, {"after": "-1-0"}, {"condition": 8}]:
        assert client.refusal("experiment.results", experiment=experiment, **wrong).field in wrong


@pytest.mark.threads
def test_pages_of_several_runs_follow_them_as_they_go(daemon, client):
    started = [start(client, LONG, seed=seed, trials=LONG["trials"] // 8) for seed in (1, 2)]
    dice, places, hashes = random.Random(1), {each: {} for each in started}, {}
    while places:
        experiment = dice.choice(sorted(places))
        asked = {"limit": dice.randint(1, 2000), "summary": False, **places.pop(experiment)}
        twins = [client.send("experiment.results", experiment=experiment, **asked) for _ in "ab"]
        page = dice.choice([client.result(twin) for twin in twins])
        hashes.setdefault(experiment, []).extend(row["hash"] for row in page["rows"])
        time.sleep(0 if page["rows"] else 0.02)
        if page["next"]:
            places[experiment] = {"after": page["next"]}
    for each in started:
        assert hashes[each] == [row["hash"] for row in rows_of(folder_of(daemon, each))]


def test_pages_end_when_a_failed_experiment_is_cancelled(daemon, client):
    experiment = start(client, LONG, trials=100_000)
    obstacle = folder_of(daemon, experiment) / ".checkpoint.bin.new"
    obstacle.mkdir()
    assert "checkpoint.bin" in eventually(lambda: status(client, experiment)["error"])
    client.call("experiment.cancel", experiment=experiment)
    page = results(client, experiment, limit=10_000)
    while page["next"]:
        assert page["rows"]
        page = results(client, experiment, limit=10_000, after=page["next"])


def test_an_experiment_keeps_the_stored_map_that_it_began_on(client):
    track = json.loads((ROOT / "server/maps/two-detours.json").read_text())
    track["crumbs"] = track["crumbs"][::3]
    client.call("map.put", name="sparse", map=track)
    experiment = start(client, SHORT_MAZE, map="sparse", trials=1)
    client.call("map.delete", name="sparse")
    trial = client.call("experiment.trial", experiment=experiment, condition=0, trial=0)
    assert trial["create"]["map"]["crumbs"] == track["crumbs"]


def test_a_client_s_rows_join_the_report(client):
    spec = {"world": "maze", "variants": [{"name": "mine", "controller": "client"}], "trials": 2}
    row = {"condition": 0, "trial": 0, "seed": 5, "outcome": "optimal", "hash": "ab", "laps": 6}
    report = client.call("experiment.report", spec=spec, rows=[row, row | {"trial": 1, "laps": 8}])
    assert report["summary"]["conditions"][0]["measures"]["laps"]["mean"] == 7
    assert report["csv"].splitlines()[1].startswith("mine,client,0,5,optimal,6,")
    wrong = client.refusal("experiment.report", spec=spec, rows=[row, row | {"outcome": "won"}])
    assert wrong.field == "rows[1].outcome"


@pytest.mark.parametrize(
    ("params", "kind", "field"),
    [
        ({}, "invalid_params", "spec"),
        ({"name": "maze-varaints"}, "not_found", "name"),
        ({"spec": QUICK | {"trails": 1}}, "invalid_params", "spec.trails"),
        (
            {"spec": QUICK, "params": {"sound_noise": [0, -1]}},
            "invalid_params",
            "axes.sound_noise[1]",
        ),
        ({"spec": SHORT_MAZE, "map": "track.json"}, "not_found", "map"),
        ({"spec": QUICK | {"controllers": ["client"]}}, "invalid_params", "controller"),
        ({"spec": QUICK, "trials": 10**8}, "limit", "trials"),
    ],
)
def test_a_refused_experiment_leaves_nothing(daemon, client, params, kind, field):
    before = set(daemon.data.glob("experiments/*"))
    error = client.refusal("experiment.start", **params)
    assert (error.kind, error.field) == (kind, field)
    assert set(daemon.data.glob("experiments/*")) == before


@pytest.mark.threads
def test_cancel_keeps_the_results_so_far_and_delete_removes_them(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        experiment = start(client, ENDLESS)
        eventually(lambda: results(client, experiment)["summary"]["done"])
        session = client.create("arena")
        assert client.call("session.step", session=session, ticks=5)["tick"] > 0
        cancelled = client.call("experiment.cancel", experiment=experiment)
        assert cancelled["state"] == "cancelled"
        page = results(client, experiment)
        assert page["summary"]["conditions"][0]["trials"] == cancelled["done"] > 0
        assert (page["rows"], page["next"]) == ([], None)
        running = start(client, ENDLESS)
    daemon.kill()
    daemon = start_daemon()
    with daemon.connect() as client:
        assert status(client, experiment) == cancelled
        for doomed in [experiment, running]:
            client.call("experiment.delete", experiment=doomed)
            assert client.refusal("experiment.status", experiment=doomed).kind == "not_found"
    assert not list(daemon.data.glob("experiments/*"))


@pytest.mark.threads
def test_an_experiment_outlives_restarts_and_a_backup(start_daemon, tmp_path):
    spec = LONG
    daemon = start_daemon("--threads", 1)
    with daemon.connect() as client:
        experiment = start(client, spec)
        eventually(lambda: status(client, experiment)["done"])
    daemon.stop()
    assert not (folder_of(daemon, experiment) / "summary.json").exists()
    daemon = start_daemon("--threads", 1)
    hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy")
    daemon.kill()
    run(tmp_path / "whole", spec)
    for daemon in [start_daemon(), start_daemon(data=tmp_path / "copy")]:
        with daemon.connect() as client:
            finish(client, experiment)
        assert files_of(folder_of(daemon, experiment)) == files_of(tmp_path / "whole")


@pytest.mark.threads
def test_an_experiment_resumes_after_each_kind_of_stop_with_the_same_bytes(start_daemon, tmp_path):
    daemon = start_daemon("--threads", 1)
    token = enrol(daemon, "ann")
    with daemon.connect(token) as ann:
        experiment = start(ann, LONG)
        place = {"experiment": experiment}
        for call in [ann.send(f"experiment.{verb}", **place) for verb in ["cancel", "resume"] * 3]:
            ann.result(call)
        done = ann.call("experiment.cancel", **place)["done"]
    daemon.kill()

    daemon = start_daemon("--threads", 1)
    with daemon.connect() as owner, daemon.connect(token) as ann:
        for quotas in [{"disk_bytes": 1}, {"disk_bytes": 1 << 30, "memory_bytes": 1}]:
            owner.call("user.set", name="ann", quotas=quotas)
            assert ann.refusal("experiment.resume", **place).kind == "limit"
            assert status(ann, experiment)["state"] == "cancelled"
        little = ann.call("user.get")["usage"]["disk_bytes"] + 20_000
        owner.call("user.set", name="ann", quotas={"disk_bytes": little, "memory_bytes": 1 << 30})
        assert ann.call("experiment.resume", **place)["done"] >= done
        assert "disk" in eventually(lambda: status(ann, experiment)["error"])
        owner.call("user.set", name="ann", quotas={"disk_bytes": 1 << 30})
        assert ann.call("experiment.resume", **place)["error"] is None
        finish(ann, experiment)
        assert ann.call("experiment.resume", **place)["state"] == "finished"
    run(tmp_path / "whole", LONG)
    assert files_of(folder_of(daemon, experiment)) == files_of(tmp_path / "whole")


def limit_file_size(daemon, size):
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_cancel_on_a_full_disk_outlives_a_restart(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        experiment = start(client, ENDLESS)
        place = {"experiment": experiment}
        eventually(lambda: status(client, experiment)["done"])
        limit_file_size(daemon, 0)
        cancelled = client.call("experiment.cancel", **place)
        assert cancelled["done"] == results(client, experiment)["summary"]["done"]
        assert client.refusal("experiment.resume", **place).kind == "storage"
        assert status(client, experiment)["state"] == cancelled["state"] == "cancelled"
    daemon.kill()
    daemon = start_daemon()
    with daemon.connect() as client:
        assert status(client, experiment)["state"] == "cancelled"
        client.call("experiment.resume", **place)
    daemon.kill()
    with start_daemon().connect() as client:
        assert status(client, experiment)["state"] == "running"


def test_a_cancel_that_cannot_be_stored_does_not_show_as_done(daemon, client):
    experiment = start(client, ENDLESS)
    for name in [".entry.json.new", "cancelled"]:
        (folder_of(daemon, experiment) / name).mkdir()
    assert client.refusal("experiment.cancel", experiment=experiment).kind == "storage"
    assert status(client, experiment)["state"] == "failed"


def test_a_damaged_file_gives_what_was_written_or_a_storage_error(start_daemon):
    def answers(client, experiment):
        yield status(client, experiment) | {"experiment": None}
        yield client.call("experiment.trial", experiment=experiment, condition=1, trial=2)
        yield results(client, experiment, limit=0)["summary"]
        yield all_rows(client, experiment, limit=700)

    daemon = start_daemon()
    with daemon.connect() as client:
        first = finish(client, start(client, QUICK, trials=300))
        written = list(answers(client, first))
    daemon.stop()
    dice, copies = random.Random(1), {}
    names = ["entry.json", "resolved-spec.json", "checkpoint.bin", "trials.csv", "summary.json"]
    for name in names:
        for attempt in range(10):
            copy = f"{int(first, 16) + len(copies) + 1:016x}"
            copies[copy] = name
            path = shutil.copytree(folder_of(daemon, first), folder_of(daemon, copy)) / name
            data = bytearray(path.read_bytes())
            data[dice.randrange(len(data))] ^= 1 << dice.randrange(4)
            path.write_bytes(data if attempt else data[: len(data) // 2])
    noticed = set()
    with start_daemon().connect() as client:
        for copy, name in copies.items():
            try:
                assert all(map(lambda a, b: a == b, answers(client, copy), written))
                assert name == "entry.json"  # where a blank may become another blank
            except RpcError as error:
                assert error.kind == "storage" and name in error.message
                noticed.add(name)
            client.call("experiment.delete", experiment=copy)
    assert noticed == set(names)


def test_a_damaged_experiment_fails_alone(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        damaged, sound = start(client, ENDLESS), finish(client, start(client, QUICK))
    daemon.stop()
    (folder_of(daemon, damaged) / "checkpoint.bin").write_text("junk")
    with start_daemon().connect() as client:
        assert "damaged" in eventually(lambda: status(client, damaged)["error"])
        assert status(client, sound)["state"] == "finished"
        client.call("experiment.delete", experiment=damaged)


def test_the_list_comes_in_pages_and_running_has_a_limit(start_daemon):
    with start_daemon().connect() as client:
        limit = client.call("server.info")["limits"]["running_experiments_each"]
        spec = SHORT_MAZE | {"trials": 10**6}
        started = [start(client, spec) for _ in range(limit)]
        assert client.refusal("experiment.start", spec=spec).kind == "limit"
        first = client.call("experiment.list", limit=limit - 1)
        second = client.call("experiment.list", after=first["next"])
        listed = [row["experiment"] for row in first["experiments"] + second["experiments"]]
        assert (listed, second["next"]) == (started[::-1], None)


def test_a_running_experiment_s_memory_counts_against_the_quota(daemon, client):
    token = client.call("user.add", name="ann")["token"]
    client.call("user.set", name="ann", quotas={"memory_bytes": 8 << 20})
    wide = {"world": "arena", "axes": {"light_noise": {"from": 0, "to": 2, "step": 1e-4}}}
    with daemon.connect(token) as ann:
        assert "MiB of memory" in ann.refusal("experiment.start", spec=wide).message
        started = ann.call("experiment.start", spec=LONG, trials=100_000)
        assert 0 < ann.call("user.get")["usage"]["memory_bytes"] <= 8 << 20
        ann.call("experiment.cancel", experiment=started["experiment"])
        usage = ann.call("user.get")["usage"]
        assert (usage["memory_bytes"], usage["experiments"]) == (0, 1)


def memory_of(client):
    return client.call("user.get")["usage"]["memory_bytes"]


@pytest.mark.parametrize("large", ["spec", "map"])
def test_an_experiment_s_spec_and_map_count_too(start_daemon, large):
    daemon = start_daemon("--threads", 1)
    plain = {"world": "maze", "controllers": ["raahn_autonomous"], "map": ROOM, "trials": 1}
    more = {
        "spec": {"figures": [{"kind": "paths", "where": {"hebb_rate": list(range(20_000))}}]},
        "map": {
            "map": ROOM | {"crumbs": [[1 + i / 70, 1 + i / 90] for i in range(50_000)]},
            "params": {"crumb_seed": 1, "crumb_count": 9},
        },
    }
    with daemon.connect(enrol(daemon, "ann", memory_bytes=2 << 20)) as ann:
        refusal = ann.refusal("experiment.start", spec=plain | more[large])
        assert "2 MiB of memory" in refusal.message and memory_of(ann) == 0
        start(ann, plain)


def test_experiments_on_many_threads_leave_the_daemon_s_memory_to_others(start_daemon):
    with start_daemon("--threads", 16, "--session-memory", 64).connect() as client:
        for _ in range(4):
            start(client, ENDLESS)
        assert memory_of(client) <= 8 << 20


@pytest.mark.threads
def test_a_running_experiment_passes_to_an_heir_with_its_memory(start_daemon):
    daemon = start_daemon()
    with daemon.connect(enrol(daemon, "ann")) as ann:
        experiment, held = start(ann, ENDLESS), memory_of(ann)
    obstacle = folder_of(daemon, experiment) / ".entry.json.new"
    obstacle.mkdir()
    with daemon.connect() as owner:
        removal = {"name": "ann", "work": "transfer"}
        assert "entry.json" in owner.refusal("user.remove", **removal).message
        assert (status(owner, experiment)["owner"], memory_of(owner)) == ("ann", 0)
        obstacle.rmdir()
        owner.call("user.remove", **removal)
        assert memory_of(owner) == held > 0
    daemon.kill()
    with start_daemon().connect() as owner:
        assert status(owner, experiment)["owner"] == owner.call("user.get")["name"]
        owner.call("experiment.cancel", experiment=experiment)
        assert memory_of(owner) == 0

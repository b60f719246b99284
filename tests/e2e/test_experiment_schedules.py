"""Schedules and robots in experiments."""

import pytest
from daemon import hebbd
from experiments import files_of, rows_of, run, summary_of
from test_experiment import all_rows, finish, start

DAMAGED = {
    "world": "maze",
    "variants": [
        {"controller": "raahn_autonomous"},
        {"name": "unharmed", "controller": "raahn_autonomous", "schedule": []},
        {"controller": "hebb", "params": {"train_ticks": 0}},
    ],
    "params": {"eval_ticks": 300, "on_contact": "stop"},
    "schedule": [{"tick": 100, "params": {"action_gain": -1}}],
    "axes": {"schedule.0.action_gain": [-1, 1], "schedule.0.tick": [100, 150]},
    "curves": {"fields": ["reward"], "every": 50},
    "paired": True,
    "trials": 3,
    "seed": 1,
}


def test_a_scheduled_trial_is_a_session_that_is_changed_by_hand(client):
    experiment = finish(client, start(client, DAMAGED))
    for row in all_rows(client, experiment):
        place = {"condition": row["condition"], "trial": row["trial"]}
        create = client.call("experiment.trial", experiment=experiment, **place)["create"]
        session = client.create(**create, temporary=True)
        client.call("session.step", session=session, ticks=10**6)
        assert client.field(session, "hash") == row["hash"]

        by_hand = client.create(**create | {"schedule": []}, temporary=True)
        if row["variant"] != "unharmed":
            client.call("session.step", session=by_hand, ticks=row["schedule.0.tick"])
            change = {"action_gain": row["schedule.0.action_gain"]}
            client.call("session.set", session=by_hand, params=change)
        client.call("session.step", session=by_hand, ticks=10**6)
        assert client.field(by_hand, "pose") == client.field(session, "pose")
        for each in session, by_hand:
            client.call("session.delete", session=each)


def test_a_curve_lasts_as_long_as_a_schedule_in_any_order_makes_the_trial(tmp_path):
    schedule = [
        {"tick": 200, "params": {"eval_ticks": 600}},
        {"tick": 50, "params": {"eval_ticks": 300}},
        {"tick": 100, "params": {"train_ticks": 300}},
    ]
    params = {"train_ticks": 0, "eval_ticks": 300, "on_contact": "stop"}
    spec = {"world": "maze", "params": params, "schedule": schedule, "trials": 2}
    run(tmp_path / "out", spec | {"curves": {"fields": ["reward"], "every": 300}})
    curves = summary_of(tmp_path / "out")["conditions"][0]["curves"]
    assert (curves["ticks"], curves["running"]) == ([300, 600, 900], [2, 2, 2])


def test_curves_part_at_the_change_and_shards_agree(tmp_path):
    run(tmp_path / "out", DAMAGED)
    curves = [condition["curves"] for condition in summary_of(tmp_path / "out")["conditions"]]
    assert [each.get("changes") for each in curves[:5]] == [[100], [150], [100], [150], None]
    early, late, harmless, _, unharmed = (each["fields"]["reward"]["mean"] for each in curves[:5])
    assert harmless == unharmed
    assert early[:2] == unharmed[:2] and early[2] != unharmed[2]
    assert late[:3] == unharmed[:3] and late[3] != unharmed[3]
    for index in range(2):
        options = ["--shard", f"{index}/2", "--out", f"s{index}"]
        hebbd("run", "out/summary.json", *options, cwd=tmp_path)
    hebbd("merge", "s0", "s1", "--out", "merged", cwd=tmp_path)
    assert files_of(tmp_path / "merged") == files_of(tmp_path / "out")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"axes": {"schedule.1.action_gain": [1]}}, "no schedule has that value"),
        ({"axes": {"schedule.0.action_bias": [1]}}, "no schedule has that value"),
        ({"axes": {"schedule.0.tick": [1.5]}}, "axes.schedule.0.tick[0]"),
        ({"axes": {}, "schedule": [{"tick": 1, "params": {"action_gian": 1}}]}, "did you mean"),
        ({"axes": {}, "variants": [{"schedule": []}]}, "would change nothing"),
        (
            {"schedule": [{"tick": 9, "pose": {"x": 1}}, {"tick": 9, "params": {"ray_count": 3}}]},
            "schedule[1]",
        ),
    ],
)
def test_a_faulty_schedule_is_refused_before_any_trial(tmp_path, more, cause):
    assert cause in run(tmp_path / "out", DAMAGED | more, check=False).stderr
    assert not (tmp_path / "out").exists()


def test_a_swept_pose_inside_a_wall_is_named(tmp_path):
    room = {
        "walls": [[0, 0, 900, 0], [0, 400, 900, 400]],
        "start": {"x": 9, "y": 200, "heading": 0},
    }
    spec = {"world": "maze", "map": room, "controllers": "raahn_autonomous"}
    spec["schedule"] = [{"tick": 5, "pose": {"x": 400, "y": 200, "heading": 0}}]
    said = run(tmp_path / "out", spec, "--set", "schedule.0.pose.y=100,400", check=False).stderr
    assert "schedule[0]" in said and '"schedule.0.pose.y":400' in said
    assert not (tmp_path / "out").exists()


def test_a_robot_brings_its_parameters_however_it_is_chosen(client, tmp_path):
    def check(experiment):
        for row in all_rows(client, experiment):
            params = base["params"] | {"robot": row.get("robot", "khepera")}
            session = client.create(
                controller="library.three_factor", seed=row["seed"], params=params
            )
            client.call("session.step", session=session, ticks=10**6)
            assert client.field(session, "hash") == row["hash"]
            trial = client.call(
                "experiment.trial", experiment=experiment, condition=row["condition"], trial=0
            )
            again = client.create(**trial["create"])
            client.call("session.step", session=again, ticks=10**6)
            assert client.field(again, "hash") == row["hash"]

    base = {"world": "maze", "controllers": "library.three_factor", "trials": 1, "seed": 1}
    base["params"] = {"eval_ticks": 40, "robot_radius": 2}
    swept = base | {"axes": {"robot": ["lehman", "khepera"]}}
    check(finish(client, start(client, swept)))
    check(finish(client, start(client, base, params={"robot": "khepera"})))
    run(tmp_path / "out", swept)
    hebbd("run", tmp_path / "out/summary.json", "--out", tmp_path / "again")
    assert rows_of(tmp_path / "again") == rows_of(tmp_path / "out")

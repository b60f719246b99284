"""Paired experiments and curves, against answers worked out from rows and from sessions."""

import math
import statistics
import time

import pytest
from daemon import hebbd
from experiments import LONG, QUICK, SHORT_MAZE, files_of, rows_of, run, summary_of
from test_experiment import all_rows, finish, folder_of, start, status

PAIRED = QUICK | {
    "paired": True,
    "variants": [{"name": "first"}, {"name": "twin"}, {"controller": "random"}],
    "curves": {"fields": ["reward", "distance"], "every": 70},
}
T_29 = 2.045230  # Student's quantile for 30 trials


def trials_of(out):
    rows, count = rows_of(out), summary_of(out)["spec"]["trials"]
    return [rows[first : first + count] for first in range(0, len(rows), count)]


def test_differences_are_those_of_the_rows(tmp_path):
    printed = run(tmp_path / "out", PAIRED).stdout
    trials, conditions = trials_of(tmp_path / "out"), summary_of(tmp_path / "out")["conditions"]
    assert not any("difference" in condition for condition in conditions[:4])
    assert len({row["seed"] for rows in trials for row in rows}) == 4 * 30
    for index, condition in enumerate(conditions[4:], 4):
        difference = condition["difference"]
        assert difference["from"] == index % 4
        pairs = list(zip(trials[index], trials[index % 4], strict=True))
        assert all(a["seed"] == b["seed"] for a, b in pairs)
        if index < 8:
            assert all(a["hash"] == b["hash"] for a, b in pairs)

        wins = [(a["outcome"] == "success") - (b["outcome"] == "success") for a, b in pairs]
        success = difference["outcomes"]["success"]
        assert success["mean"] == pytest.approx(statistics.mean(wins))
        assert success["low"] < success["high"]
        shown = [100 * success[key] for key in ["mean", "low", "high"]]
        assert "{:+.1f} [{:+.1f}, {:+.1f}]".format(*shown) in printed

        columns = [int(a["start_column"]) - int(b["start_column"]) for a, b in pairs]
        assert set(columns) == {0} and difference["measures"]["start_column"]["count"] == 30
        times = [(a["time_to_goal"], b["time_to_goal"]) for a, b in pairs]
        counted = difference["measures"].get("time_to_goal", {"count": 0})["count"]
        assert counted == sum(all(both) for both in times)


def test_a_measure_s_difference_has_student_s_interval(tmp_path):
    printed = run(tmp_path / "out", PAIRED | {"axes": {}, "measures": ["distance"]}).stdout
    first, _, last = trials_of(tmp_path / "out")
    gaps = [float(a["distance"]) - float(b["distance"]) for a, b in zip(last, first, strict=True)]
    found = summary_of(tmp_path / "out")["conditions"][2]["difference"]["measures"]["distance"]
    half = T_29 * statistics.stdev(gaps) / math.sqrt(30)
    assert found["low"] == pytest.approx(statistics.mean(gaps) - half, rel=1e-4)
    assert "distance {mean:+.3g} [{low:+.3g}, {high:+.3g}]".format(**found) in printed


def test_a_variant_that_is_not_swept_is_paired_all_the_same(tmp_path):
    variants = [{"controller": "rndfeat"}, *SHORT_MAZE["variants"]]
    axes = {"features": [7, 30], "eval_ticks": [50, 60]}
    spec = SHORT_MAZE | {"variants": variants, "axes": axes, "params": {"train_ticks": 0}}
    run(tmp_path / "out", spec, "--paired")
    trials, conditions = trials_of(tmp_path / "out"), summary_of(tmp_path / "out")["conditions"]
    baselines = [condition["difference"]["from"] for condition in conditions[4:]]
    assert baselines == [0, 1, 2, 3, 2, 3, 0, 1]
    for rows, baseline in zip(trials[4:], baselines, strict=True):
        assert [row["seed"] for row in rows] == [row["seed"] for row in trials[baseline]]


@pytest.mark.parametrize("summaries_only", [False, True])
def test_shards_give_the_same_differences_and_curves(tmp_path, summaries_only):
    spec = PAIRED | {"trials": 11, "summaries_only": summaries_only}
    run(tmp_path / "whole", spec)
    for index in range(3):
        run(tmp_path / f"s{index}", spec, "--shard", f"{index}/3", "--threads", index + 1)
    hebbd("merge", "s2", "s0", "s1", "--out", "merged", cwd=tmp_path)
    assert files_of(tmp_path / "merged") == files_of(tmp_path / "whole")
    assert "difference" in summary_of(tmp_path / "merged")["conditions"][-1]
    assert len(list((tmp_path / "merged").glob("*.csv"))) == (not summaries_only)


@pytest.mark.threads
def test_a_resume_gives_the_same_differences_and_curves(daemon, client, tmp_path):
    variants = [{"name": name, "controller": "random"} for name in "abcdef"]
    spec = {key: LONG[key] for key in ["world", "params", "seed"]} | {"variants": variants}
    spec |= {"trials": LONG["trials"] // 2, "paired": True, "curves": PAIRED["curves"]}
    experiment = start(client, spec)
    for share in [0.2, 0.4, 0.6]:
        while status(client, experiment)["progress"] < share:
            time.sleep(0.002)
        client.call("experiment.cancel", experiment=experiment)
        client.call("experiment.resume", experiment=experiment)
    finish(client, experiment)
    run(tmp_path / "whole", spec)
    assert files_of(folder_of(daemon, experiment)) == files_of(tmp_path / "whole")


def test_a_client_s_rows_are_paired_by_their_trials(client):
    variants = [{"name": name, "controller": "client"} for name in "ab"]
    spec = {"world": "maze", "variants": variants, "trials": 4, "paired": True}

    def row(condition, trial, laps, outcome="optimal"):
        place = {"condition": condition, "trial": trial, "seed": trial}
        return place | {"outcome": outcome, "hash": "", "laps": laps}

    rows = [row(0, 0, 1), row(0, 2, 5), row(0, 3, 2), row(1, 1, 9), row(1, 2, 6)]
    rows.append(row(1, 3, 5, "diverged"))
    summary = client.call("experiment.report", spec=spec, rows=rows)["summary"]
    difference = summary["conditions"][1]["difference"]
    assert [difference["measures"]["laps"][key] for key in ["count", "mean"]] == [2, 2]
    assert difference["outcomes"]["diverged"]["mean"] == 0.5
    for last, cause in [(row(1, 3, 5) | {"seed": 9}, "another seed"), (row(1, 0, 5), "order")]:
        refusal = client.refusal("experiment.report", spec=spec, rows=[*rows[:-1], last])
        assert cause in refusal.message


@pytest.mark.parametrize(
    ("spec", "field", "ticks_a_move"),
    [
        (QUICK | {"axes": {"episodes": [1, 2]}, "trials": 20}, "distance", 1),
        (QUICK | {"axes": {}, "controllers": ["snn"], "trials": 2}, "time", 50),
        (SHORT_MAZE, "survived_ticks", 1),
    ],
)
def test_curves_are_the_means_of_what_sessions_show(client, spec, field, ticks_a_move):
    every = 130
    experiment = start(client, spec | {"curves": {"fields": ["reward", field], "every": every}})
    conditions = client.call("experiment.results", experiment=finish(client, experiment))
    seen = {}
    for row in all_rows(client, experiment):
        place = {"condition": row["condition"], "trial": row["trial"]}
        trial = client.call("experiment.trial", experiment=experiment, **place)
        session = client.create(**trial["create"], temporary=True)
        for _ in range(trial["episodes"] - 1):
            client.call("session.step", session=session, ticks=10**6)
            client.call("session.reset", session=session, keep_weights=True)
        curves = conditions["summary"]["conditions"][row["condition"]]["curves"]
        ended, before = False, 0
        for point, move in enumerate(curves["ticks"]):
            reward, ticks = 0, (move - before) * ticks_a_move
            if not ended:
                step = client.call("session.step", session=session, ticks=ticks)
                reward, ended = step["reward"], step["terminated"] or step["truncated"]
            values = reward / (move - before), client.field(session, field)
            seen.setdefault((row["condition"], point), []).append(values)
            before = move
        assert ended and client.field(session, "hash") == row["hash"]
        client.call("session.delete", session=session)
    for (condition, point), values in seen.items():
        fields = conditions["summary"]["conditions"][condition]["curves"]["fields"]
        for name, column in zip(["reward", field], zip(*values, strict=True), strict=True):
            known = [value for value in column if value is not None]
            assert fields[name]["count"][point] == len(known)
            mean = pytest.approx(statistics.mean(known), rel=1e-5, abs=1e-8) if known else None
            assert fields[name]["mean"][point] == mean


@pytest.mark.parametrize("curves", [{}, {"curves": {"fields": ["reward"], "every": 70}}])
@pytest.mark.parametrize(
    "spec",
    [
        QUICK | {"axes": {"episodes": [1, 2]}, "trials": 20},
        SHORT_MAZE,
        {
            "world": "maze",
            "controllers": ["library.three_factor"],
            "params": {"eval_ticks": 300},
            "trials": 20,
        },
    ],
)
def test_the_measure_reward_is_the_sum_that_a_session_earns(client, spec, curves):
    experiment = finish(client, start(client, spec | curves | {"measures": ["reward"]}))
    rows = all_rows(client, experiment)
    assert any(row["reward"] for row in rows)
    for row in rows:
        place = {"condition": row["condition"], "trial": row["trial"]}
        trial = client.call("experiment.trial", experiment=experiment, **place)
        session = client.create(**trial["create"], temporary=True)
        for _ in range(trial["episodes"]):
            earned = client.call("session.step", session=session, ticks=10**6)["reward"]
            client.call("session.reset", session=session, keep_weights=True)
        assert row["reward"] == pytest.approx(earned, rel=1e-6, abs=1e-9)
        client.call("session.delete", session=session)


MAZE = {"world": "maze", "params": {}, "axes": {}}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"curves": {"fields": "distanse", "every": 5}}, 'did you mean "distance"'),
        ({"curves": {"fields": "inputs", "every": 5}}, "not a single number"),
        ({"curves": {"fields": "outcome", "every": 5}}, "not a single number"),
        ({"curves": {"fields": "behaviour", "every": 5}}, "not a single number"),
        (MAZE | {"curves": {"fields": "outcome_reason", "every": 5}}, "not a single number"),
        (MAZE | {"averages": ["outcome_reason"]}, "holds words and not numbers"),
        ({"curves": {"fields": "time", "every": 1}, "params": {"time_limit": 9000}}, "raise"),
        ({"measures": ["inputs"]}, "list it under averages"),
        ({"figures": [{"kind": "curve"}]}, 'needs "curves"'),
        ({"figures": [{"kind": "differences"}]}, 'needs "paired"'),
    ],
)
def test_a_mistake_is_named(tmp_path, more, cause):
    assert cause in run(tmp_path / "out", QUICK | more, check=False).stderr
    assert not (tmp_path / "out").exists()

"""hebbd run, spec and merge."""

import json
import math
import random
import resource
import shutil
import signal
import statistics
import subprocess
from collections import Counter

import pytest
from daemon import HEBBD, ROOT, environment, eventually, hebbd
from experiments import (
    FILES,
    LONG,
    QUICK,
    SHORT_MAZE,
    files_of,
    rows_of,
    run,
    save,
    summary_of,
)


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    out = tmp_path_factory.mktemp("quick") / "out"
    run(out, QUICK, "--threads", 1)
    return out


def test_rows_come_in_the_order_of_their_coordinates(quick):
    rows = rows_of(quick)
    assert list(rows[0])[:6] == ["controller", "senses", "sound_noise", "trial", "seed", "outcome"]
    assert [(row["senses"], row["sound_noise"], row["trial"]) for row in rows] == [
        (senses, noise, str(trial))
        for senses in ["light", "sound"]
        for noise in ["0", "0.5"]
        for trial in range(30)
    ]
    assert len({row["seed"] for row in rows}) == len({row["hash"] for row in rows}) == 120
    assert {row["outcome"] for row in rows} == {"success", "timeout"}


def test_the_summary_agrees_with_the_rows(quick):
    rows = rows_of(quick)
    for index, condition in enumerate(summary_of(quick)["conditions"]):
        own = rows[30 * index : 30 * index + 30]
        success = condition["outcomes"]["success"]
        assert success["count"] == Counter(row["outcome"] for row in own)["success"]
        # Wilson's bounds are where the score test is just significant.
        for bound in {success["low"], success["high"]} - {0, 1}:
            score = (success["count"] - 30 * bound) / math.sqrt(30 * bound * (1 - bound))
            assert abs(score) == pytest.approx(1.96, abs=1e-3)
        times = [float(row["time_to_goal"]) for row in own if row["time_to_goal"]]
        measure = condition["measures"]["time_to_goal"]
        assert [measure[key] for key in ["count", "mean", "sd", "min", "max"]] == pytest.approx(
            [len(times), statistics.mean(times), statistics.stdev(times), min(times), max(times)]
        )


@pytest.mark.threads
@pytest.mark.parametrize("spec", [QUICK | {"episodes": 3, "averages": ["dominance"]}, SHORT_MAZE])
def test_threads_and_instruction_sets_change_no_byte(tmp_path, spec):
    run(tmp_path / "one", spec, "--threads", 1)
    run(tmp_path / "many", spec, "--threads", 5, env={"HEBBD_SIMD": "baseline"})
    assert files_of(tmp_path / "one") == files_of(tmp_path / "many")


def test_a_trial_depends_on_its_own_coordinates_alone(quick, tmp_path):
    axes = {"sound_noise": [0.9, 0.5], "senses": ["both", "sound"]}
    run(tmp_path / "other", QUICK | {"axes": axes, "trials": 9, "controllers": ["random", "fnn"]})
    shared = [
        [row for row in rows_of(out) if row["controller"] == "fnn" and row["senses"] == "sound"]
        for out in [quick, tmp_path / "other"]
    ]
    ours, theirs = ([row for row in rows if row["sound_noise"] == "0.5"][:9] for rows in shared)
    assert ours == theirs != []
    run(tmp_path / "reseeded", QUICK, "--seed", 8)
    seeds = [{row["seed"] for row in rows_of(out)} for out in [quick, tmp_path / "reseeded"]]
    assert not seeds[0] & seeds[1]


def test_a_summary_runs_again_as_it_is(tmp_path):
    unseeded = {key: value for key, value in SHORT_MAZE.items() if key != "seed"}
    track = json.loads((ROOT / "server/maps/two-detours.json").read_text())
    track["crumbs"] = track["crumbs"][::2]
    (tmp_path / "specs").mkdir()
    save(tmp_path / "specs/track.json", track)
    spec = save(tmp_path / "specs/spec.json", unseeded | {"map": "track.json"})
    hebbd("run", spec, "--set", "hebb_rate=.1,0.3", "--trials", 2, "--out", tmp_path / "first")
    (tmp_path / "specs/track.json").unlink()
    hebbd("run", tmp_path / "first/summary.json", "--out", tmp_path / "again")
    assert files_of(tmp_path / "again") == files_of(tmp_path / "first")
    resolved = summary_of(tmp_path / "again")["spec"]
    assert resolved["axes"] == {"hebb_rate": [0.1, 0.3]}
    assert resolved["map"]["crumbs"] == track["crumbs"]
    assert resolved["params"]["ray_count"] == 11


def test_variants_have_the_columns_that_tell_them_apart(tmp_path):
    printed = run(tmp_path / "out", SHORT_MAZE, "--trials", 1).stdout
    assert [list(row.values())[:3] for row in rows_of(tmp_path / "out")] == [
        ["RAAHN", "raahn", "7"],
        ["RNDFEAT 30", "rndfeat", "30"],
        ["hebb", "hebb", ""],
    ]
    assert "0.0 [0.0, 79.3] (28)" in printed


def test_set_replaces_an_axis_and_a_range_keeps_its_end(tmp_path):
    axes = {"senses": ["light", "sound"], "sound_noise": {"from": 0, "to": 0.3, "step": 0.1}}
    run(tmp_path / "out", QUICK | {"axes": axes}, "--set", "senses=both", "--trials", 1)
    assert [row["sound_noise"] for row in rows_of(tmp_path / "out")] == ["0", "0.1", "0.2", "0.3"]
    assert summary_of(tmp_path / "out")["spec"]["params"]["senses"] == "both"


def test_summaries_alone_are_the_same_summaries(quick, tmp_path):
    run(tmp_path / "out", QUICK, "--summaries-only")
    assert not (tmp_path / "out/trials.csv").exists()
    assert summary_of(tmp_path / "out")["conditions"] == summary_of(quick)["conditions"]


@pytest.mark.parametrize(
    "sample", sorted(ROOT.glob("tests/formats/*/data/experiments/*")), ids=lambda path: path.name
)
def test_a_folder_of_an_earlier_release_merges_and_resumes(tmp_path, sample):
    hebbd("merge", sample, "--out", tmp_path / "merged")
    unfinished = shutil.copytree(sample, tmp_path / "unfinished")
    (unfinished / "summary.json").unlink()
    hebbd("run", sample / "summary.json", "--out", unfinished)
    hebbd("run", sample / "summary.json", "--out", tmp_path / "again")
    for name in ["merged", "unfinished", "again"]:
        assert rows_of(tmp_path / name) == rows_of(sample)
        assert summary_of(tmp_path / name)["conditions"] == summary_of(sample)["conditions"]


def test_names_stay_text(tmp_path):
    names = ["=1+1", ' @SUM("a",b)', "</script><img src=x onerror=alert(1)>", "ロボット 🤖"]
    run(tmp_path / "out", {"world": "arena", "variants": [{"name": n} for n in names], "trials": 1})
    cells = [row["variant"] for row in rows_of(tmp_path / "out")]
    assert cells == ["'" + names[0], "'" + names[1], *names[2:]]
    assert "<img src=x" not in (tmp_path / "out/report.html").read_text()


def test_a_printed_spec_is_the_built_in_one(tmp_path):
    names = [line.split()[0] for line in hebbd("spec").stdout.splitlines()]
    assert {"maze-variants", "arena-success"} <= set(names)
    # As Windows PowerShell saves what a command prints.
    printed = hebbd("spec", "arena-success").stdout.replace("\n", "\r\n")
    (tmp_path / "copy.json").write_text(printed, encoding="utf-16")
    for source, out in [("arena-success", "named"), ("copy.json", "copied")]:
        hebbd("run", source, "--trials", 1, "--set", "time_limit=5", "--out", out, cwd=tmp_path)
    assert files_of(tmp_path / "named") == files_of(tmp_path / "copied")


MISTAKES = [
    (QUICK | {"trails": 3}, 'did you mean "trials"'),
    (QUICK | {"world": "arean"}, 'did you mean "arena"'),
    (QUICK | {"controllers": ["fnn", "snm"]}, "controllers[1]"),
    (QUICK | {"controllers": ["client"]}, "cannot run in an experiment"),
    (QUICK | {"controllers": ["fnn", "fnn"]}, "two variants"),
    (QUICK | {"params": {"time_limt": 3}}, 'did you mean "time_limit"'),
    (QUICK | {"params": {"senses": "both"}}, "both set and swept"),
    (QUICK | {"axes": {"sound_noise": [0, -1]}}, "axes.sound_noise[1]"),
    (QUICK | {"axes": {"sound_noise": [0.5, 0.5]}}, "the same value twice"),
    (QUICK | {"axes": {"sound_noise": {"from": 0, "to": 1, "step": 1e-300}}}, "limit of 50000"),
    (QUICK | {"measures": ["agrement"]}, 'did you mean "agreement"'),
    (QUICK | {"averages": ["dominanse"]}, 'did you mean "dominance"'),
    (QUICK | {"figures": [{"kind": "lines", "of": "sucess"}]}, 'did you mean "success"'),
    (QUICK | {"figures": [{"kind": "lines", "x": "sense"}]}, 'did you mean "senses"'),
    (QUICK | {"map": "two-detours"}, "this map is for the maze"),
    (QUICK | {"variants": [{"name": "a\nb"}]}, "line break"),
    (QUICK | {"variants": [{"paper": {"optimal": 0.5}}]}, 'no outcome "optimal"'),
    (QUICK | {"variants": [{"params": {"start_row": 2}}]}, "would change nothing"),
    (SHORT_MAZE | {"axes": {"robot_radius": [10, 11, 900]}}, '"robot_radius":900'),
    (SHORT_MAZE | {"averages": ["features"]}, "cannot be averaged"),
    ({"simulation_version": 0, "spec": QUICK}, "simulation version 0"),
]


@pytest.mark.parametrize(("spec", "cause"), MISTAKES, ids=[cause for _, cause in MISTAKES])
def test_a_mistake_is_named_before_anything_runs(tmp_path, spec, cause):
    done = run(tmp_path / "out", spec, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_results_are_never_overwritten_unasked(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "trials.csv").write_text("mine")
    assert "--overwrite" in run(out, QUICK, check=False).stderr
    assert files_of(out) == {"trials.csv": b"mine"}
    (out / "notes.txt").write_text("mine")
    run(out, QUICK, "--overwrite")
    before = files_of(out)
    assert "finished run" in run(out, QUICK, "--seed", 9, check=False).stderr
    assert run(out, QUICK | {"params": {"oops": 1}}, "--overwrite", check=False).returncode == 1
    assert files_of(out) == before
    assert (out / "notes.txt").read_text() == "mine"


# ThreadSanitizer holds a signal back from a thread that waits in epoll, so it gets only the kill.
@pytest.mark.parametrize(
    "how", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.threads)]
)
def test_an_interrupted_run_resumes_to_the_same_bytes(tmp_path, how):
    out = tmp_path / "out"
    spec = {key: value for key, value in LONG.items() if key != "seed"}
    command = [HEBBD, "run", save(tmp_path / "spec.json", spec), "--out", out, "--threads", "1"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.DEVNULL) as process:
        eventually((out / "checkpoint.bin").exists)
        empty = (out / "checkpoint.bin").stat().st_size
        eventually(lambda: (out / "checkpoint.bin").stat().st_size > empty)
        process.send_signal(signal.SIGSTOP)
        rival = run(out, spec, check=False)
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
    assert "another run is writing" in rival.stderr
    assert process.returncode in {128 + how, -how}
    assert not (out / "summary.json").exists()
    with (out / "trials.csv").open("a") as rows:
        rows.write("random,half a r")
    assert "another spec" in run(out, spec, "--set", "sound_noise=1", check=False).stderr
    rows = (out / "trials.csv").read_text()
    (out / "trials.csv").write_text(rows.replace("timeout", "success", 1))
    assert "trials.csv is damaged" in run(out, spec, check=False).stderr
    (out / "trials.csv").write_text(rows)
    assert "Resuming after" in run(out, spec).stderr
    run(tmp_path / "whole", spec, "--seed", summary_of(out)["seed"])
    assert files_of(out) == files_of(tmp_path / "whole")


def test_a_full_disk_is_reported_and_loses_nothing(quick, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    done = run(tmp_path / "out", QUICK, check=False, preexec_fn=limit_files)
    assert done.returncode == 1
    assert "trials.csv: File too large" in done.stderr
    run(tmp_path / "out", QUICK)
    assert files_of(tmp_path / "out") == files_of(quick)


@pytest.mark.parametrize("seed", range(4))
def test_merged_shards_are_one_run(tmp_path, seed):
    draw = random.Random(seed)
    count = draw.choice([2, 3, 7])
    spec = QUICK | {"trials": [1, 2, 13, 40][seed], "summaries_only": seed == 2}
    spec["averages"] = ["dominance"]
    run(tmp_path / "whole", spec)
    shards = [tmp_path / f"shard{index}" for index in range(count)]
    for index, shard in enumerate(shards):
        run(shard, spec, "--shard", f"{index}/{count}")
    hebbd("merge", *draw.sample(shards, count), "--out", tmp_path / "merged")
    assert files_of(tmp_path / "merged") == files_of(tmp_path / "whole")
    assert len(files_of(tmp_path / "merged")) == len(FILES) - spec["summaries_only"]


def test_merge_names_the_shard_at_fault(tmp_path):
    for name, *options in [("a", "0/3"), ("b", "1/3"), ("c", "2/3"), ("half", "1/2")]:
        run(tmp_path / name, QUICK, "--shard", *options)
    run(tmp_path / "reseeded", QUICK, "--shard", "2/3", "--seed", 8)

    def refusal(*shards, out="merged"):
        done = hebbd("merge", *shards, "--out", out, cwd=tmp_path, check=False)
        assert done.returncode == 1
        assert not (tmp_path / "merged").exists()
        return done.stderr

    assert "shards: 0/3, 2/3" in refusal("b")
    assert "shard 1/3 is repeated" in refusal("a", "b", "c", "b")
    assert "reseeded is from another run" in refusal("a", "b", "reseeded")
    assert "half is from another run" in refusal("a", "half", "c")
    assert "nowhere holds no shard" in refusal("a", "b", "c", "nowhere")
    assert "a is one of the shards" in refusal("a", "b", "c", "--overwrite", out="./a")
    rows = (tmp_path / "c/trials.csv").read_text()
    for changed in [rows.replace("success", "timeout", 1), rows[:-9]]:
        (tmp_path / "c/trials.csv").write_text(changed)
        assert "c/trials.csv is damaged" in refusal("a", "b", "c")
    checkpoint = bytearray((tmp_path / "b/checkpoint.bin").read_bytes())
    checkpoint[-1] ^= 1
    (tmp_path / "b/checkpoint.bin").write_bytes(checkpoint)
    assert "b/checkpoint.bin is damaged" in refusal("a", "b", "c")


def test_shards_need_a_seed_to_share(tmp_path):
    done = run(tmp_path / "out", {"world": "arena"}, "--shard", "0/2", check=False)
    assert "--seed" in done.stderr


def test_a_world_s_name_is_an_experiment_whose_table_pools_into_grids(tmp_path):
    axes = ["start_column=0,1,2,3,4,5,6", "start_row=0,1,2,3,4,5,6", "time_limit=20"]
    options = [word for axis in axes for word in ("--set", axis)]
    printed = hebbd("run", "arena", *options, "--trials", 4, "--seed", 1, "--out", tmp_path).stdout
    conditions = summary_of(tmp_path)["conditions"]
    rates = [100 * each["outcomes"]["success"]["rate"] for each in conditions]
    lines = [line.split() for line in printed.splitlines()]
    assert lines[1][:3] == ["fnn", "196", f"{statistics.mean(rates):.1f}"]
    assert [float(cell) for line in lines[-9:-2] for cell in line[1:]] == rates
    assert len(set(rates)) > 2


@pytest.mark.parametrize("names", ["random", "random,fnn"])
def test_controllers_can_be_chosen_as_parameters_are(tmp_path, names):
    hebbd("run", "arena", "--set", f"controller={names}", "--trials", 1, "--out", tmp_path)
    assert [row["controller"] for row in rows_of(tmp_path)] == names.split(",")


def test_a_paths_figure_gets_the_conditions_that_it_keeps(tmp_path):
    where = {"senses": "sound", "sound_noise": [0.01, 0.03], "time_limit": 99}
    axes = {"senses": ["light", "sound"], "sound_noise": {"from": 0, "to": 0.5, "step": 0.01}}
    run(tmp_path / "out", QUICK | {"axes": axes, "figures": [{"kind": "paths", "where": where}]})
    summary = summary_of(tmp_path / "out")
    drawn = [summary["conditions"][path["condition"]]["coordinates"] for path in summary["paths"]]
    assert {(at["senses"], at["sound_noise"]) for at in drawn} == {("sound", 0.01), ("sound", 0.03)}
    # This summary is written in several parts.
    page = (tmp_path / "out/report.html").read_text()
    assert json.loads(page.split('id="data">')[1].split("</script>")[0]) == summary


def test_only_a_spec_that_hebbd_wrote_gives_newer_parameters_their_former_values(tmp_path):
    short = {"world": "maze", "trials": 1, "params": {"train_ticks": 0, "eval_ticks": 5}}
    run(tmp_path / "first", short)
    older = summary_of(tmp_path / "first")["spec"]
    assert older["params"].pop("lap_count") == "whole"
    by_hand = {"world": "maze", "trials": 1, "params": older["params"], "measures": ["laps"]}
    for name, spec, lap_count in [("older", older, "crossings"), ("by-hand", by_hand, "whole")]:
        run(tmp_path / name, spec, "--summaries-only")
        assert summary_of(tmp_path / name)["spec"]["params"]["lap_count"] == lap_count

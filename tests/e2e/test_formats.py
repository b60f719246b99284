"""What any released version stored must open whole, and give the answers that it gave then."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from daemon import ROOT, eventually, hebbd

SAMPLES = sorted((ROOT / "tests/formats").glob("[0-9]*"))
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)


def like(now, then):
    """`now` without the members that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: like(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(like, now, then))
    return now


def schema_of(folder):
    with closing(sqlite3.connect(folder / "hebbd.sqlite")) as database:
        return sorted(database.execute("SELECT name, sql FROM sqlite_schema"))


@each_sample
def test_a_stored_folder_opens_and_migrates_to_todays_schema(start_daemon, tmp_path, sample):
    daemon = start_daemon(data=shutil.copytree(sample / "data", tmp_path / "old"))
    with daemon.connect() as client:
        for line in (sample / "answers.jsonl").read_text().splitlines():
            method, params, then = json.loads(line)
            assert like(client.call(method, **params), then) == then
    assert schema_of(daemon.data) == schema_of(start_daemon().data)


@each_sample
def test_a_recording_replays(sample):
    last_hash = json.loads((sample / "recording.json").read_text())["hashes"][-1]["hash"]
    assert last_hash in hebbd("verify", sample / "recording.json").stdout


def test_changes_that_a_release_stored_keep_their_meaning():
    """Its robot stayed released when train_ticks rose, and in its place on another track."""
    assert (
        "c495a0ae57932da1"
        in hebbd("verify", ROOT / "tests/formats/2/changes-recording.json").stdout
    )


# An experiment that release 0.2.0 began, and the rows that it gave. Its rule mixes bools and
# numbers, it has a curve and an average of words, and it gives track_seed and no map.
REFUSED = ROOT / "tests/formats/refused"


def test_a_run_whose_spec_is_now_refused_resumes_and_merges(tmp_path):
    (begun,) = (REFUSED / "experiments").iterdir()
    out = shutil.copytree(begun, tmp_path / "out")
    spec = out / "resolved-spec.json"
    for folder, options in (tmp_path / "new", []), (out, ["--overwrite"]):
        assert hebbd("run", spec, "--out", folder, *options, check=False).returncode != 0
    hebbd("run", spec, "--out", out)
    hebbd("merge", out, "--out", tmp_path / "merged")
    for folder in out, tmp_path / "merged":
        assert (folder / "trials.csv").read_bytes() == (REFUSED / "trials.csv").read_bytes()


def test_an_experiment_whose_spec_is_now_refused_opens_and_resumes(start_daemon, tmp_path):
    data = shutil.copytree(ROOT / "tests/formats/3/data", tmp_path / "old")
    (begun,) = (REFUSED / "experiments").iterdir()
    folder = shutil.copytree(begun, data / "experiments" / begun.name)
    with start_daemon(data=data).connect() as client:
        call = partial(client.call, experiment=begun.name)
        assert call("experiment.results")["summary"]["done"] < 8
        call("experiment.resume")
        eventually(lambda: call("experiment.status")["state"] != "running")
        assert call("experiment.results")["summary"]["done"] == 8
    assert (folder / "trials.csv").read_bytes() == (REFUSED / "trials.csv").read_bytes()


def test_todays_version_has_a_sample(daemon):
    with closing(sqlite3.connect(daemon.data / "hebbd.sqlite")) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
    assert str(version) in [sample.name for sample in SAMPLES]

"""Mistakes with the data folder lose nothing, and show nobody another's work."""

import shutil

import pytest
from daemon import ROOT, hebbd
from stores import query

SPEC = {"world": "arena", "controllers": ["fnn"], "trials": 1}


def refusal_to_serve(folder):
    done = hebbd("serve", "--listen", "127.0.0.1:0", "--data", folder, check=False, timeout=60)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize("state", ["empty", "missing"])
def test_a_lost_store_is_not_taken_for_a_first_start(start_daemon, state):
    daemon = start_daemon()
    daemon.stop()
    path = daemon.data / "hebbd.sqlite"
    path.write_bytes(b"") if state == "empty" else path.unlink()
    for _ in range(2):
        assert f"hebbd.sqlite is {state}, but the folder has been used" in refusal_to_serve(
            daemon.data
        )


def test_a_store_that_holds_nothing_is_not_taken_for_a_first_start(start_daemon):
    daemon = start_daemon()
    daemon.stop()
    path = daemon.data / "hebbd.sqlite"
    path.write_bytes(b"S")
    assert "is empty, but the folder has been used" in refusal_to_serve(daemon.data)
    path.unlink()
    query(daemon.data, "VACUUM")
    assert "is empty, but the folder has been used" in refusal_to_serve(daemon.data)


def test_experiments_alone_show_that_there_was_a_store(tmp_path):
    shutil.copytree(ROOT / "tests/formats/2/data/experiments", tmp_path / "experiments")
    assert "is missing" in refusal_to_serve(tmp_path)


def test_an_older_store_gives_no_newcomer_a_forgotten_users_work(start_daemon, tmp_path):
    daemon = start_daemon()
    hebbd("backup", "--data", daemon.data, "--out", tmp_path / "copy")
    with daemon.connect() as owner:
        token = owner.call("user.add", name="ann")["token"]
    with daemon.connect(token) as ann:
        experiment = ann.call("experiment.start", spec=SPEC)["experiment"]
    daemon.stop()
    shutil.copy(tmp_path / "copy/hebbd.sqlite", daemon.data)
    daemon = start_daemon()
    with daemon.connect() as owner:
        token = owner.call("user.add", name="bob")["token"]
        owner.call("experiment.status", experiment=experiment)
    with daemon.connect(token) as bob:
        assert bob.call("experiment.list")["experiments"] == []
        assert bob.refusal("experiment.status", experiment=experiment).kind == "not_found"


def test_deleting_the_lock_lets_no_second_daemon_in(start_daemon):
    daemon = start_daemon()
    (daemon.data / "lock").unlink()
    assert "another hebbd is using" in refusal_to_serve(daemon.data)
    hebbd("user", "add", "ann", "--data", daemon.data)
    with daemon.connect() as client:
        client.call("user.get", name="ann")


@pytest.mark.parametrize("home", ["~", "$HOME", "${HOME}"])
def test_a_setting_may_begin_with_the_home_folder(tmp_path, home):
    (tmp_path / "home/x").mkdir(parents=True)
    (tmp_path / "hebbd.ini").write_text(f"data = {home}/x\n")
    here = {"cwd": tmp_path, "env": {"HOME": str(tmp_path / "home")}}
    hebbd("user", "add", "ann", "--config", "hebbd.ini", **here)
    hebbd("backup", f"--data={home}/x", f"--out={home}/copy", **here)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hebbd.ini", "home"]
    assert "ann" in hebbd("user", "list", "--data", tmp_path / "home/copy").stdout

    (tmp_path / home).mkdir()  # as earlier versions made it
    (tmp_path / "home/copy").rename(tmp_path / home / "x")
    assert "really named" in hebbd("token", "--config", "hebbd.ini", check=False, **here).stderr


@pytest.mark.parametrize("data", ["$STATE/x", "~nobody-of-this-name/x"])
def test_a_path_that_only_a_shell_could_expand_is_refused(tmp_path, data):
    done = hebbd("serve", "--data", data, cwd=tmp_path, check=False)
    assert "write the whole path" in done.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", ["user add ann", "user import class.csv", "token"])
@pytest.mark.parametrize("data", ["typo", "."])
def test_a_mistyped_folder_gets_no_store(tmp_path, words, data):
    (tmp_path / "class.csv").write_text("name\nann\n")
    done = hebbd(*words.split(), "--data", data, cwd=tmp_path, check=False)
    assert "there is no hebbd data in" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["class.csv"]


def test_an_old_store_is_backed_up_as_it_is_and_upgraded_behind_its_link(start_daemon, tmp_path):
    hebbd("backup", "--data", ROOT / "tests/formats/2/data", "--out", tmp_path / "disk")
    assert query(tmp_path / "disk", "PRAGMA user_version") == [(2,)]
    (tmp_path / "data").mkdir()
    (tmp_path / "data/hebbd.sqlite").symlink_to(tmp_path / "disk/hebbd.sqlite")
    start_daemon().stop()
    assert (tmp_path / "data/hebbd.sqlite").is_symlink()
    assert query(tmp_path / "disk", "PRAGMA user_version") > [(2,)]

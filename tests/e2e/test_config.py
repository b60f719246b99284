"""The config file, and flags and the environment over it."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest
from daemon import ROOT, hebbd
from lab import http


def settings(*arguments, env=None):
    lines = hebbd("config", *arguments, env=env).stdout.splitlines()
    return dict(line.split(" = ") for line in lines if line and not line.startswith("#"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "hebbd.ini"


def test_a_flag_wins_over_the_environment_and_that_over_the_file(start_daemon, file):
    file.write_text(
        "threads = 1\nstored-sessions = 1\ntemporary-sessions = 1\nquota-disk = 3\n"
        "origin = https://a.test\norigin = https://b.test\n"
    )
    env = {"HEBBD_CONFIG": str(file), "HEBBD_STORED_SESSIONS": "2", "HEBBD_THREADS": "2"}
    daemon = start_daemon("--threads", 3, env=env)
    with daemon.connect() as client:
        info = client.call("server.info")
        limits = info["limits"]
        assert (info["threads"], limits["stored_sessions"], limits["temporary_sessions"]) == (
            3,
            2,
            1,
        )
        client.call("user.add", name="alice")
        assert client.call("user.get", name="alice")["quotas"]["disk_bytes"] == 3 << 20
    statuses = [http(daemon.url, Origin=f"https://{host}.test")[0] for host in "abc"]
    assert statuses == [200, 200, 403]
    assert settings("--origin", "https://c.test", env=env)["origin"] == "https://c.test"


def test_what_is_printed_reads_back_the_same(file):
    flags = ["--data", "/a b/c", "--origin", "https://a.test", "--origin", "http://b.test:1"]
    file.write_text(hebbd("config", *flags, "--quota-memory", 7).stdout)
    assert hebbd("config", "--config", file).stdout == file.read_text()
    assert settings("--config", file)["quota-memory"] == "7"


def test_every_command_finds_the_data_folder_in_the_file(file, tmp_path):
    file.write_text(f"data = {tmp_path}/kept\n")
    (tmp_path / "kept").mkdir()
    assert hebbd("token", "--config", file).stdout == (tmp_path / "kept/token").read_text()
    hebbd("user", "add", "alice", "--config", file)
    hebbd("backup", "--config", file, "--out", tmp_path / "copy")
    assert "alice" in hebbd("user", "list", "--data", tmp_path / "copy").stdout


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfidle-seconds=5\r\ndata=/x y\r\n",
        "idle-seconds = 5\ndata = /x y".encode("utf-16"),
        "idle-seconds\u00a0= 5\ndata =\u00a0/x y".encode(),
        b"idle-seconds = 5\rdata = /x y\r",
        b'[Hebbd]\n\n  Idle_Seconds : 5  # a while\n\t  DATA = "/x y" ; quoted\n',
        b"# " + b"long " * 100 + b"\nidle-seconds = 5\ndata = '/x y'\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(file, saved):
    file.write_bytes(saved)
    assert settings("--config", file) == {"data": "/x y", "idle-seconds": "5"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nthreds = 2\n", 'line 2: there is no setting "threds"; did you mean "threads"'),
        ("threads = 0\n", "line 1: threads must be a whole number from 1 to 1024"),
        ("quota-disk = 10G\n", "line 1: quota-disk must be a whole number of MiB"),
        ("threads = 1\nthreads = 2\n", "line 2: threads is set twice"),
        ("threads 2\nthreds = 1\n", "line 1: expected KEY = VALUE"),
        ("[alice]\nquota-disk = 1\n", "line 2: this is under [alice]"),
        ("data = /" + "x" * 300, "line 1: a line may have at most"),
        ("data =\n", "line 1: data is empty"),
        ("origin = *\n", "is not an origin"),
        ("public-url = lab.test\n", "public-url must be an address"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_stops_the_start_and_is_named(file, tmp_path, text, cause):
    file.write_text(text)
    done = hebbd("serve", "--config", file, "--data", tmp_path / "data", check=False)
    assert done.returncode == 2 and cause in done.stderr, done.stderr
    assert not (tmp_path / "data").exists()


def test_a_mistake_elsewhere_is_named_as_it_was_spelt(file):
    assert "HEBBD_THREADS must" in hebbd("config", env={"HEBBD_THREADS": "x"}, check=False).stderr
    assert "--threads must" in hebbd("config", "--threads", "x", check=False).stderr
    assert str(file) in hebbd("config", "--config", file, check=False).stderr


def test_the_manual_has_every_setting_and_limit(client):
    pages = ("server", "access", "transport", "reference")
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    names = re.findall(r"^#?([a-z-]+) = ", hebbd("config").stdout, re.MULTILINE)
    names += client.call("server.info")["limits"]
    assert len(names) > 50 and [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("words", ["token", "user add ann", "user list", "backup --out copy"])
def test_a_missing_default_folder_is_named_and_not_made(tmp_path, words):
    home = {"HOME": str(tmp_path), "XDG_STATE_HOME": ""}
    done = hebbd(*words.split(), env=home, cwd=tmp_path, check=False)
    assert f"there is no hebbd data in {tmp_path}/.local/state/hebbd" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("words", ["user list", "user renew ann", "backup --out copy"])
def test_a_folder_of_other_things_is_left_as_it_is(tmp_path, words):
    done = hebbd(*words.split(), "--data", tmp_path, cwd=tmp_path, check=False)
    assert f"there is no hebbd data in {tmp_path};" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.heavy
def test_the_defaults_follow_a_containers_limits(start_daemon):
    """The daemon starts in a mount namespace of its own, with made-up control groups."""

    def enter_container():
        assert ctypes.CDLL(None).unshare(0x20000) == 0  # CLONE_NEWNS
        script = "mount --make-rprivate / && mount -t tmpfs none /sys/fs/cgroup"
        subprocess.run(script, shell=True, check=True)
        for name, limit in [("cpu.max", "50000 100000"), ("memory.max", 600 << 20)]:
            Path("/sys/fs/cgroup", name).write_text(f"{limit}\n")

    with start_daemon(preexec_fn=enter_container).connect() as client:
        info = client.call("server.info")
    assert (info["threads"], info["limits"]["session_memory_bytes"]) == (1, 300 << 20)

"""hebbd run --slurm, on a Slurm of the test's own, which listens on loopback alone."""

import contextlib
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from daemon import environment, eventually
from experiments import LONG, QUICK, files_of, run

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MaxArraySize=4
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


class Slurm:
    def __init__(self, folder):
        self.env = {"SLURM_CONF": f"{folder}/slurm.conf"}

    def __call__(self, *command):
        done = subprocess.run(command, env=environment(self.env), capture_output=True, text=True)
        return done.stdout.strip()

    def wait_for_all_jobs(self):
        eventually(lambda: not self("squeue", "--noheader"))


@pytest.fixture(scope="module")
def slurm():
    assert os.geteuid() == 0, "Slurm's daemons need root"
    host = socket.gethostname().split(".")[0]
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        slurm = Slurm(folder)

        def start(*command):
            process = subprocess.Popen(command, env=environment(slurm.env), cwd=folder)
            stack.callback(process.wait)
            stack.callback(process.terminate)

        for name in ["state", "spool"]:
            Path(folder, name).mkdir()
        configuration = CONFIGURATION.format(host=host, folder=folder, ports=free_ports(2))
        Path(folder, "slurm.conf").write_text(configuration)
        Path(folder, "munge.key-file").write_bytes(os.urandom(128))
        files = ["socket", "key-file", "pid-file", "seed-file"]
        start("munged", "--foreground", "--force", *[f"--{n}={folder}/munge.{n}" for n in files])
        eventually(Path(folder, "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", host)
        eventually(lambda: slurm("sinfo", "--noheader", "--format=%T") == "idle")
        yield slurm
        slurm("scancel", "--partition=all")
        slurm.wait_for_all_jobs()


def has_saved_trials(shard):
    checkpoint = shard / "checkpoint.bin"
    return checkpoint.exists() and checkpoint.stat().st_size > 200


@pytest.mark.heavy
def test_a_task_that_is_killed_and_requeued_changes_no_byte(slurm, tmp_path):
    spec = LONG | {"trials": 30_000}
    out = tmp_path / "it's a $folder"
    options = ["--slurm", 3, "--", "--comment=passed on", "--array=0-2%2"]
    array = run(out, spec, *options, env=slurm.env).stdout.split()[1]
    comments = slurm("squeue", "--noheader", "--format=%j %k").splitlines()
    assert set(comments) == {"hebbd passed on", "hebbd-merge passed on"}

    eventually(lambda: has_saved_trials(out / "shards/1-of-3"))
    slurm("scontrol", "requeue", f"{array}_1")
    eventually(lambda: "Stopped" in (out / "shards/1.log").read_text())
    eventually(lambda: slurm("squeue", "-h", "-j", f"{array}_1", "--format=%T") == "PENDING")
    slurm("scontrol", "update", f"JobId={array}_1", "StartTime=now")
    slurm.wait_for_all_jobs()
    assert "Resuming after" in (out / "shards/1.log").read_text()

    run(tmp_path / "whole", spec)
    assert files_of(out) == files_of(tmp_path / "whole"), (out / "merge.log").read_text()
    assert "finished run" in run(out, spec, *options, env=slurm.env, check=False).stderr


@pytest.mark.heavy
def test_the_same_command_makes_up_for_a_task_that_never_ran(slurm, tmp_path):
    out = tmp_path / "out"
    run(out, QUICK, "--slurm", 3, "--", "--array", "0,2", env=slurm.env)
    slurm.wait_for_all_jobs()
    assert "shards: 1/3" in (out / "merge.log").read_text()
    assert files_of(out) == {}
    run(out, QUICK, "--slurm", 3, "--threads", 2, env=slurm.env)
    slurm.wait_for_all_jobs()
    run(tmp_path / "whole", QUICK)
    assert files_of(out) == files_of(tmp_path / "whole")


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("name", "shards", "options", "log"),
    [("10%noise %j%%", 6, ["--", "--array=0-5%3"], "4+1.log"), ("back\\slash%a", 2, [], "all.log")],
)
def test_any_folder_and_more_shards_than_an_array_holds(
    slurm, tmp_path, name, shards, options, log
):
    out = tmp_path / name
    run(out, QUICK, "--slurm", shards, *options, env=slurm.env)
    slurm.wait_for_all_jobs()
    run(tmp_path / "whole", QUICK)
    assert files_of(out) == files_of(tmp_path / "whole")
    assert "Seed 7" in (out / "merge.log").read_text()
    assert "Seed 7" in (out / "shards" / log).read_text()


def test_the_arrays_are_taken_back_if_a_later_job_is_refused(tmp_path):
    sbatch = 'echo "$@" >>calls; case "$*" in *" 1001") exit 1;; esac; echo 41'
    for name, text in {"sbatch": sbatch, "scancel": 'echo "$@" >cancelled'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{text}\n")
        (tmp_path / name).chmod(0o755)
    options = ["--slurm", 1200, "--", "-a", "0-1199%60"]
    done = run(tmp_path / "out", QUICK, *options, env={"PATH": str(tmp_path)}, check=False)
    assert "did not take the job" in done.stderr
    first, second = (tmp_path / "calls").read_text().splitlines()
    assert "--array=0-1000%50 " in first and "--array=0-198%9 " in second
    assert (tmp_path / "cancelled").read_text() == "41\n"
    assert not list((tmp_path / "out").iterdir())


def test_nothing_is_submitted_for_a_faulty_spec_or_without_slurm(tmp_path):
    options = {"env": {"PATH": str(tmp_path)}, "check": False}
    faulty = QUICK | {"controllers": ["client"]}
    assert "cannot run in an" in run(tmp_path / "out", faulty, "--slurm", 2, **options).stderr
    assert not (tmp_path / "out").exists()
    assert "cannot run sbatch" in run(tmp_path / "out", QUICK, "--slurm", 2, **options).stderr
    run(tmp_path / "out", QUICK, "--seed", 99)

"""CPU time for every command of `hebbd --help`, beside its floor.

    commands.py [SCENE...]    the scenes below; all by default

A floor is other programs doing only what the command cannot avoid. `true` starts and ends. `cat`
reads the command's input. `cp` and `sync` put the bytes that it wrote on disk. The bare ticks
(sweep/bare.c) load their libraries, read the same spec, run its trials and record nothing. `curl`
makes the same call to the daemon, and prints the reply unread. maps.py times `hebbd map convert`.

A figure is the whole process's, with its children, on one worker thread. The command and its floor
take turns, and each figure is the least of them.
"""

import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from daemon import HEBBD, Daemon, hebbd
from measure import report

TARGET, TURNS_MAX, SECONDS_A_CASE = 3, 25, 0.25
OUT = Path("out")  # what a command writes; emptied before each turn
numbers = itertools.count()

LOADING = "loading its shared libraries"
SUMMING_UP = "each condition is checked, and its summary worked out and printed"


class Floor(NamedTuple):
    name: str
    commands: Callable[[], list]  # called once the command has run


class Case(NamedTuple):
    words: list
    size: str
    floor: Floor
    why: str = LOADING  # if it is over the target
    prepare: Callable = lambda: None


def bare_ticks(specs):
    return [HEBBD.with_name("bench_sweep"), *specs]


def copying(folder):
    files = [Path("copy", path.relative_to(folder)) for path in folder.rglob("*")]
    return [["cp", "-r", folder, "copy"], ["sync", "copy", *files]]


def reading(path):
    return Floor("cat", lambda: [["cat", path]])


START = Floor("true", lambda: [["true"]])
COPY = Floor("cp and sync", lambda: copying(OUT))
TICKS_AND_COPY = Floor(
    "the bare ticks, cp and sync",
    lambda: [bare_ticks(OUT.rglob("resolved-spec.json")), *copying(OUT)],
)


def save(name, value):
    Path(name).write_text(value if isinstance(value, str) else json.dumps(value))
    return name


def call_together(client, method, all_params):
    calls = [{"jsonrpc": "2.0", "id": 0, "method": method, "params": each} for each in all_params]
    client.socket.send(json.dumps(calls))
    assert '"error"' not in (reply := client.socket.recv()), reply[:300]


def texts():
    libraries = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", HEBBD], text=True))
    loader = ["ld.so", "--preload", " ".join(libraries), shutil.which("true")]
    yield Case(["spec"], "", START)
    yield Case(["config"], "", START)
    yield Case(["config"], "", Floor("true, with the same libraries", lambda: [loader]))
    origins = "".join(f"origin = https://{i}.example.org\n" for i in range(250))
    file = save("hebbd.conf", origins)
    yield Case(["config", "--config", file], "250 lines", reading(file))


def maps():
    yield Case(["map", "export", "two-detours"], "the default track", START)
    why = "loading, and laying a track out"
    yield Case(["map", "export", "generated"], "a generated track", START, why)


def stores():
    for count in (0, 100, 10_000):
        data = Path(f"data-{count}")
        daemon = Daemon(data)
        with daemon.connect() as client:
            for _ in range(count // 100):
                call_together(client, "session.create", [{"world": "arena"}] * 100)
                client.call("experiment.start", spec={"world": "arena"})
        daemon.stop()
        size = f"{count:,} sessions" + f" and {count // 100} experiments" * (count > 100)
        serve = ["serve", "--data", data, "--listen", "127.0.0.1:0"]
        why = "loading; reading the store and the schemas; starting libwebsockets and the threads"
        yield Case(serve, size, START, why)
        why = "loading; and SQLite copies row by row, so that the daemon can go on writing"
        yield Case(["backup", "--data", data, "--out", OUT], size, COPY, why)
    yield Case(["token", "--data", data], "", reading(data / "token"))


def class_list(count):
    """Of names that no daemon has seen."""
    return "\n".join(f"student {next(numbers)}" for _ in range(count))


def posting(daemon, method, params=dict):
    def command():
        call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params()}
        body = ["--json", f"@{save('call.json', call)}", "--oauth2-bearer", daemon.token]
        return [["curl", "-sf", "--noproxy", "*", *body, f"{daemon.url}rpc"]]

    return Floor("curl", command)


def users():
    for count in (20, 200, 2000):
        data = Path(f"class-{count}")
        daemon = Daemon(data)
        with daemon.connect() as client:
            client.call("user.import", list=class_list(count))
        size, why = f"{count:,} users", "parsing the daemon's reply, and printing a line for each"
        yield Case(["user", "list", "--data", data], size, posting(daemon, "user.list"), why)
        if count == 200:
            floor = posting(daemon, "user.import", lambda: {"list": class_list(100)})
            words = ["user", "import", "names.csv", "--data", data]
            yield Case(words, "100 users", floor, why, lambda: save("names.csv", class_list(100)))
        daemon.stop()
    renew = ["user", "renew", f"student {next(numbers) - 1}", "--data", data]
    yield Case(renew, f"{size}, no daemon running", START, "it starts and stops a daemon")


def recordings():
    daemon = Daemon("data")
    draw = random.Random(1).uniform
    for ticks in (3000, 30_000, 300_000):
        params = {"on_contact": "slide", "train_ticks": 0, "eval_ticks": ticks}
        spec = {"world": "maze", "controllers": ["hebb"], "params": params, "trials": 1}
        floor = Floor("the bare ticks", lambda spec=spec: [bare_ticks([save("spec.json", spec)])])
        with daemon.connect() as client:
            for controller, name in (("hebb", "ticks"), ("client", "actions")):
                session = client.create(controller=controller, params=params)
                if name == "ticks":
                    client.call("session.step", session=session, ticks=ticks)
                for _ in range(ticks // 1000 * (name == "actions")):
                    steps = [{"session": session, "action": draw(-1, 1)} for _ in range(1000)]
                    call_together(client, "session.step", steps)
                file = save("recording.json", client.call("session.export", session=session))
                why = "parsing the recording, and checking its hashes"
                yield Case(["verify", file], f"{ticks:,} {name}", floor, why)
    daemon.stop()


def sweep(trials, axes=1, values=1):
    """Trials of two seconds in the arena."""
    names = ["light_noise", "sound_noise", "motor_noise", "initial_weight"][:axes]
    swept = {name: [(i + 1) / values / 10 for i in range(values)] for name in names}
    spec = {"world": "arena", "params": {"time_limit": 2}, "axes": swept, "seed": 1}
    return save("spec.json", spec | {"trials": trials})


def size_of(trials, conditions):
    return f"{trials * conditions:,} trials" + f" in {conditions:,} conditions" * (conditions > 1)


def run(spec, *options):
    return ["run", spec, "--threads", 1, "--out", OUT, *options]


def runs():
    yield Case(run(sweep(1)), "one trial", TICKS_AND_COPY)
    for trials in (1000, 10_000, 100_000):
        why = "a row costs about what a trial of a few moves does"
        yield Case(run(sweep(trials)), f"{trials:,} trials", TICKS_AND_COPY, why)
    for axes, values in ((1, 500), (1, 5000), (1, 50_000), (4, 14)):
        size = f"{values**axes:,} conditions of one trial" + f", on {axes} axes" * (axes > 1)
        yield Case(run(sweep(1, axes, values)), size, TICKS_AND_COPY, SUMMING_UP)
    variants = [{"name": f"{i}", "params": {"light_noise": i / 256}} for i in range(256)]
    spec = save("spec.json", {"world": "arena", "variants": variants, "trials": 1})
    yield Case(run(spec), "256 variants of one trial", TICKS_AND_COPY, SUMMING_UP)
    tracks = {"map": "generated", "axes": {"track_seed": {"from": 1, "to": 30}}, "trials": 1}
    spec = save("spec.json", {"world": "maze", "controllers": ["hebb"]} | tracks)
    yield Case(run(spec), "30 generated tracks of one trial", TICKS_AND_COPY, SUMMING_UP)


def resumed_runs():
    def interrupt():
        shutil.copytree("whole", OUT)
        for name in ("summary.json", "report.html"):
            (OUT / name).unlink()

    written = Floor("cp and sync", lambda: (OUT / "trials.csv").unlink() or copying(OUT))
    for trials, conditions in ((3000, 1), (300_000, 1), (1, 20_000)):
        spec = sweep(trials, values=conditions)
        hebbd("run", spec, "--out", "whole", "--overwrite")
        size = f"resumed after {size_of(trials, conditions)}"
        yield Case(run(spec), size, written, SUMMING_UP if conditions > 1 else LOADING, interrupt)


def merges():
    for count, trials, conditions in ((4, 3000, 1), (4, 300_000, 1), (400, 3000, 1), (40, 4, 500)):
        spec, shards = sweep(trials, values=conditions), [f"shard-{i}" for i in range(count)]
        for i, shard in enumerate(shards):
            hebbd("run", spec, "--shard", f"{i}/{count}", "--out", shard, "--overwrite")
        names = ("resolved-spec.json", "checkpoint.bin", "trials.csv")
        cat = ["cat", *(Path(shard, name) for shard in shards for name in names)]
        floor = Floor("cat, cp and sync", lambda cat=cat: [cat, *copying(OUT)])
        size = f"{count} shards of {size_of(trials, conditions)} in all"
        yield Case(["merge", *shards, "--out", OUT], size, floor, "the rows are dealt one by one")


def reproductions():
    reproduce = ["reproduce", "--threads", 1, "--out", OUT]
    for name, trials in (("arena", 1), ("arena-noise", 100), ("maze-variants", 16)):
        size = f"`{name} --trials {trials}`"
        yield Case([*reproduce, name, "--trials", trials], size, TICKS_AND_COPY, SUMMING_UP)


SCENES = [texts, maps, stores, users, recordings, runs, resumed_runs, merges, reproductions]


def cpu_seconds(command):
    """A daemon is stopped as soon as it says where it listens."""
    words, quiet = list(map(str, command)), subprocess.DEVNULL
    serves = words[1:2] == ["serve"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE if serves else quiet, stderr=quiet
    ) as child:
        if serves:
            child.stdout.readline()
            os.kill(child.pid, signal.SIGTERM)
        _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0, words
    return usage.ru_utime + usage.ru_stime


def take_turn(case):
    for folder in (OUT, "copy"):
        shutil.rmtree(folder, ignore_errors=True)
    case.prepare()
    return cpu_seconds([HEBBD, *case.words]), sum(map(cpu_seconds, case.floor.commands()))


def compare(case):
    end, turns = time.monotonic() + SECONDS_A_CASE, []
    while len(turns) < 2 or (len(turns) < TURNS_MAX and time.monotonic() < end):
        turns.append(take_turn(case))
    ours, floor = map(min, *turns)
    name = " ".join(case.words[: 2 if case.words[0] in ("map", "user") else 1])
    work = f"`hebbd {name}`" + (f", {case.size}" if case.size else "")
    figures = [f"{each * 1e3:,.{1 if each < 0.01 else 0}f} ms" for each in (ours, floor)]
    report(work, figures[0], case.floor.name, figures[1], ours / floor, f"< {TARGET}", case.why)


def main(chosen):
    untimed = set(re.findall(r"^  (\w+) ", hebbd("--help").stdout, re.MULTILINE))
    for scene in SCENES:
        if not chosen or scene.__name__ in chosen:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                for case in scene():
                    compare(case)
                    untimed.discard(case.words[0])
    assert chosen or not untimed, f"no case for {untimed}"


main(sys.argv[1:])

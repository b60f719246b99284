"""Evaluations a second through Python and the socket, beside JAX and Kheperax.

Our time is the CPU time of the client and the daemon together. A peer's leaves out its compilation.
Each side's figure is its best of several rounds, which are taken in turn.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import hebbd
import numpy as np
from daemon import ROOT, Daemon
from measure import cpu_seconds, report

ROUNDS = 25
# Kheperax needs an old JAX. Of QDax, it uses only parts that need nothing more.
PEERS = {
    "jax": [["jax==0.10.2"]],
    "kheperax": [
        ["jax==0.4.30", "jaxlib==0.4.30", "flax==0.8.5", "chex==0.1.90", "numpy<2", "matplotlib"],
        ["--no-deps", "kheperax==0.2.0", "qdax==0.4.0"],
    ],
}
XLA_FLAGS = {
    "avx512": "--xla_cpu_prefer_vector_width=512",
    "avx2": "--xla_cpu_max_isa=AVX2",
}


class Kheperax(hebbd.Rule):
    def __init__(self, trial):
        self.w1, self.b1 = np.zeros((5, 8)), np.zeros(8)
        self.w2, self.b2 = np.zeros((8, 2)), np.zeros(2)

    def act(self, observation):
        return np.tanh(np.maximum(observation @ self.w1 + self.b1, 0) @ self.w2 + self.b2)


class Fixed(hebbd.Rule):
    hidden = 4

    def __init__(self, trial):
        self.w1, self.b1 = np.zeros((trial.observation_size, self.hidden)), np.zeros(self.hidden)
        self.w2 = np.zeros((self.hidden, trial.action_size))

    def act(self, observation):
        return np.tanh(np.tanh(observation @ self.w1 + self.b1) @ self.w2)


class Abcd(hebbd.Rule):
    """Each synapse has its own four coefficients."""

    def __init__(self, trial):
        self.weights = [np.zeros((11, 16)), np.zeros((16, 2))]
        self.rules = [[np.zeros(weights.shape) for _ in "abcd"] for weights in self.weights]

    def act(self, observation):
        values = np.concatenate([observation, [1.0]])
        for weights, (a, b, c, d) in zip(self.weights, self.rules, strict=True):
            pre = values[:, None]
            values = np.tanh(values @ weights)
            weights += 0.01 * (a * pre * values + b * pre + c * values + d)
        return values


class Recurrent(hebbd.Rule):
    def __init__(self, trial):
        self.inputs, self.loops = np.zeros((trial.observation_size, 16)), np.zeros((16, 16))
        self._units = np.zeros(16)

    def act(self, observation):
        self._units = np.tanh(observation @ self.inputs + self._units @ self.loops)
        return self._units[:2]


class Chooser(Fixed):
    def act(self, observation):
        return np.argmax(super().act(observation))


def python_of(peer):
    folder = ROOT / "build/bench" / f"peer-{peer}"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        for packages in PEERS[peer]:
            install = [folder / "bin/pip", "install", "--quiet", *packages]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder / "bin/python"


@contextmanager
def peer(name, simd, walls):
    """A function that times the peer once. XLA's threads would blur that, so it has one core."""
    core = str(min(os.sched_getaffinity(0)))
    script = Path(__file__).with_name("populations_peers.py")
    command = ["taskset", "--cpu-list", core, python_of(name), script, name, json.dumps(walls)]
    # Kheperax's old JAX knows neither of the flags.
    flags = "--xla_cpu_multi_thread_eigen=false " + (XLA_FLAGS[simd] if name == "jax" else "")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"XLA_FLAGS": flags}, **pipes) as process:

        def rate(work):
            print(work, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield rate


class Rig:
    def __init__(self, data, simd, threads=1):
        self.daemon = Daemon(data, "--threads", threads, env={"HEBBD_SIMD": simd})
        self.client = hebbd.connect(self.daemon.url, self.daemon.token)

    def cpu(self):
        return cpu_seconds(self.daemon.process) + time.process_time()

    def timer(self, rule, count, world="maze", map="hard-maze", clock=None, **params):
        """A function that evaluates `count` random genomes, and returns their rate."""
        evaluator = hebbd.Evaluator(rule, world, map, params, client=self.client)
        genomes = np.random.default_rng(0).uniform(-1, 1, (count, evaluator.size)).astype("f4")
        clock = clock or self.cpu

        def rate():
            before = clock()
            evaluator.evaluate(genomes, fields=["reward", "pose"])
            return count / (clock() - before)

        return rate


@contextmanager
def rig_for(simd, threads=1):
    with tempfile.TemporaryDirectory() as data:
        rig = Rig(data, simd, threads)
        try:
            yield rig
        finally:
            rig.daemon.stop()


def compare(work, ours, against, theirs, target, why=""):
    our_rate, their_rate = np.max([(ours(), theirs()) for _ in range(ROUNDS)], axis=0)
    rates = f"{our_rate:.0f}/s", f"{their_rate:.0f}/s"
    report(work, rates[0], against, rates[1], our_rate / their_rate, target, why)


def against_jax(rig, simd):
    with rig.client.create("maze", "client", map="hard-maze", temporary=True) as session:
        walls = session["scene"]["walls"].tolist()
    name, targets = ("AVX-512", ["> 1.5", "> 1.25"]) if simd == "avx512" else ("AVX2", ["> 1"] * 2)
    with peer("jax", simd, walls) as jax:
        work = f"the hard maze, fixed 11-4-2, {name}"
        ours = rig.timer(Fixed, 4096)
        why = "Most of a tick is the rays and walls, where JAX fuses multiplies and adds."
        compare(work, ours, "JAX, tuned by hand", lambda: jax("fixed"), targets[0], why)
        work = f"the hard maze, ABCD on 11-16-2, {name}"
        ours = rig.timer(Abcd, 1024)
        why = "The rule is interpreted."
        compare(work, ours, "JAX, tuned by hand", lambda: jax("abcd"), targets[1], why)


def against_kheperax(rig, simd):
    with peer("kheperax", simd, None) as kheperax:
        ours = rig.timer(Kheperax, 4096, map="kheperax-standard")
        compare("Kheperax's task", ours, "Kheperax 0.2.0", lambda: kheperax("kheperax"), "> 50")


def scaling(rig, simd):
    # Eleven times the time for ten times the work is 0.91 of the rate.
    more, fewer = rig.timer(Fixed, 20_480), rig.timer(Fixed, 2048)
    compare("20,480 members", more, "a tenth as many", fewer, "> 0.91")
    more, fewer = rig.timer(Fixed, 512, hidden=160), rig.timer(Fixed, 512, hidden=16)
    compare("2,080 genes", more, "a tenth as many", fewer, "> 0.091")
    with rig_for(simd, threads=2) as double:
        two, one = (x.timer(Fixed, 20_480, clock=time.perf_counter) for x in (double, rig))
        why = "It needs two idle cores."
        compare("two workers, by the wall clock", two, "one worker", one, "> 1.8", why)


def untuned(rig):
    """Each is held against the same episodes as a group of sessions."""
    random = np.random.default_rng(0)
    posts = random.uniform(-3000, 3000, (6000, 2))
    posts = posts[np.hypot(*posts.T) > 60][:5000]
    walls = np.hstack([posts, posts + random.uniform(-30, 30, posts.shape)]).round().tolist()
    scattered = {"walls": walls, "start": {"x": 0, "y": 0, "heading": 0}}
    rig.client.call("map.put", name="scattered", map=scattered)
    for work, rule, world, map, params in [
        ("a map of 5,000 walls", Fixed, "maze", "scattered", {"robot": "lehman"}),
        ("16 recurrent units in the hard maze", Recurrent, "maze", "hard-maze", {}),
        ("the arena, for 400 moves", Chooser, "arena", None, {"time_limit": 20}),
    ]:
        evaluator = hebbd.Evaluator(rule, world, map, params, client=rig.client)
        genomes = np.random.default_rng(0).uniform(-1, 1, (512, evaluator.size))
        spec = {"map": map, "params": params, "networks": [*[evaluator.unpack(x) for x in genomes]]}
        source = {"source": hebbd.compile(rule, world, params, map, rig.client)}

        def as_group(world=world, source=source, spec=spec):
            before = rig.cpu()
            with rig.client.create_group(world, source, count=512, temporary=True, **spec) as group:
                group.step(ticks=400)
            return 512 / (rig.cpu() - before)

        compare(work, rig.timer(rule, 512, world, map, **params), "a group", as_group, "")


def main():
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text()
    best = "avx512" if has_avx512 else "avx2"
    with rig_for(best) as rig:
        against_kheperax(rig, best)
        against_jax(rig, best)
        if has_avx512:
            with rig_for("avx2") as narrower:
                against_jax(narrower, "avx2")
        scaling(rig, best)
        untuned(rig)


if __name__ == "__main__":
    main()

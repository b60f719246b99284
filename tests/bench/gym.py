"""Steps a second through Gymnasium, on the real maze with random actions and their resets, against
peers that simulate nothing.

Time is the CPU time of client and server together. They share a core, as in remote_step.py, so that
is also the time on the clock of a quiet machine. The two sides take turns in short rounds, and each
figure is a median over the rounds.
"""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import hebbd  # noqa: F401 - it registers the environments
import numpy as np
from daemon import HEBBD, environment
from measure import cpu_seconds, report
from remote_step import PEERS, SOURCES, TOKEN, daemon, install_peers, share_one_core, started

ROUNDS, ROUND_SECONDS, MEMBERS = 9, 0.2, 256
RANDOM = np.random.default_rng(0)


class Idle(gymnasium.Env):
    def __init__(self, like):
        self.observation_space, self.action_space = like.observation_space, like.action_space
        self.observation = like.reset()[0]

    def reset(self, *, seed=None, options=None):
        return self.observation, {}

    def step(self, action):
        return self.observation, 0.0, False, False, {}


def rate(env, server=None):
    """Steps for a round. A vector environment resets its members itself."""

    def both_seconds():
        return time.process_time() + (cpu_seconds(server.process) if server else 0)

    actions = RANDOM.uniform(-1, 1, (200, *env.action_space.shape)).astype(np.float32)
    members = getattr(env, "num_envs", 1)
    count, start, end = 0, both_seconds(), time.monotonic() + ROUND_SECONDS
    while time.monotonic() < end:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if members == 1 and (terminated or truncated):
                env.reset()
        count += members * len(actions)
    return count / (both_seconds() - start)


@contextlib.contextmanager
def openenv(results):
    """Gives a function that runs a round of OpenEnv's own client against its own server."""
    python = PEERS / "bin/python"
    with started(
        python, SOURCES / "python_peers.py", "openenv", "PORT", results, path="/ws"
    ) as server:
        server.connect().close()
        command = [python, Path(__file__).with_name("gym") / "openenv_client.py", str(server.port)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as client:

            def peer_rate():
                start = cpu_seconds(server.process)
                print(ROUND_SECONDS, file=client.stdin, flush=True)
                count, seconds = map(float, client.stdout.readline().split())
                return count / (seconds + cpu_seconds(server.process) - start)

            yield peer_rate


def compare(work, ours, peer, theirs, target, reason=""):
    rounds = [(ours(), theirs()) for _ in range(1 + ROUNDS)][1:]
    our_rate, their_rate = map(statistics.median, zip(*rounds, strict=True))
    figures = f"{our_rate:,.0f} steps/s", peer, f"{their_rate:,.0f} steps/s"
    report(work, *figures, our_rate / their_rate, target, reason)


def measure(folder, server):
    server.connect().close()
    where = {"url": f"127.0.0.1:{server.port}", "token": TOKEN}
    env = gymnasium.make("hebbd/Maze-v0", **where)
    results = [{"observation": env.reset(seed=i)[0].tolist(), "reward": 1} for i in range(100)]
    # With as few digits as hebbd sends.
    text = json.dumps(
        json.loads(json.dumps(results), parse_float=lambda x: float(str(np.float32(x))))
    )
    (folder / "results.json").write_text(text)
    with openenv(folder / "results.json") as peer_rate:
        peer = "OpenEnv's client and server"
        compare("one Gymnasium environment", lambda: rate(env, server), peer, peer_rate, ">= 4")

    envs = gymnasium.make_vec("hebbd/Maze-v0", MEMBERS, **where)
    idle = gymnasium.vector.SyncVectorEnv([lambda: Idle(env)] * MEMBERS)
    envs.reset(seed=0)
    idle.reset()
    work, peer = f"a VectorEnv of {MEMBERS}", "an in-process SyncVectorEnv that does nothing"
    reason = "the ticks and the sockets alone take four fifths of what the target allows"
    compare(work, lambda: rate(envs, server), peer, lambda: rate(idle), ">= 2", reason)
    envs.close()
    env.close()


FIRST_STEP = """
import time
start = time.perf_counter()
import gymnasium, hebbd
imported = time.perf_counter()
env = gymnasium.make("hebbd/Maze-v0")
env.reset()
env.step(env.action_space.sample())
print(time.perf_counter() - imported, imported - start)
"""


def cold_start(folder):
    """On the clock, with no daemon and no data folder."""
    settings = {"PATH": str(HEBBD.parent), "HEBBD_LINGER_SECONDS": "1"}
    rounds = []
    for number in range(ROUNDS):
        env = environment(settings | {"HEBBD_DATA": str(folder / str(number))})
        printed = subprocess.check_output([sys.executable, "-c", FIRST_STEP], env=env)
        rounds.append(map(float, printed.split()))
    time.sleep(2)  # for the last daemon to stop
    first_step, imports = map(statistics.median, zip(*rounds, strict=True))
    work = f"the first step from a cold start, after {1000 * imports:.0f} ms of imports"
    report(work, f"{1000 * first_step:.0f} ms", "the goal", "300 ms", first_step / 0.3, "< 1")


def main():
    install_peers()
    share_one_core()
    with tempfile.TemporaryDirectory() as folder, daemon() as server:
        measure(Path(folder), server)
        cold_start(Path(folder))


if __name__ == "__main__":
    main()

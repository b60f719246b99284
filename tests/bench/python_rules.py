"""A rule from Python: lowering and compiling its class, and `compare` beside the built-ins alone.

Each figure is the CPU time of Python and of the daemon together.
"""

import statistics
import sys
import time
from pathlib import Path

import hebbd
import numpy as np
from measure import cpu_seconds, report
from remote_step import TOKEN, daemon

sys.path.append(str(Path(__file__).parents[1] / "python"))
from everyday_rules import random_rule
from idioms import RULES
from side_by_side import define

ROUNDS, TRIALS = 3, 20
COMPILE_TARGET = 0.2  # seconds


class Imitation(hebbd.MazeRule):
    """The manual's."""

    def __init__(self, trial):
        self.weights = trial.random.uniform(-0.3, 0.3, trial.observation_size)

    def act(self, observation):
        return np.tanh(self.weights @ observation)

    def learn(self, observation, turn, modulation):
        self.weights += 0.01 * (turn - self.act(observation)) * observation


def main():
    with daemon() as server, server.connect():  # which waits until it listens
        client = hebbd.connect(f"127.0.0.1:{server.port}", TOKEN)

        def seconds(work):
            before = time.process_time() + cpu_seconds(server.process)
            work()
            return time.process_time() + cpu_seconds(server.process) - before

        def compiling(rule):
            return seconds(lambda: hebbd.compile(rule, "maze", client=client))

        first = compiling(Imitation)
        habits = [compiling(define(text)) for text in RULES.values()]
        made_up = [compiling(define(random_rule(seed))) for seed in range(1, 17)]
        for work, ours in (
            ("the manual's `Imitation`, with the import of the lowering", first),
            (f"the slowest of the tests' {len(habits)} rules in everyday NumPy", max(habits)),
            (f"the median of {len(made_up)} random programs", statistics.median(made_up)),
        ):
            figures = f"{ours * 1e3:.0f} ms", "the goal", f"{COMPILE_TARGET * 1e3:.0f} ms"
            report(f"`hebbd.compile` of {work}", *figures, ours / COMPILE_TARGET, "< 1")

        def built_ins():
            client.start("maze-variants", trials=TRIALS).wait(progress=False)

        def with_rule():
            hebbd.compare(Imitation, trials=TRIALS, native=True, client=client, progress=False)

        rounds = [(seconds(with_rule), seconds(built_ins)) for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        figures = f"{ours:.2f} s", "its six built-in variants alone", f"{theirs:.2f} s"
        work = f"`compare` of `Imitation` with `native=True`, {TRIALS} trials, compiling included"
        report(work, *figures, ours / theirs, "< 2")


if __name__ == "__main__":
    main()

"""kill -9 at random moments under load. KILLS=200 in the environment runs the long form."""

import os
import random
import threading
import time

import pytest
import websockets

pytestmark = pytest.mark.threads

WANDERER = {"controller": "client", "params": {"on_contact": "slide", "eval_ticks": 10**9}}
RUNNER = {"controller": "raahn", "params": {"train_ticks": 10**9, "buffer_size": 200}}


class Load(threading.Thread):
    """Steps, saves, forks and deletes until the daemon dies, noting what each reply promised."""

    def __init__(self, daemon, generator):
        super().__init__()
        self.client, self.generator = daemon.connect(), generator
        self.session = self.client.create(seed=generator.randrange(1000), **WANDERER)
        self.passed = {0: (self.client.field(self.session, "hash"), 0)}
        self.saved, self.forks, self.deleted = 0, {}, []
        self.unanswered = None

    def run(self):
        try:
            while True:
                self.act()
        except (websockets.ConnectionClosed, OSError):
            pass

    def act(self):
        client, chance = self.client, self.generator.random()
        self.unanswered = {"action": self.generator.uniform(-1, 1)}
        step = client.call("session.step", session=self.session, fields="hash", **self.unanswered)
        self.passed[step["tick"]] = step["hash"], time.monotonic()
        if chance < 0.0005:
            self.saved = client.call("session.save", session=self.session)["tick"]
        elif chance < 0.001:
            tick = self.generator.choice(list(self.passed))
            self.forks[client.call("session.fork", session=self.session, tick=tick)["session"]] = (
                tick
            )
        elif chance < 0.0015 and self.forks:
            fork, _ = self.forks.popitem()
            client.call("session.delete", session=fork)
            self.deleted.append(fork)

    def check(self, client, killed_at):
        seen = client.call("session.observe", session=self.session, fields="hash")
        tick, last = seen["tick"], max(self.passed)
        assert tick >= self.saved
        if tick > last:  # the step under way was stored, and never answered
            assert tick == last + 1
            twin = client.call("session.fork", session=self.session, tick=last, temporary=True)
            step = client.call(
                "session.step", session=twin["session"], fields="hash", **self.unanswered
            )
            self.passed[tick] = step["hash"], killed_at
        assert seen["hash"] == self.passed[tick][0]
        if tick < last:
            refusal = client.refusal("session.step", session=self.session, action=0, at_tick=last)
            assert (refusal.kind, refusal.data["tick"]) == ("tick_mismatch", tick)
        for fork, fork_tick in self.forks.items():
            assert client.field(fork, "hash") == self.passed[fork_tick][0]
            assert client.field(fork, "hash", tick=fork_tick // 2) == self.passed[fork_tick // 2][0]
        for fork in self.deleted:
            assert client.refusal("session.get", session=fork).kind == "not_found"
        return killed_at - self.passed[tick + 1][1] if tick < last else 0


def test_kills_lose_nothing_saved_and_leave_true_hashes(start_daemon):
    generator = random.Random(1)
    daemon = start_daemon()
    with daemon.connect() as client:
        runner = client.create(seed=1, **RUNNER)
        client.call("session.run", session=runner, rate=5000)
        client.call("session.save", session=runner)

    losses = []
    for _ in range(int(os.environ.get("KILLS", "4"))):
        loads = [Load(daemon, random.Random(generator.random())) for _ in range(2)]
        for load in loads:
            load.start()
        time.sleep(generator.uniform(0, 1.3))
        killed_at = time.monotonic()
        daemon.kill()
        for load in loads:
            load.join()
        daemon = start_daemon()
        with daemon.connect() as client:
            losses += [load.check(client, killed_at) for load in loads]
            assert client.call("session.get", session=runner)["running"]
    print(f"the oldest lost step was {max(losses):.2f} s old")

    with daemon.connect() as client:
        tick = client.call("session.pause", session=runner)["tick"]
        plain = client.create(seed=1, temporary=True, **RUNNER)
        client.call("session.step", session=plain, ticks=tick)
        assert client.field(runner, "hash") == client.field(plain, "hash")

"""What the load tests share. Each has a `run(size)` that yields figures."""

import importlib
import multiprocessing
import resource
import sys
import tempfile
import time
from dataclasses import dataclass

from daemon import Client, Daemon
from lab import ENDLESS, enrol
from wire import Wire, call, frame


@dataclass
class Figure:
    what: str
    value: float
    least: float | None = None
    most: float | None = None
    is_timing: bool = False  # so no test asserts it

    def is_met(self):
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    def __str__(self):
        bounds = {">=": self.least, "<=": self.most}
        target = " ".join(f"{sign} {at:.5g}" for sign, at in bounds.items() if at is not None)
        verdict = "" if not target else "met" if self.is_met() else "MISSED"
        return f"{self.what:<68}{self.value:>10.5g}  {target:<12}{verdict}"


class Rig(Wire):
    """The real daemon, with the wire tests' means of watching it and of sending it raw bytes."""

    def __init__(self, *options, limits=()):
        def set_limits():
            for which, most in limits:
                resource.setrlimit(which, (most, most))

        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        self.folder = tempfile.TemporaryDirectory()
        self.daemon = Daemon(self.folder.name, *options, preexec_fn=set_limits)
        self.process = self.daemon.process
        self.address = "127.0.0.1", int(self.daemon.address.split(":")[1])

    def __exit__(self, *_):
        with self.folder:
            self.daemon.stop()

    def member(self, name):
        return enrol(self.daemon, name)

    def client(self, token):
        return Client(self.daemon.rpc_url, token, check=lambda *_: None)

    def signed_in(self, token):
        return self.websocket({"Authorization": f"Bearer {token}"})


def ask(raw, method, /, **params):
    raw.send(frame(call(method, **params)))
    return raw.message()["result"]


class Bystander:
    """Another user, in a process of their own, who steps a session 500 times a second."""

    def __init__(self, rig, token):
        self.pipe, theirs = multiprocessing.Pipe()
        raw = rig.signed_in(token)
        session = ask(raw, "session.create", world="maze", **ENDLESS)["session"]
        step = frame(call("session.step", session=session, action=1))
        self.process = multiprocessing.Process(target=self.work, args=(raw, step, theirs))
        self.process.daemon = True
        self.process.start()
        raw.close()
        theirs.close()

    @staticmethod
    def work(raw, step, pipe):
        waits = []
        while True:
            began = time.perf_counter()
            raw.send(step)
            assert b'"result"' in raw.frame()[1]
            waits.append(1000 * (time.perf_counter() - began))
            if pipe.poll(0.002):
                pipe.recv()
                pipe.send(sorted(waits))
                waits = []

    def waits(self):
        """Those since the last asking, in milliseconds and in order. Raises if a step failed."""
        self.pipe.send(None)
        return self.pipe.recv()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()


def percentile(ordered, share):
    return ordered[int(share * (len(ordered) - 1))]


if __name__ == "__main__":
    all_met = True
    for figure in importlib.import_module(sys.argv[1]).run(*map(int, sys.argv[2:])):
        print(figure, flush=True)
        all_met &= figure.is_met()
    sys.exit(not all_met)

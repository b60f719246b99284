"""What a case is, and the daemon that it is set up on."""

import itertools
import shutil
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import orjson
from daemon import Daemon

from .clients import WebSocket, encode

CLIENT = {"world": "maze", "controller": "client"}
ROW_BYTES = 100  # what a commit writes if it has next to nothing to say


@dataclass
class Floor:
    """The work that a call cannot do without, beside reading it and sending its reply."""

    parses: bool = False  # the request is large enough for that to count
    prints: bool = False  # the reply holds values that the call has just read or made
    spec: dict = field(default_factory=lambda: CLIENT)  # of the next seven
    models: int = 0
    starts: int = 0  # of episodes
    copies: int = 0  # of the state, into new memory
    ticks: int = 0
    turns: Sequence[float] = ()  # one for each tick in turn, of a `client`
    moves: int = 0  # of the robot, by hand
    hashes: int = 0
    commit: int = 0  # bytes that must be on disk before the reply
    rows: int = 1  # of that many bytes each: one for each thing that the call adds or deletes

    def __str__(self):
        named = {"parses": "parse", "models": "model", "starts": "start", "copies": "copy"}
        named |= {"ticks": "ticks", "moves": "moves", "hashes": "hash", "commit": "commit"}
        named |= {"prints": "print"}
        return ", ".join(["socket", *(word for key, word in named.items() if getattr(self, key))])


@dataclass
class Case:
    method: str
    size: str
    params: dict | Callable[[], dict]  # a function may first make what the call uses up
    floor: Floor = field(default_factory=Floor)
    most: int = 200  # calls in a row
    by_post: bool = True

    def calls(self, count):
        draw = self.params if callable(self.params) else lambda: self.params
        return [(self.method, draw()) for _ in range(count)]


class Lab:
    def __init__(self, folder):
        self.data = folder / "data"
        self.names = (f"name {number}" for number in itertools.count())
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.daemon.kill()
        shutil.rmtree(self.data)

    def start(self):
        self.daemon = Daemon(self.data)
        host, port = self.daemon.address.split(":")
        self.address = host, int(port)
        self.act_as(self.daemon.token)

    def restart(self):
        self.daemon.stop()
        self.start()

    def act_as(self, token):
        """The calls that follow are this user's, the timed ones too."""
        self.token = token
        self.socket = WebSocket(self.address, token).upgrade()

    def call(self, method, /, **params):
        reply = orjson.loads(self.socket.exchange(encode(method, params)))
        assert "result" in reply, (method, reply)
        return reply["result"]

    def call_many(self, method, all_params):
        results = []
        for first in range(0, len(all_params), 250):
            calls = b",".join(encode(method, params) for params in all_params[first : first + 250])
            replies = orjson.loads(self.socket.exchange(b"[%s]" % calls))
            assert all("result" in reply for reply in replies), (method, replies[-1])
            results += [reply["result"] for reply in replies]
        return results

    def repeat(self, method, all_params, times):
        """The same up to 1,000 calls again and again, with no time spent on their replies."""
        batch = b"[%s]" % b",".join(encode(method, params) for params in all_params)
        for _ in range(times):
            assert b'"error"' not in self.socket.exchange(batch)

    def make(self, kind, **spec):
        """A new session or group, as the parameter that names it."""
        return {kind: self.call(f"{kind}.create", **spec)[kind]}

    def finish(self, **spec):
        """An experiment that has run, as the parameter that names it."""
        named = {"experiment": self.call("experiment.start", spec=spec)["experiment"]}
        while self.call("experiment.status", **named)["state"] != "finished":
            time.sleep(0.001)
        return named

    def ticks_from_checkpoint(self, session, tick):
        self.call("session.save", **session)
        query = "SELECT max(tick) FROM checkpoints WHERE session = ? AND tick <= ?"
        with closing(sqlite3.connect(f"file:{self.data}/hebbd.sqlite?mode=ro", uri=True)) as store:
            return tick - store.execute(query, (int(session["session"], 16), tick)).fetchone()[0]

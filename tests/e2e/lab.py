"""Users, and things for them to own, for the tests of a shared daemon."""

import itertools
import json
import urllib.error
import urllib.request

from daemon import PATIENCE, eventually
from websockets.exceptions import ConnectionClosed

NAMED = ("map", "rule")
KINDS = ("session", "group", "experiment", *NAMED)
ROOM = {
    "walls": [[0, 0, 900, 0], [900, 0, 900, 900], [900, 900, 0, 900], [0, 900, 0, 0]],
    "start": {"x": 450, "y": 450, "heading": 0},
}
SMALL_SPEC = {"world": "arena", "trials": 2, "params": {"time_limit": 1}}
# It circles for as long as any test cares to wait.
ENDLESS = {"controller": "client", "params": {"on_contact": "slide", "eval_ticks": 10**8}}
# Minutes of work, in a step of 10**7 ticks.
SLOW_GROUP = {"world": "maze", "count": 4, "params": {"features": 100, "train_ticks": 10**9}}

RULE = """import numpy as np
import hebbd


class Drift(hebbd.Rule):
    \"\"\"Turns by what it has seen so far.\"\"\"

    rate = 0.01

    def __init__(self, trial):
        self.weights = np.zeros(trial.observation_size)
        self._moves = 0

    def act(self, observation):
        return np.tanh(observation @ self.weights)

    def learn(self, step):
        self.weights += self.rate * step.observation
        self._moves += 1
"""

numbers = itertools.count()


def enrol(daemon, name, role="member", **quotas):
    """Adds a user, and returns their token."""
    with daemon.connect() as owner:
        token = owner.call("user.add", name=name, role=role)["token"]
        if quotas:
            owner.call("user.set", name=name, quotas=quotas)
    return token


def make(client, kind, **more):
    """Something new of the client's, as the parameters that name it to anyone."""
    if kind == "session":
        return {kind: client.create("arena", **more)}
    if kind == "group":
        return {kind: client.call("group.create", world="arena", count=2, **more)["group"]}
    if kind in NAMED:
        content = {"map": ROOM} if kind == "map" else {"source": RULE}
        stored = client.call(f"{kind}.put", name=f"{kind} {next(numbers)}", **content)
        return {kind: f"{stored['owner']}/{stored['name']}"}
    thing = {kind: client.call("experiment.start", spec=SMALL_SPEC)["experiment"]}
    eventually(lambda: client.call("experiment.status", **thing)["state"] == "finished")
    return thing


def listed(client, kind, **params):
    """Each thing of a kind that the client is shown, and its owner."""
    if kind in NAMED:
        rows = [row for row in client.call(f"{kind}.list")[f"{kind}s"] if row["owner"]]
        return {f"{row['owner']}/{row['name'].split('/')[-1]}": row["owner"] for row in rows}
    owners = {}
    while True:
        page = client.call(f"{kind}.list", **params)
        owners |= {row[kind]: row["owner"] for row in page[f"{kind}s"]}
        if not page["next"]:
            return owners
        params["after"] = page["next"]


def closing(client):
    """Waits for the daemon to close the client, and returns its code and reason."""
    try:
        while True:
            client.receive()
    except ConnectionClosed as closed:
        return closed.rcvd.code, closed.rcvd.reason


def http(url, token=None, message=None, context=None, **headers):
    """The status and the body."""
    if token:
        headers["Authorization"] = f"Bearer {token}"
    request = urllib.request.Request(url, message and json.dumps(message).encode(), headers)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )
    try:
        with opener.open(request, timeout=PATIENCE) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def post(daemon, token, method, /, **params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    status, body = http(daemon.url + "rpc", token, call)
    return status, json.loads(body)

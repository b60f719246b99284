"""Server CPU time for each kind of traffic, small and large, on the real daemon.

The floor is a bare socket that takes as many bytes and sends hebbd's own reply, parsing and
printing nothing. Where the work is mostly numbers in JSON, no server can come near that, so hebbd
is held against Node `ws` instead: it parses the same request and prints the same reply, and
simulates nothing. Client and servers share a core and take turns, as in remote_step.py.

Any arguments are words that choose rows.
"""

import contextlib
import json
import re
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pybase64
import remote_step as wire
from measure import cpu_seconds, report
from remote_step import TOKEN, UPGRADE, UPGRADED, ask, call, frame, framed, receive, request, text

ROUNDS, ROUND_SECONDS, WARMING_SECONDS = 5, 0.06, 0.25
RANDOM = np.random.default_rng(0)
ENDLESS = {"on_contact": "slide", "eval_ticks": 1_000_000}
BY_CJSON = "cJSON takes a malloc and a strtod for each number"
FLOOR, NODE = "a bare socket", "Node ws"


def microseconds(server, once):
    count, start, end = 0, cpu_seconds(server.process), time.monotonic() + ROUND_SECONDS
    while time.monotonic() < end:
        once()
        count += 1
    return (cpu_seconds(server.process) - start) / count * 1e6


def compare(drive, hebbd, peer):
    """`drive(server)` gives a function that does the work once."""
    with peer as other:
        sides = [(server, drive(server)) for server in (hebbd, other)]
        for server, once in sides:  # by its own clock, so that Node's JIT is done on a busy machine
            end = cpu_seconds(server.process) + WARMING_SECONDS
            while cpu_seconds(server.process) < end:
                once()
        rounds = [[microseconds(*side) for side in sides] for _ in range(ROUNDS)]
    return map(statistics.median, zip(*rounds, strict=True))


def make(hebbd, kind="session", controller="client", params=ENDLESS, **more):
    spec = {"world": "maze", "controller": controller, "params": params, "seed": 1} | more
    with hebbd.connect() as connection:
        return {kind: ask(connection, call(f"{kind}.create", **spec))[kind]}


@contextlib.contextmanager
def node(reply):
    answers = reply if isinstance(reply, list) else [reply]
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(text([answer["result"] for answer in answers]))
        with wire.started("node", wire.SOURCES / "node_ws.cjs", "PORT", Path(file.name)) as server:
            yield server


def over_websocket(hebbd, peer, message):
    asking = frame(message)

    def drive(server):
        connection = server.connect()
        return lambda: connection.sendall(asking) or receive(connection)

    reply = drive(hebbd)()
    assert b'"error"' not in reply, reply[:300]
    floor = wire.bare((1, UPGRADED), (len(asking), framed(reply)))
    return compare(drive, hebbd, node(json.loads(reply)) if peer == NODE else floor)


def step(ray_count=11):
    def message(hebbd):
        session = make(hebbd, params=ENDLESS | {"ray_count": ray_count}, temporary=True)
        return request("session.step", **session, action=[0.1])

    return message


def calls(message):
    return lambda hebbd, peer: over_websocket(hebbd, peer, message(hebbd))


def batch(count):
    return calls(
        lambda hebbd: [request("session.step", **make(hebbd, params=ENDLESS), action=0.1)] * count
    )


def weights(features):
    def message(hebbd):
        session = make(hebbd, controller="raahn", params={"features": features})
        return request("session.observe", **session, fields=["network"])

    return calls(message)


def upload(walls):
    """As many numbers as a map has, for a session that does not exist: so they are only read."""
    lines = RANDOM.uniform(0, 4000, (walls, 4)).round(2).tolist()
    unanswered = request("session.set", session="0" * 16, network={"weights": lines})
    del unanswered["id"]
    return calls(lambda hebbd: [unanswered, step()(hebbd)])


def group_step(count, encoding):
    def message(hebbd):
        group = make(hebbd, "group", params={"random_start": True}, count=count, temporary=True)
        turns = RANDOM.uniform(-0.3, 0.3, count).round(4)
        packed = pybase64.b64encode_as_string(turns.astype("<f4").data)
        actions = packed if encoding == "base64" else turns.tolist()
        return request("group.step", **group, actions=actions, encoding=encoding)

    return calls(message)


def read_response(connection):
    data = connection.recv(1 << 16)
    head, _, body = data.partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200"), data
    missing = int(re.search(rb"Content-Length: (\d+)", head)[1]) - len(body)
    return data + (connection.recv(missing, socket.MSG_WAITALL) if missing else b"")


def over_http(hebbd, asking, keep_alive):
    def drive(server):
        kept = server.dial()

        def once():
            with contextlib.nullcontext(kept) if keep_alive else server.dial() as connection:
                connection.sendall(asking)
                return read_response(connection)

        return once

    return compare(drive, hebbd, wire.bare((len(asking), drive(hebbd)())))


def post(keep_alive):
    def measure(hebbd, _):
        body = text(step()(hebbd))
        head = f"POST /rpc HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer {TOKEN}\r\n"
        head += f"Content-Length: {len(body)}\r\n\r\n"
        return over_http(hebbd, head.encode() + body, keep_alive)

    return measure


def get(path):
    asking = f"GET {path} HTTP/1.1\r\nHost: h\r\nAccept-Encoding: gzip\r\n\r\n".encode()
    return lambda hebbd, _: over_http(hebbd, asking, keep_alive=True)


def log_in(hebbd, _):
    upgrade = re.sub(rb"Authorization.*\n", b"", UPGRADE % b"/rpc")
    login = call("auth.login", token=TOKEN)

    def once(server):
        with server.dial() as connection:
            connection.sendall(upgrade)
            upgraded = connection.recv(4096)
            connection.sendall(login)
            return (1, upgraded), (1, framed(receive(connection)))

    return compare(lambda server: lambda: once(server), hebbd, wire.bare(*once(hebbd)))


def next_frame(connection):
    while b"session.frame" not in (data := connection.recv(65536)):
        assert data
    return data


def watch(viewers):
    def measure(hebbd, _):
        message = step()(hebbd)
        subscribe = call(
            "session.subscribe",
            session=message["params"]["session"],
            max_hz=1000,
            fields=["pose", "sensors"],
        )
        del message["id"]
        moving = frame(message)

        def drive(server):
            crowd = [server.connect() for _ in range(viewers)]
            for connection in crowd if server is hebbd else []:
                connection.sendall(subscribe)
                next_frame(connection)
            return lambda: crowd[0].sendall(moving) or [*map(next_frame, crowd)][-1]

        floor = wire.bare((1, UPGRADED), (1, drive(hebbd)()), to="all")
        return compare(drive, hebbd, floor)

    return measure


# The work, how it is measured, what it is held against, and why it may be far from that.
ROWS = [
    ("a step over POST, with keep-alive", post(keep_alive=True), FLOOR, ""),
    ("a step over POST, on a new connection", post(keep_alive=False), FLOOR, ""),
    (
        "connecting a WebSocket and logging in",
        log_in,
        FLOOR,
        "libwebsockets takes the socket over, and reads the request anew",
    ),
    ("serving the page's script", get("/main.js"), FLOOR, ""),
    ("a frame for 20 subscribers", watch(20), FLOOR, "it includes a step and a timer"),
    ("a frame for 400 subscribers", watch(400), FLOOR, ""),
    ("a step with 360 rays", calls(step(ray_count=360)), NODE, ""),
    ("a batch of 1,000 steps", batch(1000), NODE, ""),
    ("sending the weights of 1,000 features", weights(1000), NODE, ""),
    ("reading a message of 1,000 walls", upload(1000), NODE, BY_CJSON),
    ("reading a message of 100,000 walls", upload(100_000), NODE, BY_CJSON),
    ("a step of a group of 4,096, in JSON", group_step(4096, "json"), NODE, ""),
    ("a step of a group of 256, in base64", group_step(256, "base64"), NODE, ""),
    ("a step of a group of 4,096, in base64", group_step(4096, "base64"), NODE, ""),
]


def main():
    wire.install_peers()
    wire.share_one_core()
    for work, measure, peer, reason in ROWS:
        if re.search("|".join(sys.argv[1:]), work):
            with wire.daemon() as hebbd:
                ours, theirs = measure(hebbd, peer)
            figures = f"{ours:,.1f} µs", peer, f"{theirs:,.1f} µs"
            report(f"server CPU for {work}", *figures, ours / theirs, "< 3", reason)


if __name__ == "__main__":
    main()

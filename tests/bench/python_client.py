"""The Python client's own CPU time, from its arguments to NumPy arrays or a DataFrame.

The floor makes the same calls on the same daemon, plainly: orjson prints each request and parses
each reply, on a bare socket, with no mask, no retry and no arrays. The client can beat it on a
large group, whose base64 it does not parse.
"""

import statistics
import time
from unittest import mock

import hebbd
import numpy as np
import orjson
from hebbd.channel import Channel
from measure import report
from remote_step import TOKEN, daemon, frame_head, receive, share_one_core

ROUNDS, ROUND_SECONDS = 5, 0.06
ENDLESS = {"on_contact": "slide", "eval_ticks": 1_000_000}


def step(client, ray_count):
    params = ENDLESS | {"ray_count": ray_count}
    session = client.create("maze", "client", params=params, temporary=True)
    return lambda: session.step(0.1)


def group_step(client, count):
    group = client.create_group("maze", "client", count=count, params=ENDLESS, temporary=True)
    actions = np.full(count, 0.1)
    return lambda: group.step(actions)


def read_weights(client, features):
    session = client.create("maze", params={"features": features}, temporary=True)
    return lambda: session["network"]


def write_weights(client, features):
    session = client.create("maze", params={"features": features}, temporary=True)
    network = session["network"]
    return lambda: session.set(network=network)


def table(client, ticks):
    session = client.create("maze", "hebb", temporary=True)
    session.step(ticks=ticks)
    return lambda: session.table(["pose", "observation", "modulation"])


def trials(client, count):
    spec = {"world": "arena", "params": {"time_limit": 1}, "trials": count}
    experiment = client.start(spec)
    experiment.wait(progress=False)
    return lambda: experiment.results().trials


# The work, what makes it, at which sizes, and why it may be far from the floor.
ROWS = [
    ("a step with {:,} rays", step, (11, 360), ""),
    ("a step of a group of {:,}", group_step, (16, 4096), ""),
    ("the weights of {:,} features as arrays", read_weights, (1000,), ""),
    ("setting the weights of {:,} features", write_weights, (1000,), ""),
    ("{:,} ticks as a DataFrame", table, (100, 10_000), "pandas' fixed cost for 48 columns"),
    ("{:,} trials as a DataFrame", trials, (100, 30_000), "pandas must turn rows into columns"),
]


def plainly(connection, once):
    with mock.patch.object(Channel, "send", autospec=True, side_effect=Channel.send) as send:
        once()
    requests = [orjson.loads(sent.args[1]) for sent in send.call_args_list]
    for request in requests:
        for guard in "at_tick", "at_step":
            request["params"].pop(guard, None)

    def again():
        for request in requests:
            text = orjson.dumps(request)
            connection.sendall(frame_head(len(text), bytes(4)) + text)
            assert "result" in orjson.loads(receive(connection))

    return again


def microseconds(once):
    once()  # the other side may have moved the session
    count, start, end = 0, time.process_time(), time.monotonic() + ROUND_SECONDS
    while time.monotonic() < end:
        once()
        count += 1
    return (time.process_time() - start) / count * 1e6


def main():
    share_one_core()
    with daemon() as server, server.connect() as plain:
        client = hebbd.connect(f"127.0.0.1:{server.port}", TOKEN)
        for work, make, sizes, reason in ROWS:
            for size in sizes:
                once = make(client, size)
                sides = once, plainly(plain, once)
                rounds = [[*map(microseconds, sides)] for _ in range(ROUNDS)]
                ours, floor = map(statistics.median, zip(*rounds, strict=True))
                figures = f"{ours:,.1f} µs", "a plain socket with orjson", f"{floor:,.1f} µs"
                name = f"Python's own time for {work.format(size)}"
                report(name, *figures, ours / floor, "< 3", reason)


if __name__ == "__main__":
    main()

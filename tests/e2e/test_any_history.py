"""A seeded property: however a session got where it is, it has the hashes of a plain run."""

import random

import pytest

pytestmark = pytest.mark.threads

SPECS = [
    {"world": "maze", "controller": "client", "params": {"on_contact": "slide"}},
    {"world": "maze", "controller": "raahn", "params": {"train_ticks": 4000, "on_contact": "stop"}},
    {"world": "maze", "controller": "hebb", "params": {"train_ticks": 10**6}},
    {"world": "arena", "controller": "fnn", "params": {}},
    {"world": "arena", "controller": "client", "params": {}},
    {"world": "arena", "controller": "snn_modular", "params": {}},
]


def draw_call(generator, spec, ended):
    kind = generator.choice(["reset"] if ended else ["step"] * 5 + ["set", "set", "reset"])
    if kind == "reset":
        seeded = {"seed": generator.randrange(1000)} if generator.random() < 0.5 else {}
        return "session.reset", {"keep_weights": generator.random() < 0.5, **seeded}
    if kind == "set" and generator.random() < 0.5:
        name = "ray_length" if spec["world"] == "maze" else "sound_noise"
        value = generator.uniform(150, 250) if name == "ray_length" else generator.random()
        return "session.set", {"params": {name: value}}
    if kind == "set":
        return "session.set", {"pose": {"heading": generator.uniform(-3, 3)}}
    longest = 60000 if spec["controller"] == "hebb" else 1500
    step = {"ticks": generator.choice([1, 1, 7, generator.randrange(1, longest)])}
    if spec["controller"] == "client":
        step["action"] = (
            generator.uniform(-1, 1) if spec["world"] == "maze" else generator.randrange(4)
        )
    return "session.step", step


def has_ended(client, session):
    return client.call("session.get", session=session)["outcome"] is not None


def plain_run(client, spec, log):
    """The hash after these calls, on a new session that is never stored, forked or replayed."""
    session = client.create(**spec, temporary=True)
    for end, (method, params) in log:
        assert client.call(method, session=session, **params)["tick"] == end
    return client.field(session, "hash")


class Line:
    """A session, and the calls that a plain run would need to get there: (end tick, call)."""

    def __init__(self, session, log=()):
        self.session, self.log = session, list(log)

    @property
    def tick(self):
        return self.log[-1][0] if self.log else 0

    def log_until(self, tick):
        log, start = [], 0
        for end, (method, params) in self.log:
            if end <= tick:
                log.append((end, (method, params)))
            elif start < tick:
                log.append((tick, (method, params | {"ticks": tick - start})))
            start = end
        return log


@pytest.mark.parametrize("seed", range(12))
def test_any_history_ends_at_the_hash_of_a_plain_run(start_daemon, seed):
    generator = random.Random(seed)
    spec = SPECS[seed % len(SPECS)] | {"seed": seed}
    daemon = start_daemon("--idle-seconds", 0)
    client = daemon.connect()
    lines = [Line(client.create(**spec))]

    for _ in range(45):
        line = generator.choice(lines[-2:])
        what = generator.choice(["call"] * 12 + ["fork"] * 4 + ["export", "restart", "delete"])
        if what == "call":
            call = draw_call(generator, spec, has_ended(client, line.session))
            line.log.append((client.call(call[0], session=line.session, **call[1])["tick"], call))
        elif what == "fork":
            tick = generator.choice(
                [generator.randint(0, line.tick), *(end for end, _ in line.log[-2:])]
            )
            fork = client.call("session.fork", session=line.session, tick=tick)
            lines.append(Line(fork["session"], line.log_until(tick)))
        elif what == "export":
            recording = client.call("session.export", session=line.session)
            lines.append(Line(client.call("session.create", **recording)["session"], line.log))
        elif what == "delete" and len(lines) > 1:
            client.call(
                "session.delete", session=lines.pop(generator.randrange(len(lines))).session
            )
        elif what == "restart":
            client.socket.close()
            daemon.stop()
            daemon = start_daemon("--idle-seconds", 0)
            client = daemon.connect()

    with client:
        for line in lines[-4:]:
            assert client.field(line.session, "tick") == line.tick
            for tick in (line.tick, generator.randint(0, line.tick)):
                expected = plain_run(client, spec, line.log_until(tick))
                assert client.field(line.session, "hash", tick=tick) == expected

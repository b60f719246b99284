"""Mixed load. Whatever a round makes it removes, so memory and descriptors should stay flat."""

import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from daemon import eventually
from lab import ENDLESS, ROOM, SMALL_SPEC, http, post
from rig import Figure, Rig
from wire import UPGRADE, call, frame, head

SAMPLES = 40


def learn(rig, client, token, dice):
    session = client.create(dice.choice(["maze", "arena"]), temporary=dice.random() < 0.5)
    client.call("session.step", session=session, ticks=dice.randrange(1, 2000))
    client.call("session.reset", session=session, keep_weights=True)
    client.call("session.trace", session=session, fields=["pose"], every=7)
    recording = client.call("session.export", session=session)["recording"]
    fork = client.call("session.fork", session=session, tick=1)["session"]
    copy = client.call("session.create", recording=recording)["session"]
    for each in (session, fork, copy):
        client.call("session.delete", session=each)


def show(rig, client, token, dice):
    session = client.create("maze", **ENDLESS)
    client.call("session.run", session=session, action=1, rate=1000)
    client.call("share.set", session=session, all=True)
    with rig.client(client.call("share.link", session=session)["token"]) as guest:
        guest.call("session.subscribe", session=session, max_hz=100)
        for _ in range(3):
            guest.notification()
        client.call("session.delete", session=session)


def train(rig, client, token, dice):
    group = client.call("group.create", world="arena", count=16, temporary=dice.random() < 0.5)
    for _ in range(10):
        client.call("group.step", group=group["group"], ticks=5)
    client.call("group.delete", group=group["group"])


def sweep(rig, client, token, dice):
    named = {"experiment": client.call("experiment.start", spec=SMALL_SPEC)["experiment"]}
    eventually(lambda: client.call("experiment.status", **named)["state"] == "finished")
    client.call("experiment.results", **named)
    client.call("experiment.delete", **named)


def draw(rig, client, token, dice):
    walls = [[1000 + i, dice.random(), 1000 + i, 9] for i in range(dice.randrange(1, 900))]
    client.call("map.put", name="room", map=ROOM | {"walls": walls})
    client.call("session.delete", session=client.create("maze", controller="client", map="room"))
    client.call("map.delete", name="room")


def blunder(rig, client, token, dice):
    client.refusal("session.create", world="maze", params={"ray_count": -1})
    assert post(rig.daemon, "wrong", "server.info")[0] == 401
    assert http(rig.daemon.url + "metrics", token)[0] == 200
    with rig.raw() as raw:
        raw.send(head("GET", "/rpc", UPGRADE)[: dice.randrange(1, 150)])
    raw = rig.signed_in(token)
    raw.send(frame(call("session.list")) * 20)
    raw.reset()


def visit(rig, client, token, dice):
    name = f"visitor {dice.random()}"
    with rig.client(rig.member(name)) as visitor:
        visitor.create("arena")
        post(rig.daemon, rig.daemon.token, "user.remove", name=name, work="delete")[1]["result"]


def work(rig, index, stop):
    token, dice, rounds = rig.member(f"member {index}"), random.Random(index), 0
    chores = [learn, show, train, sweep, draw, blunder]
    while not stop.is_set():
        with rig.client(token) as client:
            for chore in dice.sample(chores, len(chores)) + [visit] * (rounds % 10 == 0):
                chore(rig, client, token, dice)
        rounds += 1
    return rounds


def run(seconds=1200):
    stop = threading.Event()
    with Rig() as rig, ThreadPoolExecutor() as pool:
        at_rest = rig.descriptors()
        workers = [pool.submit(work, rig, index, stop) for index in range(4)]
        sizes = []
        try:
            while len(sizes) < SAMPLES and not any(worker.done() for worker in workers):
                time.sleep(seconds / SAMPLES)
                sizes.append(rig.megabytes("VmRSS"))
        finally:
            stop.set()
        yield Figure("rounds, each of about 60 calls", sum(w.result() for w in workers), least=4)
        yield Figure("the daemon's CPU seconds", rig.cpu_ticks() / 100)
        quarter = SAMPLES // 4
        early, late = (statistics.median(sizes[i * quarter :][:quarter]) for i in (1, 3))
        yield Figure("MiB resident in the second quarter", early)
        yield Figure("and in the last", late, most=1.1 * early, is_timing=seconds < 60)
        time.sleep(1)
        yield Figure("descriptors gained", rig.descriptors() - at_rest, most=0)
        with rig.client(rig.daemon.token) as owner:
            members = [u for u in owner.call("user.list")["users"] if u["role"] == "member"]
        left = sum(sum(member["usage"].values()) for member in members)
        yield Figure("sessions, bytes and so on still counted against members", left, most=0)
        yield Figure(
            "warnings and errors logged",
            rig.daemon.log().count("\n") - rig.daemon.log().count('"info"'),
            most=0,
        )

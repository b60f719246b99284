"""Clients that behave badly, one kind after another, while another user works."""

import contextlib
import resource
import time

from rig import Bystander, Figure, Rig, ask, percentile
from wire import UPGRADE, call, frame, head

DESCRIPTORS = 1000
MEMORY_CAP = 1 << 30
GAIN_MAX = 20  # MiB
ROUNDS_MAX = 5


def push(raw, data):
    """Sends what the daemon will take now. The rest is returned, to be sent first next time."""
    raw.socket.setblocking(False)
    try:
        return data[raw.socket.send(data) :]
    except (BlockingIOError, ConnectionError):
        return data


def keep_sending(clients, message, seconds, reading):
    unsent = dict.fromkeys(clients, b"")
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for raw in clients:
            unsent[raw] = push(raw, unsent[raw] or message)
            with contextlib.suppress(BlockingIOError, ConnectionError):
                while reading and raw.socket.recv(1 << 20):
                    pass
        time.sleep(0.001)


# Each opens its clients, and then misbehaves for as long as it is asked, each time it is resumed.
def never_read(rig, token):
    clients = [rig.signed_in(token) for _ in range(20)]
    yield clients
    while seconds := (yield):
        keep_sending(clients, frame(call("rpc.discover")) * 1000, seconds, reading=False)


def send_a_byte_a_second(rig, token):
    clients = [rig.raw() for _ in range(200)] + [rig.signed_in(token) for _ in range(200)]
    scripts = [iter(head("GET", "/rpc", UPGRADE)) for _ in range(200)]
    scripts += [iter(frame(b" " * 1000)) for _ in range(200)]
    yield clients
    while seconds := (yield):
        for _ in range(int(seconds) or 1):
            for raw, script in zip(clients, scripts, strict=True):
                push(raw, bytes([next(script)]))
            time.sleep(min(seconds, 1))


def never_log_in(rig, token):
    yield [rig.websocket({}) for _ in range(500)]
    while seconds := (yield):
        time.sleep(seconds)


def use_up_descriptors(rig, token):
    yield [rig.raw() for _ in range(2 * DESCRIPTORS)]
    while seconds := (yield):
        time.sleep(seconds)


def flood(rig, token):
    clients = [rig.signed_in(token) for _ in range(8)]
    session = ask(clients[0], "session.create", world="arena", temporary=True)["session"]
    calls = [call("session.reset", session=session), call("nonsense"), call("session.list"), b"{"]
    yield clients
    while seconds := (yield):
        keep_sending(clients, b"".join(map(frame, calls)) * 500, seconds, reading=True)


def measure_round(rig, abusers, bystander, seconds):
    megabytes, ticks = rig.megabytes("VmRSS"), rig.cpu_ticks()
    bystander.waits()
    abusers.send(seconds)
    busy = (rig.cpu_ticks() - ticks) / seconds
    return rig.megabytes("VmRSS") - megabytes, busy, bystander.waits()


def endure(rig, abuse, seconds):
    name = abuse.__name__.replace("_", " ")
    newcomer = rig.member(f"after {name}")
    with Bystander(rig, rig.member(f"beside {name}")) as bystander:
        abusers = abuse(rig, rig.member(name))
        clients = next(abusers)
        next(abusers)
        abusers.send(seconds / 2)
        # On a busy machine the buffers may still be filling. A leak would grow in every round.
        for _ in range(ROUNDS_MAX):
            gained, busy, waits = measure_round(rig, abusers, bystander, seconds / 2)
            if gained <= GAIN_MAX:
                break
        with rig.signed_in(newcomer) as raw:
            served = ask(raw, "session.create", world="arena")["tick"] == 0
    yield Figure(f"{name}: a newcomer is served", served, least=1)
    yield Figure(f"{name}: MiB resident", rig.megabytes("VmRSS"), most=150)
    yield Figure(f"{name}: MiB gained once buffers are full", gained, most=GAIN_MAX)
    if abuse is not flood:
        yield Figure(f"{name}: % of a core, with the other's steps", busy, most=15, is_timing=True)
    wait = percentile(waits, 0.99)
    yield Figure(f"{name}: the other's 99th percentile, ms", wait, most=20, is_timing=True)
    for raw in clients:
        raw.reset()


def run(milliseconds=10000):
    limits = [(resource.RLIMIT_NOFILE, DESCRIPTORS), (resource.RLIMIT_DATA, MEMORY_CAP)]
    for abuse in (never_read, send_a_byte_a_second, never_log_in, use_up_descriptors, flood):
        with Rig(limits=limits) as rig:
            yield from endure(rig, abuse, milliseconds / 1000)

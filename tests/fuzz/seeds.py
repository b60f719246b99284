"""Sound inputs for each fuzzer to start from, made by the daemon where they depend on its bits."""

import io
import json
import re
import sys
import tempfile
from pathlib import Path

from daemon import Daemon, hebbd
from PIL import Image
from random_rules import random_rule
from wire import BEARER, CLOSE, CONTINUATION, PING, UPGRADE, call, encode, frame, head, post

ROOM = {
    "walls": [[0, 0, 400, 0], [400, 0, 400, 400], [400, 400, 0, 400], [0, 400, 0, 0]],
    "start": {"x": 200, "y": 200, "heading": 0},
    "goal": {"x": 300, "y": 300, "radius": 20},
    "crumbs": [[100, 100]],
}
READINGS = "x_mm,y_mm,heading,light,sound\n" + "".join(
    f"{x},{-y},{heading},0.{x + 1},0.{y + 1}\n"
    for x in (0, 500)
    for y in (0, 500)
    for heading in (0, 120, 240)
)
RAAHN = (
    '<?xml version="1.0"?><Map><Robot><X>5</X><Y>5</Y><Angle>0</Angle></Robot>'
    '<Entity Type="Wall"><X>0</X><Y>0</Y><RelX>9</RelX><RelY>0</RelY></Entity>'
    '<Entity Type="Point"><X>3</X><Y>3</Y></Entity></Map>'
)
NOVELTY = "2\n30 22\n0\n270 100\n5 5 295 5 # a wall\n295 5 295 135\n"
MICROMOUSE = "o---o---o\n| G     |\no---o   o\n| S     |\no---o---o\n"
ROS = b"""image: a.pgm
resolution: 0.05
origin: [-1, 2, 0.5]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
mode: trinary
"""


def pictures():
    room = Image.new("L", (12, 9), 254)
    room.paste(0, (4, 0, 5, 5))
    for mode, format in [("1", "PPM"), ("L", "PPM"), ("RGB", "PPM"), ("P", "PNG"), ("LA", "PNG")]:
        stream = io.BytesIO()
        room.convert(mode).save(stream, format)
        yield stream.getvalue()
    yield b"P1 3 2 010 000"
    yield b"P2 3 2 9 9 0 9 9 9 9"


def controllers(client):
    for world in client.call("server.info")["worlds"]:
        for controller in world["controllers"]:
            yield {"world": world["name"], "controller": controller["name"]}, controller


def maps(client):
    readings = client.call("map.convert", map=READINGS)["map"]
    track = client.call("map.get", name="two-detours")["map"]
    tables = [READINGS, READINGS.replace(",", ";"), READINGS.replace("heading", "phi")]
    ros = [ROS + b"\f\n" + picture for picture in pictures()]
    return [ROOM, readings, track, *tables, RAAHN, NOVELTY, MICROMOUSE, *pictures(), *ros]


def specs(client):
    names = [line.split()[0] for line in hebbd("spec").stdout.splitlines()]
    small = {"world": "maze", "map": ROOM, "seed": 1, "axes": {"ray_count": [3, 5]}}
    return [small, *(json.loads(hebbd("spec", name).stdout) for name in names)]


def recordings(client):
    for spec, controller in controllers(client):
        if spec["world"] == "maze":
            if not controller["takes_actions"]:
                spec["params"] = {"train_ticks": 0}
            spec["map"] = ROOM
        session = client.create(**spec, seed=1, temporary=True)
        action = {"action": 1} if controller["takes_actions"] else {}
        client.call("session.step", session=session, ticks=2, **action)
        client.call("session.set", session=session, pose=client.field(session, "pose", tick=0))
        client.call("session.reset", session=session, keep_weights=True)
        client.call("session.step", session=session, **action)
        for start in (0, 1):
            yield client.call("session.export", session=session, **{"from": start})["recording"]


def requests(client):
    for method in client.call("rpc.discover")["methods"]:
        yield call(method["name"], **{p["name"]: "1" for p in method["params"] if "required" in p})
    yield call("session.create", world="maze", controller="client", map=ROOM)
    for spec, controller in controllers(client):
        params = {p["name"]: p["default"] for p in controller["params"]}
        session = client.create(**spec, temporary=True)
        seen = client.call("session.observe", session=session)
        change = {name: seen[name] for name in ("pose", "network") if seen.get(name)}
        yield call("session.create", **spec, params=params)
        yield [
            call("session.create", **spec),
            call("session.set", session="1", **change),
            call("session.fork", session="1", controller="client"),
            call("session.observe", session="1", fields=[f["name"] for f in controller["fields"]]),
        ]


def connections(client):
    asking = call("server.info")
    chunk = encode(asking)
    browser = {"Origin": "https://lab.example", "Accept-Encoding": "gzip;q=1", "If-None-Match": "*"}
    streamed = BEARER | {"Transfer-Encoding": "chunked", "Expect": "100-continue"}
    fragments = frame(b"[", final=False) + frame(b"hi", PING) + frame(b"1]", CONTINUATION)
    return [
        head("GET", "/", browser) + head("HEAD", "http://h/healthz?a", {"Connection": "close"}),
        head("GET", "/metrics", BEARER | {"Origin": "http://h:80", "X-Forwarded-Host": "a, b"}),
        head("OPTIONS", "/rpc", browser) + post(asking) + post([asking], {}),
        head("POST", "/rpc", streamed) + b"%x\r\n%s\r\n0\r\n\r\n" % (len(chunk), chunk),
        head("GET", "/rpc", UPGRADE) + frame(asking) + frame(b"\x03\xe8", CLOSE),
        head("GET", "/rpc", UPGRADE | BEARER) + fragments + frame(chunk.ljust(9000)),
    ]


def states(client):
    return [bytes([index, 0, 0, 0, 0, 0, 0]) for index, _ in enumerate(controllers(client))]


def rules(client):
    return sorted((random_rule(seed) for seed in range(60)), key=len)[:20]


def class_lists(client):
    return [
        "Ada\r\nJosé\r\n",
        'Class\nID;First name;Last name\n1;"Ada";Lovelace\n',
        "id,name\n1,Ada",
    ]


SEEDS = {
    "http": connections,
    "request": requests,
    "map": maps,
    "spec": specs,
    "recording": recordings,
    "state": states,
    "class_list": class_lists,
    "rule": rules,
}


def prepare(client, target, folder):
    """Fills `folder`, and returns the arguments that point libFuzzer at it."""
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    words = {"null", "true", "1e39", "-1", "2147483648", "1e-45"}
    for index, seed in enumerate(SEEDS[target](client)):
        if not isinstance(seed, str | bytes):
            seed = json.dumps(seed, separators=(",", ":"))
        seed = seed.encode() if isinstance(seed, str) else seed
        (corpus / f"seed-{index}").write_bytes(seed)
        words.update(word.decode() for word in re.findall(rb"\b[A-Za-z_.]{3,24}\b", seed))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in sorted(words)))
    return [f"-dict={folder}/words", f"-artifact_prefix={folder}/", "-max_len=16384", corpus]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        daemon = Daemon(data)
        try:
            with daemon.connect() as client:
                print(*prepare(client, sys.argv[1], Path(sys.argv[2])), sep="\n")
        finally:
            daemon.stop()

"""Makes the sample of a new format version. A sample, once released, is never made again.

PYTHONPATH=tests/e2e build/venv/bin/python tests/formats/make_sample.py tests/formats/VERSION
"""

import json
import sys
import tempfile
from pathlib import Path

from daemon import Daemon, eventually, hebbd
from lab import RULE

HALL = {"walls": [[100, -50, 100, 50]], "start": {"x": 0, "y": 0, "heading": 0}}


def add_sessions(client):
    """One of every controller, and a past with every kind of command and a deleted ancestor."""
    sessions = []
    for world in client.call("server.info")["worlds"]:
        for controller in world["controllers"]:
            sessions.append(client.create(world["name"], controller=controller["name"], seed=1))
            action = {"action": 1} if controller["takes_actions"] else {}
            client.call("session.step", session=sessions[-1], ticks=900, **action)
    client.call("map.put", name="hall", map=HALL)
    sessions.append(client.create(controller="client", map="hall", name="ロボット", seed=1))
    sessions.append(client.create(controller="hebb", map="generated", seed=1))

    client.call("rule.put", name="drift", source=RULE, original="# as its author wrote it")
    sessions.append(client.create(controller="drift", seed=1))
    client.call("session.step", session=sessions[-1], ticks=20)

    damage = [{"tick": 10, "params": {"action_gain": -1, "sensor_noise": 0.1}}]
    sessions.append(client.create(controller="client", map="hard-maze", schedule=damage, seed=1))
    client.call("session.step", session=sessions[-1], action=[0.5, 1], ticks=20)
    ruled = client.call("session.fork", session=sessions[-1], controller="library.three_factor")
    sessions.append(ruled["session"])
    client.call("session.step", session=sessions[-1], ticks=20)

    parent = client.create(seed=2)
    client.call("session.step", session=parent, ticks=31000)
    client.call("session.set", session=parent, params={"robot_speed": 4}, pose={"heading": 1})
    client.call("session.reset", session=parent, keep_weights=True)
    client.call("session.step", session=parent, ticks=50)
    fork = client.call("session.fork", session=parent, controller="client")["session"]
    client.call("session.step", session=fork, action=0.25, ticks=3)
    client.call("session.delete", session=parent)
    return [*sessions, fork]


def fill(client):
    """Returns the calls whose answers must last, and a recording with a rule and a schedule."""
    sessions = add_sessions(client)
    group = client.call("group.create", world="arena", count=2, seed=1)
    client.call("group.step", group=group["group"], ticks=10)
    client.call("user.add", name="member", role="member")
    client.call("share.set", session=sessions[0], users=["member"])
    client.call("share.set", rule="drift", all=True)
    client.call("share.link", session=sessions[0])
    spec = {"world": "arena", "controllers": ["fnn"], "trials": 2, "seed": 1}
    experiment = {"experiment": client.call("experiment.start", spec=spec)["experiment"]}
    eventually(lambda: client.call("experiment.status", **experiment)["state"] == "finished")

    calls = [
        ("session.list", {}),
        ("group.get", {"group": group["group"]}),
        ("map.get", {"name": "hall"}),
        ("rule.get", {"name": "drift"}),
        ("share.get", {"rule": "drift"}),
        ("share.get", {"session": sessions[0]}),
        ("experiment.results", experiment | {"summary": False}),
        *(
            ("session.observe", {"session": s, "fields": "hash"})
            for s in sessions + group["sessions"]
        ),
        ("session.trace", {"session": sessions[-1], "fields": "hash", "every": 5000}),
    ]
    return calls, client.call("session.export", session=sessions[-2])["recording"]


def main(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as data:
        daemon = Daemon(data)
        with daemon.connect() as client:
            calls, recording = fill(client)
            answers = [[method, params, client.call(method, **params)] for method, params in calls]
        daemon.stop()
        hebbd("backup", "--data", data, "--out", folder / "data")
    for path in (folder / "data/token", *folder.glob("**/report.html")):  # no part of a format
        path.unlink()
    (folder / "recording.json").write_text(json.dumps(recording) + "\n")
    (folder / "answers.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

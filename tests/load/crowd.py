"""Many connections at once, each stepping a stored session of its own."""

from rig import Figure, Rig, ask
from wire import call, frame

ROUNDS = 20
# The first is what an outside learner steps. The last keeps 400 past readings in each session.
KINDS = [("maze", "client", 150), ("arena", "fnn", 150), ("maze", "raahn", None)]


def all_at_once(crowd, calls):
    for raw, message in zip(crowd, calls, strict=True):
        raw.send(frame(message))
    return [raw.message().get("result", {}) for raw in crowd]


def step_crowd(rig, count, spec):
    action = {"action": 0.5} if spec["controller"] == "client" else {}
    crowd = [rig.signed_in(rig.daemon.token) for _ in range(count)]
    made = all_at_once(crowd, (call("session.create", **spec, seed=i) for i in range(count)))
    sessions = [result.get("session") for result in made]
    wrong = 0
    for tick in range(1, ROUNDS + 1):
        steps = all_at_once(crowd, (call("session.step", session=s, **action) for s in sessions))
        wrong += sum(step.get("tick") != tick for step in steps)
    for seed in range(0, count, count // 10):
        raw = crowd[seed]
        alone = ask(raw, "session.create", **spec, seed=seed, temporary=True)["session"]
        ask(raw, "session.step", session=alone, ticks=ROUNDS, **action)
        hashes = {ask(raw, "session.observe", session=s)["hash"] for s in (alone, sessions[seed])}
        wrong += len(hashes) != 1
    for raw in crowd:
        raw.close()
    return wrong


def run(count=10000):
    for world, controller, megabytes in KINDS:
        spec = {"world": world, "controller": controller}
        if controller == "client":
            spec["params"] = {"on_contact": "slide"}
        with Rig() as rig:
            name = f"{count} connections, {world} {controller}"
            yield Figure(f"{name}: errors", step_crowd(rig, count, spec), most=0)
            yield Figure(f"{name}: peak MB", rig.megabytes() * 2**20 / 1e6, most=megabytes)

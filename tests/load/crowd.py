"""Many connections at once, each stepping a stored session of its own."""

from rig import Figure, Rig, ask
from wire import call, frame

ROUNDS = 20
# Each with its most megabytes. The first is what an outside learner steps. The last keeps a buffer
# of past readings, which alone would pass that.
KINDS = [
    ({"world": "maze", "controller": "client", "params": {"on_contact": "slide"}}, 150),
    ({"world": "arena", "controller": "fnn", "params": {"start_row": 6}}, 150),
    ({"world": "maze", "controller": "raahn"}, None),
]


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
    for spec, megabytes in KINDS:
        with Rig() as rig:
            name = f"{count} connections, {spec['world']} {spec['controller']}"
            yield Figure(f"{name}: errors", step_crowd(rig, count, spec), most=0)
            yield Figure(f"{name}: peak MB", rig.megabytes() * 2**20 / 1e6, most=megabytes)

"""Every method, at every size. A scene sets a new daemon up, and yields the cases to time on it."""

import itertools
import math
import random
from dataclasses import replace

import orjson

from .lab import CLIENT, ROW_BYTES, Case, Floor

SCENES = {}
WANDERER = CLIENT | {"params": {"on_contact": "slide", "eval_ticks": 10**9}}
LEARNER = {"world": "maze", "controller": "raahn", "params": {"train_ticks": 10**9}}
QUICK = {"world": "arena", "params": {"time_limit": 1}}
TURNS = [round(math.sin(i / 7), 4) for i in range(1000)]
DRIVEN = {"spec": WANDERER, "turns": TURNS}
SESSION_BYTES = 900  # of a new `client` session: its spec and its state
PRINTS, COMMITS = Floor(prints=True), Floor(commit=ROW_BYTES)


def scene(*sizes):
    def add(make):
        SCENES[make] = sizes or [None]

    return add


def in_turn(fixed, name, values):
    cycle = itertools.cycle(values)
    return lambda: fixed | {name: next(cycle)}


def learner(**params):
    return LEARNER | {"params": LEARNER["params"] | params}


@scene()
def server(lab, _):
    yield Case("rpc.discover", "", {})
    yield Case("server.info", "", {})
    yield Case("auth.login", "", {"token": lab.token})
    yield Case("experiment.specs", "", {})


@scene()
def one_session(lab, _):
    session = lab.make("session", **WANDERER)
    start = Floor(prints=True, starts=1)
    yield Case("session.create", "temporary", CLIENT | {"temporary": True}, start)
    yield Case(
        "session.fork", "temporary", session | {"temporary": True}, replace(PRINTS, copies=1)
    )
    start = Floor(prints=True, starts=1, commit=SESSION_BYTES)
    yield Case("session.create", "", CLIENT, start)
    yield Case("session.fork", "", session, Floor(prints=True, commit=SESSION_BYTES))
    yield Case("session.delete", "", lambda: lab.make("session", **CLIENT), COMMITS, most=10)
    tick = Floor(prints=True, ticks=1, **DRIVEN)
    yield Case("session.step", "", in_turn(session, "action", TURNS), tick)
    yield Case("session.observe", "", session, Floor(prints=True, hashes=1))
    yield Case("session.get", "", session, PRINTS)
    yield Case("session.reset", "", session, Floor(prints=True, starts=1))
    poses = [{"heading": turn} for turn in TURNS]
    yield Case("session.set", "a pose", in_turn(session, "pose", poses), Floor(moves=1, hashes=1))
    speeds = [{"robot_speed": 4 + turn} for turn in TURNS]
    new_model = Floor(models=1, hashes=1)
    yield Case("session.set", "a parameter", in_turn(session, "params", speeds), new_model)
    yield Case("session.run", "", session | {"rate": 0.001})
    yield Case("session.pause", "", session)

    def stepped():
        lab.call("session.step", **session, action=0)
        return session

    yield Case("session.save", "", stepped, COMMITS, most=1)
    yield Case("session.subscribe", "", session | {"fields": ["pose"]}, by_post=False)
    yield Case("session.unsubscribe", "", session)


@scene(
    ("360 rays", learner(ray_count=360)),
    ("1,000 features", learner(features=1000)),
    ("10,000 crumbs", learner(crumb_seed=1, crumb_count=10000)),
)
def large_robot(lab, size):
    name, spec = size
    session = lab.make("session", **spec)
    state = len(orjson.dumps(lab.call("session.observe", **session, fields=["network"]))) // 3
    start = Floor(prints=True, spec=spec, starts=1, commit=SESSION_BYTES + state)
    yield Case("session.create", name, spec, start, most=10)
    yield Case("session.observe", name, session, Floor(prints=True, spec=spec, hashes=1))
    yield Case("session.reset", name, session, Floor(prints=True, spec=spec, starts=1))
    ticks = Floor(prints=True, spec=spec, ticks=800)  # so that each trains once
    lab.call("session.step", **session, ticks=800)
    yield Case("session.step", f"800 ticks, {name}", session | {"ticks": 800}, ticks, most=2)


def past(lab, session, name, **work):
    tick = lab.call("session.get", **session)["tick"] * 3 // 4
    at, ticks = session | {"tick": tick}, lab.ticks_from_checkpoint(session, tick)
    replay = Floor(prints=True, ticks=ticks, **work)
    yield Case("session.observe", f"the past of {name}", at, replace(replay, hashes=1))
    stored = replace(replay, commit=SESSION_BYTES)
    yield Case("session.fork", f"the past of {name}", at, stored, most=10)


@scene(40_000, 400_000, 4_000_000)
def long_training(lab, ticks):
    session, name = lab.make("session", **LEARNER, seed=1), f"{ticks:,} ticks"
    lab.call("session.step", **session, ticks=ticks)
    yield from past(lab, session, name, spec=LEARNER)
    start = ticks - 2000
    last, ticks = session | {"from": start}, 2000 + lab.ticks_from_checkpoint(session, start)
    replay, part = Floor(prints=True, spec=LEARNER, ticks=ticks), f"the last 2,000 of {name}"
    yield Case("session.trace", part, last | {"fields": ["pose", "features"]}, replay)
    yield Case("session.export", part, last, replace(replay, hashes=2000))
    forks = [{"session": made["session"]} for made in lab.call_many("session.fork", [session] * 21)]
    lab.call_many("session.step", [fork | {"ticks": 800} for fork in forks])
    lab.restart()
    revival = Floor(prints=True, spec=LEARNER, ticks=800, hashes=1)
    yield Case("session.observe", f"{name}, from disk", iter(forks).__next__, revival, most=1)
    yield Case(
        "session.reset", f"after {name}", session, Floor(prints=True, spec=LEARNER, starts=1)
    )


@scene(10_000, 100_000, 1_000_000)
def many_actions(lab, count):
    session, name = lab.make("session", **WANDERER, seed=1), f"{count:,} actions"
    lab.repeat("session.step", [session | {"action": turn} for turn in TURNS], count // 1000)
    yield from past(lab, session, name, **DRIVEN)
    rows = count // 100
    last = session | {"from": count - rows, "fields": ["pose", "applied_action", "reward"]}
    replayed = rows + lab.ticks_from_checkpoint(session, count - rows)
    trace = Floor(prints=True, ticks=replayed, **DRIVEN)
    yield Case("session.trace", f"the last {rows:,} of {name}", last, trace)
    part, name = session | {"to": rows * 3}, f"{rows * 3:,} actions"
    replay = DRIVEN | {"ticks": rows * 3, "hashes": min(rows * 3, 2000)}
    yield Case("session.export", name, part, Floor(prints=True, **replay))
    recording = lab.call("session.export", **part)
    stored = Floor(parses=True, commit=SESSION_BYTES + 9 * rows * 3, **replay)
    yield Case("session.create", f"a recording of {name}", recording, stored, most=5)


@scene(100, 1000, 10_000)
def many_changes(lab, count):
    session, name = lab.make("session", **WANDERER, seed=1), f"{count:,} changes"
    for turn in TURNS[: count // 25]:
        lab.repeat("session.set", [session | {"pose": {"heading": t}} for t in TURNS[:25]], 1)
        lab.call("session.step", **session, action=turn)
    moves = 25 * (1 + lab.ticks_from_checkpoint(session, count // 25 * 3 // 4))
    yield from past(lab, session, name, moves=moves, **DRIVEN)
    replay = Floor(prints=True, moves=count, ticks=count // 25, hashes=count // 25, **DRIVEN)
    yield Case("session.export", name, session, replay)


@scene(4000, 40_000, 400_000)
def temporary_past(lab, ticks):
    session = lab.make("session", **LEARNER, seed=1, temporary=True)
    lab.call("session.step", **session, ticks=ticks)
    name, copy = f"temporary, of {ticks:,} ticks", Floor(prints=True, spec=LEARNER, copies=1)
    yield Case("session.fork", name, session | {"temporary": True}, copy, most=5)


@scene(100, 1000, 10_000)
def many_sessions(lab, count):
    sessions = lab.call_many("session.create", [CLIENT] * count)
    limit = min(count, 1000)
    yield Case("session.list", f"{limit:,} of {count:,}", {"limit": limit}, PRINTS)
    start, name = Floor(prints=True, starts=1, commit=SESSION_BYTES), f"among {count:,}"
    yield Case("session.create", name, CLIENT, start, most=5)
    yield Case("session.delete", name, lambda: lab.make("session", **CLIENT), COMMITS, most=5)
    token = lab.call("user.add", name="ada")["token"]
    given = [{"session": made["session"], "users": ["ada"]} for made in sessions[::10]]
    lab.call_many("share.set", given)
    lab.act_as(token)
    yield Case("session.list", f"10 of {count // 10:,} shared", {"limit": 10}, PRINTS)


@scene(40, 400, 4000)
def others_work(lab, count):
    """A member with ten temporary groups of one, which are older than all the rest."""
    owner, spec = lab.token, CLIENT | {"count": 1, "temporary": True}
    lab.act_as(lab.call("user.add", name="ada")["token"])
    lab.call_many("group.create", [spec] * 10)
    member = lab.token
    lab.act_as(owner)
    lab.call_many("group.create", [spec | {"temporary": odd % 2 == 1} for odd in range(count)])

    def leaver():
        lab.call("user.add", name=(name := next(lab.names)))
        return {"name": name, "work": "transfer"}

    yield Case("user.remove", f"a transfer, among {count:,} groups", leaver, COMMITS, most=3)
    lab.act_as(member)
    yield Case("session.list", f"10 among {count:,} of others", {}, PRINTS)
    yield Case("group.list", f"10 among {count:,} of others", {}, PRINTS)


@scene(16, 160, 1600)
def group(lab, count):
    spec, name = WANDERER | {"count": count, "encoding": "base64"}, f"{count:,} members"
    stored = Floor(prints=True, starts=count, commit=SESSION_BYTES, rows=count)
    yield Case("group.create", name, spec, stored, most=2)
    deleted = replace(COMMITS, rows=count)
    yield Case("group.delete", name, lambda: lab.make("group", **spec), deleted, most=1)
    named = lab.make("group", **spec)
    step = named | {"actions": (TURNS * 2)[:count], "encoding": "base64"}
    yield Case("group.step", name, step, Floor(True, True, WANDERER, ticks=count))
    yield Case(
        "group.reset", name, named | {"encoding": "base64"}, Floor(prints=True, starts=count)
    )
    yield Case("group.get", name, named, PRINTS)


@scene(10, 100, 1000)
def many_groups(lab, count):
    lab.call_many("group.create", [CLIENT | {"count": 1}] * count)
    yield Case("group.list", f"{count:,}", {"limit": count}, PRINTS)


def scattered(walls):
    """At the same density for any count, and clear of the start."""
    draw, side = random.Random(walls).uniform, 100 * math.sqrt(walls)
    ends = [(draw(100, side), draw(100, side), draw(-60, 60), draw(-60, 60)) for _ in range(walls)]
    lines = [[round(v, 1) for v in (x, y, x + dx, y + dy)] for x, y, dx, dy in ends]
    return {"walls": lines, "start": {"x": 0, "y": 0, "heading": 0}}


@scene(100, 1000, 10_000)
def large_map(lab, walls):
    drawn, name = scattered(walls), f"{walls:,} walls"
    spec, size = CLIENT | {"map": drawn}, len(orjson.dumps(drawn))
    headings = itertools.count()

    def new_map():
        start = drawn["start"] | {"heading": next(headings) / 1000}
        return {"name": next(lab.names), "map": drawn | {"start": start}}

    def stored():
        return {"name": lab.call("map.put", **new_map())["name"]}

    yield Case("map.convert", name, {"map": drawn}, Floor(True, True, spec, models=1))
    yield Case("map.put", name, new_map, Floor(True, False, spec, models=1, commit=size), most=5)
    yield Case("map.delete", name, stored, COMMITS, most=2)
    kept = stored()
    yield Case("map.get", name, kept)
    start = Floor(prints=True, spec=spec, starts=1, commit=SESSION_BYTES)
    yield Case("session.create", f"a stored map of {name}", CLIENT | {"map": kept["name"]}, start)


@scene(10, 100, 1000)
def many_maps(lab, count):
    lab.call_many("map.put", [{"name": next(lab.names), "map": scattered(4)} for _ in range(count)])
    yield Case("map.list", f"{count:,}", {}, PRINTS)


@scene()
def one_experiment(lab, _):
    spec = QUICK | {"trials": 1}
    yield Case("experiment.start", "", {"spec": spec}, Floor(prints=True, commit=1000), most=1)
    done = lab.finish(**spec)
    yield Case("experiment.status", "", done, PRINTS)
    yield Case("experiment.trial", "", done | {"condition": 0, "trial": 0}, PRINTS)
    yield Case("experiment.delete", "", lambda: lab.finish(**spec), COMMITS, most=1)

    def running():
        endless = {"world": "arena", "trials": 10**6}
        return {"experiment": lab.call("experiment.start", spec=endless)["experiment"]}

    yield Case("experiment.cancel", "", running, COMMITS, most=1)


@scene(100, 1000, 10_000)
def results(lab, rows):
    spec, name = QUICK | {"trials": rows}, f"{rows:,} rows"
    page = lab.finish(**spec) | {"limit": rows}
    yield Case("experiment.results", name, page, PRINTS)
    report = {"spec": spec, "rows": lab.call("experiment.results", **page)["rows"]}
    yield Case("experiment.report", name, report, Floor(parses=True, prints=True))


@scene(5, 50, 500)
def many_experiments(lab, count):
    for _ in range(count):
        lab.finish(**QUICK, trials=1)
    yield Case("experiment.list", f"{count:,}", {"limit": count}, PRINTS)


@scene(30, 300, 3000)
def many_users(lab, count):
    def class_list(count):
        return {"list": "\n".join(itertools.islice(lab.names, count))}

    def added():
        name = next(lab.names)
        lab.call("user.add", name=name)
        return {"name": name}

    for _ in range(3):
        lab.call("user.import", **class_list(count // 3))
    name, user = f"{count:,} users", added()
    yield Case("user.list", name, {}, PRINTS)
    yield Case("user.get", name, user, PRINTS)
    quotas = in_turn(user, "quotas", [{"groups": 1}, {"groups": 2}])
    yield Case("user.set", name, quotas, COMMITS, most=10)
    yield Case("user.renew", name, user, COMMITS, most=10)
    yield Case("user.remove", name, lambda: added() | {"work": "delete"}, COMMITS, most=3)
    yield Case("user.revoke", name, added, COMMITS, most=2)
    yield Case("user.add", name, lambda: {"name": next(lab.names)}, COMMITS, most=2)
    each = count // 10
    imported = Floor(prints=True, commit=50, rows=each)
    yield Case("user.import", f"{each:,} more", lambda: class_list(each), imported, most=1)


@scene(30, 300, 3000)
def many_shares(lab, count):
    """Of ten sessions, each shared with a tenth of `count` members and by as many links."""
    names = list(itertools.islice(lab.names, count // 10))
    lab.call("user.import", list="\n".join(names))
    for _ in range(10):
        session = lab.make("session", **CLIENT)
        lab.call("share.set", **session, users=names)
        lab.call_many("share.link", [session] * len(names))
    name = f"{count:,} grants and links"
    yield Case("share.get", name, session, PRINTS)
    members = in_turn(session, "users", [names[1:], names[:-1]])
    yield Case("share.set", name, members, Floor(True, True, commit=ROW_BYTES), most=10)

    def linked():
        return session | {"link": lab.call("share.link", **session)["link"]}

    yield Case("share.unlink", name, linked, COMMITS, most=3)
    yield Case("share.link", name, session, COMMITS, most=3)

"""A schedule does what the same changes do by hand, wherever a session goes."""

import pytest

MAZE = {"world": "maze", "params": {"train_ticks": 600, "eval_ticks": 900, "on_contact": "stop"}}
MAZE_CHANGES = [
    {"tick": 0, "params": {"sensor_noise": 0.02}},
    {"tick": 300, "params": {"hebb_rate": 0.5, "ray_length": 150, "sensor_order": "shuffled"}},
    {"tick": 700, "params": {"action_gain": -1}, "pose": {"x": 1778, "y": 1688}},
    {"tick": 700, "pose": {"heading": 3}},
    {"tick": 900, "params": {"train_ticks": 1100, "sensor_loss": 0.5}},
]
ARENA = {"world": "arena", "params": {"start_row": 6, "time_limit": 10}}
ARENA_CHANGES = [
    {"tick": 40, "params": {"lamp_x": 1, "action_bias": 0.2}},
    {"tick": 90, "params": {"sensor_noise": 0.1}, "pose": {"x": 0.5, "y": -1.5, "heading": 1}},
]
CASES = [
    (MAZE | {"controller": "raahn"}, MAZE_CHANGES, 1),
    (MAZE | {"controller": "raahn_autonomous"}, MAZE_CHANGES, 1),
    (ARENA | {"controller": "fnn"}, ARENA_CHANGES, 1),
    (ARENA | {"controller": "snn"}, ARENA_CHANGES, 50),
]
INVERTED = [{"tick": 10, "params": {"action_gain": -1, "action_bias": 0.5}}]


def finish(client, session):
    client.call("session.step", session=session, ticks=10**6)
    return client.field(session, "hash")


@pytest.mark.parametrize(("spec", "schedule", "ticks_per_move"), CASES)
def test_it_matches_changes_by_hand_in_sessions_and_groups(client, spec, schedule, ticks_per_move):
    def by_hand(seed):
        session, now = client.create(**spec, seed=seed), 0
        for entry in schedule:
            if (ticks := entry["tick"] * ticks_per_move - now) > 0:
                now = client.call("session.step", session=session, ticks=ticks)["tick"]
            change = {key: value for key, value in entry.items() if key != "tick"}
            client.call("session.set", session=session, **change)
        return finish(client, session)

    expected = [by_hand(seed) for seed in range(6)]
    assert expected[0] != finish(client, client.create(**spec, seed=0))
    session = client.create(**spec, seed=0, schedule=schedule)
    assert finish(client, session) == expected[0]
    client.call("session.reset", session=session, seed=1)
    assert finish(client, session) == expected[1]

    group = client.call("group.create", **spec, count=6, seed=0, schedule=schedule)
    ended = client.call("group.step", group=group["group"], ticks=10**6, fields=["hash"])
    assert ended["hash"] == expected


def test_it_survives_a_fork_a_recording_and_a_restart(start_daemon):
    daemon = start_daemon()
    with daemon.connect() as client:
        spec = MAZE | {"seed": 1, "schedule": MAZE_CHANGES}
        expected = finish(client, client.create(**spec))
        session = client.create(**spec)
        client.call("session.step", session=session, ticks=750)
        for tick in (0, 299, 300, 700):
            fork = client.call("session.fork", session=session, tick=tick)["session"]
            recording = client.call("session.export", session=session, **{"from": tick})
            assert finish(client, fork) == expected
            assert finish(client, client.call("session.create", **recording)["session"]) == expected
    daemon.stop()
    with start_daemon().connect() as client:
        assert [entry["tick"] for entry in client.field(session, "schedule")] == [
            0,
            300,
            700,
            700,
            900,
        ]
        assert finish(client, session) == expected
        events = client.call("session.trace", session=session, fields=["pose"], events=True)[
            "events"
        ]
        assert [at["tick"] for at in events if at["event"] == "scheduled"] == [300, 700, 900]


def test_a_fork_takes_a_new_schedules_entry_for_its_own_tick(client):
    schedule = MAZE_CHANGES[2:3]
    plain = client.create(**MAZE, seed=1)
    finish(client, plain)
    fork = client.call("session.fork", session=plain, tick=700, schedule=schedule)["session"]
    assert finish(client, fork) == finish(client, client.create(**MAZE, seed=1, schedule=schedule))


def test_a_value_set_by_hand_overrules_an_entry_until_the_reset(client):
    def damage():
        params = client.field(session, "params")
        return params["action_gain"], params["action_bias"]

    def turn(ticks):
        before = client.field(session, "pose")["heading"]
        client.call("session.step", session=session, ticks=ticks, action=1)
        return round((client.field(session, "pose")["heading"] - before) / 0.0698132, 2)

    session = client.create(controller="client", schedule=INVERTED)
    assert (damage(), turn(10), damage(), turn(2)) == ((1, 0), 10, (-1, 0.5), -1)
    for gain in (0.25, 1):
        client.call("session.set", session=session, params={"action_gain": gain})
        assert (damage(), turn(1)) == ((gain, 0.5), min(gain + 0.5, 1))
    assert client.field(session, "schedule") == INVERTED
    client.call("session.reset", session=session)
    assert (damage(), turn(10), damage()) == ((1, 0), 10, (-1, 0.5))
    client.call("session.set", session=session, schedule=[])
    assert damage() == (1, 0)
    remade = client.call("session.create", **client.call("session.export", session=session))
    assert client.field(remade["session"], "hash") == client.field(session, "hash")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"tick": 5, "pose": {"x": 533, "y": -130}}, "inside a wall"),
        ({"tick": 5, "params": {"action_gian": -1}}, "action_gain"),
        ({"tick": 5, "params": {"ray_count": 5}}, "cannot change"),
        ({"tick": 5, "params": {"sensor_loss": 2}}, "from 0 to 1"),
        ({"tick": 5, "params": {"sensor_loss": 0.7, "sensor_flip": 0.7}}, "one fault"),
        ({"tick": 5, "params": {"turn_rate": 1}}, "autopilot"),
        ({"tick": 40_001, "params": {"sensor_loss": 1}}, "never reached"),
        ({"tick": 5}, "params or a pose"),
    ],
)
def test_an_entry_that_cannot_run_is_refused_by_its_place(client, entry, words):
    refusal = client.refusal("session.create", world="maze", schedule=[*INVERTED, entry])
    assert refusal.field.startswith("schedule[1]")
    assert words in str(refusal)


@pytest.mark.parametrize(
    ("spec", "ticks", "method", "change", "end"),
    [
        (MAZE, 100, "set", {}, 1500),
        (MAZE, 700, "fork", {}, 1500),
        (MAZE, 700, "fork", {"params": {"eval_ticks": 200}}, 800),
        (MAZE, 700, "fork", {"restart": True}, 1600),
        (MAZE, 700, "fork", {"map": "generated"}, 1600),
        (MAZE, 100, "set", {"params": {"train_ticks": 0}}, 1000),
        (ARENA | {"controller": "snn"}, 100, "set", {}, 200),
        (ARENA | {"controller": "snn"}, 100, "fork", {"restart": True}, 200),
    ],
)
def test_a_change_takes_the_last_tick_and_no_later(client, spec, ticks, method, change, end):
    def change_at(tick):
        return change | {"session": session, "schedule": [INVERTED[0] | {"tick": tick}]}

    never_ends_early = {"goal_radius": 0} if spec["world"] == "arena" else {}
    session = client.create(**spec | {"params": spec["params"] | never_ends_early}, seed=1)
    client.call("session.step", session=session, ticks=ticks)
    refusal = client.refusal(f"session.{method}", **change_at(end + 1))
    assert refusal.field == "schedule[0]" and f"ends at tick {end}" in refusal.message
    assert client.field(session, "schedule") == []
    changed = client.call(f"session.{method}", **change_at(end)).get("session", session)
    finish(client, changed)
    assert client.field(changed, "params")["action_gain"] == -1


def test_an_entry_that_ends_the_training_moves_the_episodes_end(client):
    def spec(tick):
        release = {"tick": 200, "params": {"train_ticks": 0}}
        return MAZE | {"schedule": [release, INVERTED[0] | {"tick": tick}]}

    assert "ends at tick 1100" in client.refusal("session.create", **spec(1101)).message
    session = client.create(**spec(1100))
    finish(client, session)
    assert (client.field(session, "tick"), client.field(session, "release_tick")) == (1100, 200)


def test_a_change_that_does_not_fit_when_it_comes_ends_the_episode(client):
    schedule = [{"tick": 200, "params": {"robot_radius": 20}}]
    session = client.create(controller="client", params={"on_contact": "stop"}, schedule=schedule)
    end = client.call(
        "session.step", session=session, ticks=999, action=0, fields=["outcome_reason"]
    )
    assert (end["tick"], end["terminated"], end["outcome_reason"]) == (200, True, "schedule_failed")
    client.call("session.create", **client.call("session.export", session=session, **{"from": 200}))


@pytest.mark.parametrize("source", ["lamp", "speaker"])
def test_the_robot_follows_the_source_of_the_sense_that_it_has(client, source):
    apart = {"lamp_x": -0.6, "speaker_x": 0.6, "start_column": 3, "start_row": 4}
    params = apart | {"senses": "light" if source == "lamp" else "sound"}
    group = client.call("group.create", world="arena", count=64, seed=1, params=params)["group"]
    fields = ["reached_lamp", "reached_speaker"]
    reached = client.call("group.step", group=group, ticks=10**6, fields=fields)
    other = "speaker" if source == "lamp" else "lamp"
    own = sum(reached[f"reached_{source}"])
    assert own > 16
    assert own > 3 * sum(reached[f"reached_{other}"])

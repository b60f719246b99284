"""Clients, environments and results in other processes, in pickles and in copies."""

import copy
import gc
import multiprocessing
import pickle
import subprocess
import sys
import threading
from contextlib import closing

import gymnasium
import hebbd
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda thing: pickle.loads(pickle.dumps(thing))}
MAKERS = {
    "maze": lambda: gymnasium.make("hebbd/Maze-v0", ticks=8),
    "arena": lambda: gymnasium.make("hebbd/Arena-v0", ticks=50, params={"time_limit": 20}),
    "vector": lambda: gymnasium.make_vec("hebbd/Maze-v0", 5, ticks=8, max_episode_steps=9),
}


def _call_inherited(argument):
    return _call_inherited.function(argument)


def in_forks(function, arguments):
    """Calls it in a pool of processes that inherit it, and all that it refers to."""
    _call_inherited.function = function
    with multiprocessing.get_context("fork").Pool(4) as pool:
        return pool.map_async(_call_inherited, arguments, 1).get(60)


def drive(env, seed, steps=25):
    env.action_space.seed(seed)
    seen = []
    for _ in range(steps):
        seen.append(env.step(env.action_space.sample()))
        if not hasattr(env, "num_envs") and any(seen[-1][2:4]):
            seen.append(env.reset())
    return seen


def temporaries(client):
    return client.info()["counts"]["temporary_sessions"]


def test_each_process_that_inherits_a_client_gets_its_own_replies(client):
    def hash_of(seed):
        with client.create("maze", "hebb", seed=seed, temporary=True) as session:
            return session.step(ticks=1 + seed, fields="hash").fields

    assert in_forks(hash_of, range(60)) == [hash_of(seed) for seed in range(60)]
    assert client.connection.disconnects == 0


def test_a_fork_in_the_middle_of_another_threads_call_does_not_hang(client):
    held, forked = threading.Event(), threading.Event()

    def hold():
        with client.connection.lock:
            held.set()
            forked.wait()

    threading.Thread(target=hold).start()
    held.wait()
    try:
        assert in_forks(lambda _: client.info()["version"], [0]) == [hebbd.__version__]
    finally:
        forked.set()


def test_every_step_of_a_session_that_processes_share_counts(client):
    session = client.create("maze", "hebb")
    ticks = in_forks(lambda _: session.step().fields["tick"], range(40))
    assert sorted(ticks) == list(range(1, 41)) and session.step().fields["tick"] == 41
    assert in_forks(lambda sent: sent.step().fields["tick"], [session]) == [42]
    assert session.step().fields["tick"] == 43


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("kind", MAKERS)
def test_a_copy_of_an_environment_carries_on_alike_and_apart(client, kind, copier):
    with closing(MAKERS[kind]()) as env:
        env.reset(seed=4)
        drive(env, 0, 12)
        session = env.group.sessions[2] if kind == "vector" else env.unwrapped.session
        session.set(params={"action_gain": 0.5} if kind != "arena" else {"teacher_alone": 0.6})
        twin = COPIERS[copier](env)
        expected = drive(env, 1)
    with closing(twin):
        assert data_equivalence(drive(twin, 1), expected, exact=True)


@pytest.mark.parametrize("kind", MAKERS)
def test_an_inherited_environment_is_the_childs_own(client, kind):
    with closing(MAKERS[kind]()) as env:

        def carry_on(_):
            with closing(env):
                return drive(env, 1)

        def from_reset(seed):
            env.reset(seed=seed)
            return drive(env, seed)

        env.reset(seed=4)
        drive(env, 0, 12)
        [carried_on] = in_forks(carry_on, [0])
        assert data_equivalence(carried_on, drive(env, 1), exact=True)
        expected = [from_reset(seed) for seed in range(8)]
        assert data_equivalence(in_forks(from_reset, range(8)), expected, exact=True)


def test_a_pickled_environment_goes_on_in_a_new_process_after_the_first_has_closed(daemon):
    with gymnasium.make("hebbd/Maze-v0", url=daemon.url, token=daemon.token) as env:
        env.reset(seed=1)
        env.step(np.float32([0.5]))
        pickled, expected = pickle.dumps(env), env.step(np.float32([1]))[1]
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step([1])[1])"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickled)
    assert float(printed) == expected


@pytest.mark.parametrize("kind", ["maze", "vector"])
def test_a_dropped_environment_is_freed(client, kind):
    gc.collect()
    before = temporaries(client)
    env = MAKERS[kind]()
    env.itself = env
    assert temporaries(client) > before
    del env
    gc.collect()
    assert temporaries(client) == before


def test_a_deep_copy_of_a_session_or_group_is_another(client):
    session, group = client.create("maze", seed=1), client.create_group("arena", count=3)
    session.step(ticks=5), group.step(ticks=5)
    other_session, other_group = copy.deepcopy((session, group))
    assert other_session.step(fields="hash").fields == session.step(fields="hash").fields
    hashes = [each.step(fields="hash").fields["hash"].tolist() for each in (group, other_group)]
    assert hashes[0] == hashes[1] and group.sessions[0]["tick"] == 6


def test_a_group_takes_only_recordings_that_are_alike(client):
    wide, narrow = (client.create("maze", params={"ray_count": n}).export() for n in (11, 5))
    for params, cause in (
        ({"recordings": [wide, narrow]}, "recording 1 differs"),
        ({"recordings": [wide, wide], "world": "arena"}, "not of the arena"),
        ({"recordings": [wide, wide], "seed": 1}, "seed cannot be given with"),
        ({"recordings": [wide]}, "each of the 2 members"),
        ({"recordings": [wide, {}]}, "recording"),
    ):
        with pytest.raises(hebbd.InvalidParams, match=cause):
            client.call("group.create", **{"world": "maze", "count": 2} | params)


def test_pickled_results_hold_no_token_and_need_no_daemon(start_daemon, tmp_path):
    daemon = start_daemon()
    with hebbd.connect(daemon.url, daemon.token) as client:
        results = client.start("arena-success", trials=1).wait(progress=False)
        results.save(tmp_path / "out")
        for each in results, client.load(tmp_path / "out"):
            assert daemon.token.encode() not in pickle.dumps(each)
            for copier in COPIERS.values():
                assert copier(each).open(3, temporary=True)["hash"] == results.trials.hash[3]
    daemon.stop()
    assert COPIERS["pickle"](results).trials.equals(results.trials)

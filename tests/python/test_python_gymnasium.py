"""The environments, held against Gymnasium's own checker and SyncVectorEnv."""

from contextlib import closing

import gymnasium
import hebbd
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

pytestmark = pytest.mark.usefixtures("client")

SHORT = {
    "hebbd/Maze-v0": {"params": {"eval_ticks": 60}, "ticks": 4, "info": ["outcome", "laps"]},
    "hebbd/Arena-v0": {"params": {"time_limit": 30, "start_row": 0}, "ticks": 40},
}


ROBOTS = {
    "hebbd/MediumMaze-v0": (10, 400, (30, 22)),
    "hebbd/HardMaze-v0": (10, 400, (36, 184)),
    "hebbd/Kheperax-v0": (5, 250, (0.15, 0.15)),
}


@pytest.mark.parametrize("name", ROBOTS)
def test_a_benchmark_has_its_own_robot_start_and_length(name):
    readings, ticks, start = ROBOTS[name]
    options = {"ticks": ticks // 10, "schedule": [{"tick": 50, "params": {"action_gain": -1}}]}
    ours = gymnasium.make_vec(name, 3, **options)
    theirs = gymnasium.make_vec(name, 3, "sync", **options)
    with closing(ours), closing(theirs):
        assert (ours.observation_space.shape, ours.action_space.shape) == ((3, readings), (3, 2))
        assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1), exact=True)
        for session in ours.group.sessions:
            assert (session["pose"]["x"], session["pose"]["y"]) == pytest.approx(start)
        ours.action_space.seed(0)
        for count in range(1, 11):
            actions = 2 * ours.action_space.sample()
            step = ours.step(actions)
            assert data_equivalence(step, theirs.step(actions), exact=True)
            assert step[3].all() == (count == 10)


@pytest.mark.parametrize("name", SHORT | ROBOTS)
# Other tests' files may be collected while this one runs.
@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_check_env_passes_with_no_warning(name):
    with gymnasium.make(name, render_mode="rgb_array") as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("name", SHORT)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_env_matches_a_sync_vector_env(name, mode):
    ours = gymnasium.make_vec(name, 4, autoreset_mode=mode, **SHORT[name])
    theirs = gymnasium.make_vec(name, 4, "sync", {"autoreset_mode": mode}, **SHORT[name])
    with closing(ours), closing(theirs):
        assert type(ours).__name__ == "HebbdVectorEnv" and ours.metadata == theirs.metadata
        assert ours.observation_space == theirs.observation_space
        assert ours.action_space == theirs.action_space
        for seed in 11, [5, None, 2**50, 5]:
            assert data_equivalence(ours.reset(seed=seed), theirs.reset(seed=seed), exact=True)
        ours.action_space.seed(0)
        terminations = truncations = 0
        for _ in range(120):
            actions = ours.action_space.sample() * (2 if "Maze" in name else 1)
            step = ours.step(actions)
            assert data_equivalence(step, theirs.step(actions), exact=True)
            terminations, truncations = terminations + step[2].sum(), truncations + step[3].sum()
            if mode == AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
                resets = [env.reset(options={"reset_mask": ended}) for env in (ours, theirs)]
                assert data_equivalence(*resets, exact=True)
        assert terminations > 0 and truncations > 0


@pytest.mark.parametrize("mode", AutoresetMode)
def test_max_episode_steps_truncates_as_gymnasiums_time_limit_does(mode):
    options = {"max_episode_steps": 5, "ticks": 6}
    ours = gymnasium.make_vec("hebbd/Maze-v0", 8, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec("hebbd/Maze-v0", 8, "sync", {"autoreset_mode": mode}, **options)
    with closing(ours), closing(theirs):
        ours.reset(seed=1), theirs.reset(seed=1), ours.action_space.seed(0)
        endings = set()
        for _ in range(60):
            actions = ours.action_space.sample()
            step = ours.step(actions)
            assert data_equivalence(step[:4], theirs.step(actions)[:4], exact=True)
            endings |= set(zip(step[2], step[3], strict=True))
            if mode == AutoresetMode.DISABLED and (ended := step[2] | step[3]).any():
                for env in ours, theirs:
                    env.reset(options={"reset_mask": ended})
        assert len(endings) == 4


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_a_whole_number_in_one_info_does_not_round_the_others(mode):
    options = {"params": {"time_limit": 30, "start_row": 0}, "ticks": 600}
    info = ["time", "time_to_goal"]
    with closing(gymnasium.make_vec("hebbd/Arena-v0", 32, mode, info=info, **options)) as envs:
        for seed in range(4):
            envs.reset(seed=seed)
            _, _, reached, _, infos = envs.step([0] * 32)
            assert np.array_equal(infos["time"][reached], infos["time_to_goal"][reached])
            assert (infos["time"][reached] % 1).any() and (infos["time"][~reached] == 30).all()


@pytest.mark.parametrize("name", SHORT)
def test_starts_are_random_and_sessions_temporary(client, name):
    with gymnasium.make(name) as env:
        session, places = env.unwrapped.session, set()
        for _ in range(8):
            env.reset()
            places.add(tuple(session["pose"].values()))
        assert len(places) > 4 and session.describe()["temporary"]
    with pytest.raises(hebbd.NotFound):
        client.session(session.id)


@pytest.mark.parametrize("name", SHORT)
def test_a_frame_shows_the_robot_where_it_is(name):
    def robot(frame):
        return np.argwhere((frame == (0x00, 0x72, 0xB2)).all(axis=2)).mean(axis=0)

    with gymnasium.make(name, render_mode="rgb_array") as env:
        env.reset(seed=1)
        session, before = env.unwrapped.session, env.render()
        pose, step = session["pose"], 20 if "Maze" in name else 0.1
        session.set(pose={"x": pose["x"] + step, "y": pose["y"] - step})
        down, right = robot(env.render()) - robot(before)
        assert before.shape == (512, 512, 3) and down > 2 and right == pytest.approx(down, abs=1)


def test_a_frame_shows_the_lamp_where_a_schedule_has_put_it():
    def goal_pixels(**options):
        with gymnasium.make("hebbd/Arena-v0", render_mode="rgb_array", ticks=2, **options) as env:
            env.reset(seed=1)
            env.render()
            env.step(0)
            return (env.render() == (0x00, 0x9E, 0x73)).all(axis=2)

    moved = {"lamp_x": -0.3}
    scheduled = goal_pixels(schedule=[{"tick": 1, "params": moved}])
    assert np.array_equal(scheduled, goal_pixels(params=moved))
    assert not np.array_equal(scheduled, goal_pixels())


def test_an_episode_that_went_wrong_can_be_kept(client):
    with closing(gymnasium.make_vec("hebbd/Maze-v0", 2, autoreset_mode="SameStep")) as envs:
        first, _ = envs.reset(seed=3)
        with pytest.raises(ValueError, match="previous"):
            envs.keep(1, previous=True)
        steps = 1
        while not (step := envs.step([[0.1], [0.5]]))[2][1]:
            steps += 1
        kept = envs.keep(1, "crash", previous=True)
    kept = client.session(kept.id)
    assert not kept.temporary and kept["outcome"] == step[4]["final_info"]["outcome"][1]
    seen = kept.trace("observation", kept["tick"] - steps)["observation"]
    assert np.array_equal(seen[[0, -1]], [first[1], step[4]["final_obs"][1]])
    assert kept.url == f"{client.url}#session={kept.id}"


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_reset_makes_anew_what_is_gone(make):
    with closing(make("hebbd/Maze-v0")) as env:
        before, _ = env.reset(seed=1)
        env.close()
        with pytest.raises(hebbd.NotFound):
            env.step(env.action_space.sample())
        assert np.array_equal(env.reset(seed=1)[0], before)


def test_mistakes_are_named():
    with pytest.raises(hebbd.InvalidParams, match="laps"):
        gymnasium.make("hebbd/Maze-v0", info="lap")
    with gymnasium.make("hebbd/Maze-v0", disable_env_checker=True) as env:
        env.reset()
        with pytest.raises(hebbd.InvalidParams, match="action"):
            env.step([np.nan])
    with (
        closing(gymnasium.make_vec("hebbd/Arena-v0", 3)) as envs,
        pytest.raises(hebbd.InvalidParams, match="member 2"),
    ):
        envs.step([0, 1, 4])


@pytest.mark.parametrize("kind", [np.int32, np.uint32, np.int64, np.uint8])
def test_numpys_seeds_are_pythons(kind):
    with (
        gymnasium.make("hebbd/Maze-v0") as env,
        closing(gymnasium.make_vec("hebbd/Maze-v0", 2)) as envs,
    ):
        expected = envs.reset(seed=255)[0]
        assert np.array_equal(env.reset(seed=kind(255))[0], expected[0])
        assert np.array_equal(envs.reset(seed=kind(255))[0], expected)
        assert np.array_equal(envs.reset(seed=np.array([255, 255], kind))[0][1], expected[0])


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
def test_np_random_decides_the_starts(make, bits):
    def starts(seed):
        with closing(make("hebbd/Maze-v0")) as env:
            env.reset()
            env.np_random = np.random.Generator(bits(seed))
            return [env.reset()[0].tobytes() for _ in range(3)]

    assert starts(1) == starts(1) and len({*starts(1), *starts(2)}) == 6


def test_putting_np_random_back_repeats_an_episode():
    with gymnasium.make("hebbd/Maze-v0") as env:
        env.reset(seed=1)
        state = env.np_random.bit_generator.state
        first, second = env.reset()[0], env.reset()[0]
        env.np_random.bit_generator.state = state
        assert np.array_equal(env.reset()[0], first) and not np.array_equal(first, second)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_option_of_reset_is_refused(make):
    with closing(make("hebbd/Maze-v0")) as env, pytest.raises(ValueError, match="'start'"):
        env.reset(options={"start": 3})


@pytest.mark.parametrize(
    ("name", "signal"), [("hebbd/Maze-v0", "modulation"), ("hebbd/Arena-v0", "teacher")]
)
def test_every_info_has_the_teaching_signal(name, signal):
    with gymnasium.make(name, ticks=3) as env, gymnasium.make(name, signals=False) as without:
        seen = [env.reset(seed=2)[1][signal]]
        ended = False
        while not ended and len(seen) < 200:
            *_, ended, _, info = env.step(np.zeros_like(env.action_space.sample()))
            seen.append(info[signal])
            assert np.array_equal(seen[-1], np.float32(env.unwrapped.session[signal]))
        assert np.any(seen) and without.reset()[1] == {}


def test_a_robot_with_two_motors_and_a_schedule(client):
    schedule = [{"tick": 5, "params": {"action_gain": -1}}]
    options = {"map": "kheperax-standard", "schedule": schedule}
    ours = gymnasium.make_vec("hebbd/Maze-v0", 3, **options)
    theirs = gymnasium.make_vec("hebbd/Maze-v0", 3, "sync", **options)
    with closing(ours), closing(theirs):
        assert ours.action_space.shape == (3, 2)
        ours.reset(seed=1), theirs.reset(seed=1), ours.action_space.seed(0)
        for _ in range(8):
            actions = 2 * ours.action_space.sample()
            assert data_equivalence(ours.step(actions), theirs.step(actions), exact=True)
        assert ours.group.sessions[1]["params"]["action_gain"] == -1
        with pytest.raises(hebbd.InvalidParams, match="2 actions were given for 3"):
            ours.step(actions.T)
        with pytest.raises(hebbd.InvalidParams, match=r"shape \(3, 2\), not \(3,\)"):
            ours.step(actions[:, 0])

import copy
import gc
import pickle
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from dinolab import policy
from dinolab.errors import BadInput
from dinolab.nn.actors import new_actor
from dinolab.nn.baselines import IDLE, RANDOM, SCRIPTED
from dinolab.settings import GameSettings
from support import ROOT, alive, eventually, parts_of

ID = "DinoLab-v0"


def vector(count, **keywords):
    return closing(gymnasium.make_vec(ID, count, **keywords))


@pytest.mark.parametrize("observation", ["edges", "rich", "nearest", "pixels"])
def test_check_env(observation, display):
    with gymnasium.make(ID, observation=observation) as env:
        check_env(env.unwrapped, skip_render_check=observation != "edges")


@pytest.mark.parametrize(("frame_skip", "render_mode"), [(1, None), (3, "rgb_array")])
def test_an_episode_scores_what_eval_gives_drawn_or_not(arena, frame_skip, render_mode):
    game = GameSettings(decision_interval=frame_skip)
    with gymnasium.make(ID, frame_skip=frame_skip, cap=250, render_mode=render_mode) as env:
        for network, course in ((SCRIPTED, 7), (RANDOM, 1_000_000_001), (policy.find("neat-edges").network, 2**40)):
            actor, total, over = new_actor(network, 11, [course]), 0, False
            observation, info = env.reset(seed=course)
            assert (info["score"], info["speed"], info["dino_y"]) == (0, 6, 93)
            while not over:
                action = int(actor.act(observation[None], np.zeros(1, int))[0])
                observation, reward, terminated, truncated, info = env.step(action)
                total, over = total + reward, terminated or truncated
                assert observation in env.observation_space
                if render_mode and info["score"] % 20 == 0:
                    assert env.render().shape == (150, 600, 3)
            outcome = arena.play([network], [course], 250, game=game)[0, 0]
            assert total == info["score"] == outcome["score"]
            assert (terminated, truncated) == (outcome["obstacle"] > 0, outcome["obstacle"] == 0)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_equals_gymnasiums_own(mode):
    settings = {"frame_skip": 8, "cap": 48, "reward": "survival", "max_episode_steps": 50}
    with (
        vector(3, autoreset_mode=mode, workers=2, frame_stack=3, **settings) as ours,
        vector(
            3,
            vectorization_mode="sync",
            vector_kwargs={"autoreset_mode": mode},
            wrappers=[lambda env: gymnasium.wrappers.FrameStackObservation(env, 3)],
            **settings,
        ) as theirs,
    ):
        assert np.array_equal(ours.reset(seed=5)[0], theirs.reset(seed=5)[0])
        endings = np.zeros(2)
        for actions in np.random.default_rng(0).integers(2, size=(300, 3)):
            (*mine, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
            assert all(map(np.array_equal, mine, expected))
            assert all(np.array_equal(info[key], their_info[key]) for key in ("score", "course"))
            if "final_obs" in their_info:
                assert all(map(np.array_equal, info["final_obs"], their_info["final_obs"]))
            endings += np.sum(mine[2:], axis=1)
        assert endings.all()
        mask = np.array([False, True, False])
        assert np.array_equal(*(env.reset(options={"reset_mask": mask})[0] for env in (ours, theirs)))


def test_pixels_show_the_game_and_work_under_wrappers():
    with vector(9, observation="pixels", pixels=(84, 42), frame_skip=10) as inner:
        env = gymnasium.wrappers.vector.RecordEpisodeStatistics(inner)
        first, _ = env.reset(seed=0)
        jumped = env.step(np.arange(9) % 2)[0]
        assert first.shape == (9, 42, 84) and first.dtype == np.uint8
        highest_ink = [np.flatnonzero((picture[:, :9] < 140).any(axis=1))[0] for picture in jumped]
        assert max(highest_ink[1::2]) < min(highest_ink[::2])
        assert any("episode" in env.step(np.zeros(9, int))[4] for _ in range(100))
        assert np.array_equal(env.reset(seed=0)[0], first)


@pytest.mark.parametrize("size", [(84, 84), (37, 11), (150, 38), (700, 200)])
def test_pixels_are_the_means_of_the_rendered_picture(size):
    with gymnasium.make(ID, observation="pixels", pixels=size, render_mode="rgb_array", frame_skip=3) as env:
        env.reset(seed=2)
        compared, over = 0, False
        while not over:
            observation, _, over, *_ = env.step(1)
            full = env.render()[..., 0].astype(np.float32)
            full[:25, 500:] = 255
            expected = area_weights(size[1], 150) @ full @ area_weights(size[0], 600).T
            assert np.abs(observation - expected).mean() < 0.5
            # The sky holds just what approaches the dino.
            sky = np.s_[: int(size[1] * 0.84), size[0] // 6 :]
            if (darkness := (255 - expected[sky]).sum()) > 0.3 * observation.size:
                assert (255 - observation[sky]).sum() == pytest.approx(darkness, rel=0.03)
                compared += 1
    assert compared > 10


def area_weights(parts, length):
    edges, pixels = np.arange(parts + 1) * length / parts, np.arange(length)
    return (
        np.clip(np.minimum(edges[1:, None], pixels + 1) - np.maximum(edges[:-1, None], pixels), 0, 1) * parts / length
    )


def test_a_video_lasts_as_long_as_its_episode(arena):
    outcomes = arena.play([IDLE], range(4), 100)[0]
    assert len(set(outcomes["hertz"])) > 1
    with gymnasium.make(ID, render_mode="rgb_array", frame_skip=7) as env:
        # RecordVideo takes the rate before the first reset, and uses it after the reset that follows an episode.
        rate = env.metadata["render_fps"]
        env.reset(seed=0)
        for course, outcome in enumerate(outcomes, 1):
            assert env.metadata["render_fps"] == outcome["hertz"] / 7
            frames = 1
            while not env.step(0)[2]:
                frames += env.render().ndim == 3
            env.reset(seed=course)
            assert frames / rate == pytest.approx(outcome["time"] / 1000, rel=0.06)


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: gymnasium.make(ID, frame_skip=5, reaction_delay=120, frame_stack=2), ()),
        (lambda: gymnasium.make_vec(ID, 3, frame_skip=9, observation="pixels", max_episode_steps=45), (3,)),
    ],
)
def test_a_copy_goes_on_as_the_original(make, shape):
    def go_on(env, actions):
        steps = []
        for action in actions:
            steps.append(env.step(action))
            if not shape and any(steps[-1][2:4]):
                env.reset()
        return pickle.dumps([[np.asarray(part).tolist() for part in (*step[:4], step[4]["course"])] for step in steps])

    early, late = np.split(np.random.default_rng(0).integers(3, size=(200, *shape)), [39])
    with closing(make()) as env:
        env.reset(seed=5)
        go_on(env, early)
        browsers = set(psutil.Process().children())
        twin, stored = copy.deepcopy(env), pickle.dumps(env)
        expected = go_on(env, late)
    with closing(twin):
        assert go_on(twin, late) == expected
        assert set(psutil.Process().children()) <= browsers
    with closing(pickle.loads(stored)) as revived:
        assert go_on(revived, late) == expected


def test_misuse_raises_clear_errors():
    with pytest.raises(BadInput, match="Did you mean 'frame_skip'"):
        gymnasium.make(ID, frameskip=2)
    with pytest.raises(BadInput, match=r"acceleration.*reaction_delay.*timing.*top_speed"):
        gymnasium.make(ID, zzz=2)
    with pytest.raises(BadInput, match="goes with observation"):
        gymnasium.make(ID, pixels=(84, 84))
    with pytest.raises(BadInput, match="num_envs"):
        gymnasium.make_vec(ID, 10**7)
    for env, good, bad in (
        (gymnasium.make(ID).unwrapped, 0, [3, -1, 1.5, "jump", None]),
        (gymnasium.make_vec(ID, 2), [0, 1], [[0, 3], [-1, 0], [0], [0.5, 1], [256, 0]]),
    ):
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(good)
        with pytest.raises(BadInput, match="course number"):
            env.reset(seed=-1)
        with pytest.raises(BadInput, match="no option 'course'"):
            env.reset(options={"course": 3})
        env.reset()
        for action in bad:
            with pytest.raises(BadInput, match="duck"):
                env.step(action)
        env.step(good)
        env.close()
        env.close()
        with pytest.raises(gymnasium.error.ClosedEnvironmentError):
            env.step(good)


def test_games_survive_the_loss_of_their_browsers(monkeypatch):
    monkeypatch.setattr("dinolab.browser.drivers.games._SNAPSHOT_SECONDS", 0.1)
    actions = np.random.default_rng(1).integers(3, size=(300, 4))
    settings = {"observation": "pixels", "pixels": (60, 15), "frame_skip": 4, "reaction_delay": 50, "workers": 2}
    with vector(4, **settings) as env:
        env.reset(seed=3)
        expected = [env.step(row)[0] for row in actions]
        env.reset(seed=3)
        for step, row in enumerate(actions):
            if step in (100, 220):
                worker = env._core.running()._pool.lease(2)[-1]
                for process in parts_of(worker.chrome.service.process.pid)["renderer"]:
                    process.kill()
            assert np.array_equal(env.step(row)[0], expected[step])
        assert env._core.running()._pool.replaced == 2


def test_closing_or_dropping_an_environment_leaves_no_browser():
    before = set(psutil.Process().children(recursive=True))
    closed, dropped = gymnasium.make(ID), gymnasium.make(ID)
    closed.reset(), dropped.reset()
    started = set(psutil.Process().children(recursive=True)) - before
    assert len(started) > 6
    closed.close()
    del dropped
    gc.collect()
    eventually(lambda: not alive(started), 5)


def test_it_works_in_subprocess_workers_and_inside_an_event_loop():
    script = """
import asyncio, dinolab, gymnasium
async def cell():
    return gymnasium.make("DinoLab-v0").reset(seed=1)[1]["course"]
print(asyncio.run(cell()))
env = gymnasium.make_vec("DinoLab-v0", 2, vectorization_mode="async")
env.reset(seed=4)
print(env.step([0, 1])[4]["course"])
env.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("1\n[4 5]\n", "")


def test_the_documented_agent_runs():
    example = (ROOT / "examples" / "environment.py").read_text()
    assert example in (ROOT / "docs" / "environment.md").read_text()
    done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, timeout=60)
    assert done.stdout == "score 1000\n", done.stderr


def test_send_and_recv_are_a_step_whatever_happens_in_between():
    actions = np.random.default_rng(0).integers(3, size=(150, 5))
    with closing(gymnasium.make_vec(ID, 5, frame_skip=4)) as env:
        env.reset(seed=0)
        twin = copy.deepcopy(env)
        for each in actions:
            env.send(each)
            # The copy shares the browser, and speaks to it before the answer has been read.
            expected = twin.step(each)
            assert all(map(np.array_equal, env.recv()[:4], expected[:4]))
        assert expected[4]["course"].max() > 5
        with pytest.raises(gymnasium.error.NoAsyncCallError):
            env.recv()
        env.send(actions[0])
        for early in (lambda: env.step(actions[0]), lambda: copy.deepcopy(env)):
            with pytest.raises(gymnasium.error.AlreadyPendingCallError):
                early()
        assert np.array_equal(env.reset(seed=0)[0], twin.reset(seed=0)[0])
        twin.close()


def test_care_charges_for_the_air_and_for_near_misses_alike_in_both_environments():
    with (
        gymnasium.make(ID, reward="care", cap=300) as one,
        closing(gymnasium.make_vec(ID, 1, reward="care", cap=300)) as many,
    ):
        observation, rewards, over = one.reset(seed=3)[0], [], False
        many.reset(seed=3)
        while not over:
            # It jumps ever later, until that fails.
            action = int(observation[3] < 0.33 - len(rewards) / 6000)
            observation, reward, over, *_ = one.step(action)
            assert many.step(np.array([action]))[1] == [reward]
            rewards.append(reward)
    assert rewards[-1] == -1 and {0, -0.005} < set(rewards) and -0.105 <= min(rewards[:-1]) < -0.01

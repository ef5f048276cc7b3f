"""Each learner's operators, without a game."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab import courses
from dinolab.agents import selection
from dinolab.agents.dqn.replay_buffer import ReplayBuffer
from dinolab.agents.imitation.student import Dataset, ImitationSettings, Student
from dinolab.agents.neat.continuous import AgeQueue, geometric_place, rank_place
from dinolab.agents.neat.generational import Neat, fitness, restart_is_due
from dinolab.agents.neuroevolution import FixedTopology, mutate, swap_crossover
from dinolab.demonstrations import Episode
from dinolab.rewards import REWARDS
from dinolab.training import experiments

seeds = st.integers(0, 2**32)
DRAWS = 40_000
FITNESSES = np.array([1.0, 4.0, 0.0, 5.0])


def frequencies(picks, count=4):
    return np.bincount(picks, minlength=count) / len(picks)


def load(name, *assignments):
    return experiments.load(name, experiments.parse_changes(assignments))


@pytest.mark.parametrize(
    ("select", "expected"),
    [
        (lambda rng: selection.roulette(FITNESSES, DRAWS, rng), [0.1, 0.4, 0, 0.5]),
        (lambda rng: selection.roulette(0 * FITNESSES, DRAWS, rng), [0.25] * 4),
        (lambda rng: selection.elitist(FITNESSES, DRAWS, rng, 0.5), [0, 0.5, 0, 0.5]),
        (lambda rng: selection.tournament(FITNESSES, DRAWS, rng, 2), np.array([3, 5, 1, 7]) / 16),
        (lambda rng: [geometric_place(4, 0.5, draw) for draw in rng.random(DRAWS)], np.array([8, 4, 2, 1]) / 15),
        (lambda rng: [rank_place(4, draw) for draw in rng.random(DRAWS)], [0.4, 0.3, 0.2, 0.1]),
    ],
)
def test_selection_frequencies(select, expected):
    assert np.allclose(frequencies(select(np.random.default_rng(0))), expected, atol=0.01)


@given(seeds, st.floats(0, 1))
def test_crossover_swaps_at_its_rate_and_loses_no_gene(seed, rate):
    rng = np.random.default_rng(seed)
    mothers, fathers = rng.random((2, 50, 200))
    first, second = np.split(swap_crossover(mothers, fathers, rate, rng), 2)
    assert np.array_equal(first + second, mothers + fathers)
    assert abs(np.mean(first == fathers) - rate) < 0.03


@given(seeds, st.floats(0, 1))
def test_mutation_keeps_its_rate_and_its_bounds(seed, rate):
    mutated = mutate(np.zeros((50, 200)), rate, 1, 1, np.random.default_rng(seed))
    assert abs(np.mean(mutated != 0) - rate) < 0.03
    assert np.abs(mutated).max() <= 1


@pytest.mark.parametrize("method", ["roulette", "elitist", "tournament"])
def test_fixed_topology_keeps_its_size_and_its_fittest(method):
    breeder = FixedTopology(
        load("neuroevolution", f"neuroevolution={{population=7,survivors=1,selection='{method}',hidden=[3,2]}}")
    )
    best = breeder.genomes[4].copy()
    breeder.breed(np.array([1, 2, 3, 4, 9, 5, 6.0]))
    assert breeder.genomes.shape == (7, 12 * 3 + 4 * 2 + 3 * 2)
    assert np.array_equal(breeder.genomes[0], best)


@given(st.lists(st.integers(0, 9)))
def test_the_age_queue_keeps_the_order_of_birth(games):
    queue, model = AgeQueue(), []
    for birth, game in enumerate(games):
        if game in dict(model):
            queue.remove(game)
            model = [entry for entry in model if entry[0] != game]
        queue.push(game, birth)
        model.append((game, birth))
    assert list(queue) == model
    assert queue.oldest_first() == [birth for _, birth in model]


def test_neat_fitness_founders_and_restarts():
    assert [generation for generation in range(1, 400) if restart_is_due(generation, 40)] == [40, 120, 280]
    assert (fitness(10, edges=4), fitness(10, edges=0)) == (50, 100)
    assert all(not genome.connections for genome in Neat(load("neat")).population)


@pytest.mark.parametrize(
    "trouble",
    [
        "{max_stagnation=1,species_elitism=0}",
        "{compatibility_threshold=0.001,most_species=1000}",
        "{selection='roulette'}",
    ],
)
def test_neat_keeps_its_population_and_leaves_the_global_generator_alone(trouble):
    before = random.getstate()
    breeder = Neat(load("neat", f"neat={trouble}", "neat.pop_size=21"))
    for generation in range(15):
        breeder.breed(np.arange(21.0) ** 4 / (generation + 1) ** 2)
        assert len({genome.key for genome in breeder.population}) == 21
    assert random.getstate() == before


def test_neat_in_threads_shares_no_random_numbers():
    def evolve(experiment):
        breeder = Neat(experiment)
        for _ in range(8):
            breeder.breed(np.arange(40.0))
        return breeder.networks()

    runs = [load(name, "neat.pop_size=40") for name in ("neat", "classic/neat")]
    alone, twin, interval = list(map(evolve, runs)), random.Random(), sys.getswitchinterval()
    twin.setstate(random.getstate())
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor() as threads:
            together = [threads.submit(evolve, run) for run in runs]
            while not all(each.done() for each in together):
                assert random.random() == twin.random()
    finally:
        sys.setswitchinterval(interval)
    assert [each.result() for each in together] == alone


@given(seeds, st.integers(1, 4), st.integers(8, 60))
def test_replay_returns_match_a_plain_calculation(seed, n_step, moments):
    rng = np.random.default_rng(seed)
    replay = ReplayBuffer(capacity=20 * 2, games=2, width=2, n_step=n_step, discount=0.9)
    rewards, crashed, ended = rng.random((moments, 2)), *np.zeros((2, moments + 1, 2), bool)
    for now in range(moments):
        playing = ~ended[now - 1]
        ended[now] = playing & (rng.random(2) < 0.2)
        crashed[now] = ended[now] & (rng.random(2) < 0.5)
        replay.add(np.array([[now, 0], [now, 1]]), np.full(2, now % 3), rewards[now], crashed[now], playing)
    for (now, game), action, total, discount, later in zip(*replay.sample(50, rng), strict=True):
        now, game = int(now), int(game)
        steps = next((k + 1 for k in range(n_step) if ended[now + k, game]), n_step)
        assert now >= moments - 20 and action == now % 3 and not ended[now - 1, game]
        assert total == pytest.approx(sum(0.9**k * rewards[now + k, game] for k in range(steps)), rel=1e-5)
        assert discount == pytest.approx(0 if crashed[now + steps - 1, game] else 0.9**steps)
        assert later.tolist() == [now + steps, game]


def test_published_rewards():
    before = {"obstacle_dx": np.array([50, 50, -10, 200, 50])}
    after = {
        "obstacle_dx": np.array([30, 30, 400, 180, 30]),
        "obstacle_dy": np.array([40, 0, 0, 0, 0]),
        "airborne": np.array([1, 0, 1, 1, 1]),
        "state": np.array([0, 0, 0, 0, 1]),
    }
    assert REWARDS["obstacle"].of(before, after).tolist() == [0.4, 0, 0.6, 0, 0]
    assert REWARDS["distance"].of(before, after).tolist() == [50, 30, 400, 180, -999]


def test_rare_key_presses_are_drawn_often_and_stretches_stay_in_their_episode():
    actions = [0] * 5000
    actions[2500] = 1
    episode = Episode(
        course=0, player="policy", milliseconds=1e5, end="stop", observations=[[0]] * 5000, actions=actions
    )
    student = Student(ImitationSettings(batch=2000), Dataset.of([episode, episode]), 0)
    indices = student.stretches()
    assert student.dataset.actions[indices].any(axis=0).mean() > 0.2
    assert np.array_equal(indices[0] // 5000, indices[-1] // 5000)


@given(seeds, st.integers(0, courses.LAST))
def test_training_never_reaches_validation_or_test_courses(seed, course):
    numbers = np.array([*courses.training(seed, 50, 3), *courses.following(np.array([course]))])
    assert 0 <= numbers.min() <= numbers.max() < courses.FIRST_VALIDATION < courses.FIRST_TEST

"""neat-python scripts that keep their own population."""

import random
from pathlib import Path

import gymnasium
import neat
import pytest

import dinolab
from dinolab.errors import BadInput
from sharing import share_browsers
from support import ROOT

COURSES, CAP = [3, 4], 150


def config_with(inputs):
    text = (ROOT / "examples" / "neat_python.ini").read_text()
    Path("config").write_text(text.replace("num_inputs = 11", f"num_inputs = {inputs}").replace("= 150", "= 60"))
    parts = (neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    return neat.Config(*parts, "config")


def timing_and_height(observation):
    return [float(observation[3]) / float(observation[0]), float(observation[2])]


def own_score(env, genome, config, inputs, course):
    network, (observation, info), over = (
        neat.nn.FeedForwardNetwork.create(genome, config),
        env.reset(seed=course),
        False,
    )
    while not over:
        jump, duck = network.activate(inputs(observation))
        observation, _, *ends, info = env.step(2 if duck > 0.5 else int(jump > 0.5))
        over = any(ends)
    return info["score"]


@pytest.mark.parametrize(("count", "inputs"), [(11, None), (2, timing_and_height)])
def test_genomes_score_as_in_the_users_own_loop(pool, monkeypatch, count, inputs):
    share_browsers(monkeypatch, pool)
    config, results = config_with(count), []
    random.seed(0)
    population = neat.Population(config)

    def fitness(result):
        results.append(result)
        return result.mean**2

    with dinolab.NeatEvaluator(COURSES, CAP, fitness, inputs) as evaluator:
        population.run(evaluator.evaluate, 8)
    last = sorted(results[-60:], key=lambda result: -result.mean)
    assert last[0].mean == CAP > last[-1].mean and last[0].crashes == 0
    with gymnasium.make("DinoLab-v0", cap=CAP) as env:
        for result in last[::12]:
            expected = [own_score(env, result.genome, config, inputs or (lambda o: o.tolist()), c) for c in COURSES]
            assert result.scores == expected and result.genome.fitness == result.mean**2
    player = evaluator.player(last[0].genome, config)
    assert dinolab.evaluate(player, courses=2, first_course=3, cap=CAP).scores == last[0].scores


def test_inputs_that_do_not_fit_are_refused(pool, monkeypatch):
    share_browsers(monkeypatch, pool)
    config = config_with(3)
    genomes = list(neat.Population(config).population.items())
    for inputs, message in ((None, "3"), (timing_and_height, "num_inputs = 3")):
        with dinolab.NeatEvaluator(inputs=inputs, workers=1) as evaluator, pytest.raises(BadInput, match=message):
            evaluator.evaluate(genomes, config)
    with pytest.raises(BadInput, match="Did you mean 'reaction_delay'"):
        dinolab.NeatEvaluator(reaction_dely=3)

"""An ordinary neat-python script. Three lines are dinolab's: the import, the `with`, and `evaluator.evaluate`."""

import random
from pathlib import Path

import neat

import dinolab

random.seed(1)
config = neat.Config(
    neat.DefaultGenome,
    neat.DefaultReproduction,
    neat.DefaultSpeciesSet,
    neat.DefaultStagnation,
    Path(__file__).with_suffix(".ini"),
)
population = neat.Population(config)
population.add_reporter(neat.StdOutReporter(False))

with dinolab.NeatEvaluator(courses=4, cap=3000, fitness=lambda result: result.mean) as evaluator:
    winner = population.run(evaluator.evaluate, 30)

policy = dinolab.Policy.from_neat(winner, config)
policy.save("winner.json")
print("mean score on test courses", dinolab.evaluate(policy, courses=20, cap=3000).mean)

"""What lets selection see a crash coming."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab.agents.neat.genomes import GenomeFactory
from dinolab.agents.neat.settings import GenomeSettings
from dinolab.agents.scoring import Scoring, ScoringSettings, lives_lost
from dinolab.arena import OUTCOME
from dinolab.nn.baselines import RANDOM, SCRIPTED
from dinolab.settings import GameSettings, Stage, Trial
from dinolab.training import gate

EXACT = GameSettings(timing="exact", acceleration=0)


def test_clearance_is_the_frames_by_which_a_jump_could_have_been_earlier_or_later(arena):
    jumps = [{"kind": "recorded", "changes": [[frame, 1], [frame + 30, 0]]} for frame in range(230, 290)]
    for course in range(3):
        outcomes = arena.play(jumps, [course], 45, game=Trial(margin=3).conditions(EXACT))[:, 0]
        (cleared,) = np.nonzero(outcomes["obstacle"] == 0)
        spare = np.minimum(cleared - cleared.min(), cleared.max() - cleared)
        assert len(cleared) > 8 and not outcomes["clearance"][outcomes["obstacle"] > 0].any()
        assert np.abs(outcomes["clearance"][cleared] - np.minimum(spare + 0.5, 3)).max() <= 1


def test_measuring_changes_no_episode(arena):
    plain, measured = (
        arena.play([SCRIPTED, RANDOM], range(20), 1500, game=Trial(margin=margin).conditions(arena.game))
        for margin in (0, 4)
    )
    assert 0 < measured["clearance"][0].mean() < 4
    measured["clearance"] = 0
    assert np.array_equal(plain, measured)


def test_the_gate_counts_a_near_miss_as_a_crash(arena):
    stages = [Stage(courses=5, cap=300), Stage(courses=5, cap=300, margin=10)]
    assert gate.validate(arena, SCRIPTED, stages).stages_passed == 1


class Scripted:
    """An arena in which course 7 beats everyone, course 8 the leader alone, and all others are cleared by 2 frames."""

    game = GameSettings()

    def play(self, networks, courses, cap, game):
        outcomes = np.zeros((len(networks), len(courses)), OUTCOME)
        outcomes["score"] = np.array(networks)[:, None]
        outcomes["obstacle"] = np.equal(courses, 7) | np.equal(courses, 8) & (outcomes["score"] == 900)
        outcomes["clearance"] = 2 * (outcomes["obstacle"] == 0)
        return outcomes


def test_near_misses_cost_part_of_a_life_and_never_push_out_a_crash():
    settings = ScoringSettings(rounds=[{"courses": 4, "drills": 2, "near_misses": 1, "margin": 4}], retire_drills=True)
    kind = "30000 None False False False 4.0"
    result = Scoring(Scripted(), [900, 100], settings).run({kind: [7, 8]}, seed=1, generation=0)
    assert result.scores.tolist() == [6 * 900 / (3 + 4 / 8), 6 * 100 / (2 + 5 / 8)]
    assert result.drills[kind] == [8] and len(result.drills[f"{kind} near"]) == 1
    assert lives_lost(Scripted().play([1], [0], 0, None), margin=0).item() == 0


@given(st.integers(0, 2**32))
def test_a_balanced_mutation_leaves_a_node_as_it_was_at_some_speed(seed):
    only_weights = {"bias_mutate_rate": 0, "bias_replace_rate": 0, "node_add_prob": 0, "weight_mutate_rate": 1}
    settings = GenomeSettings(
        balance_speed=True, initial_connection="full_direct", response_init_mean=2, **only_weights
    )
    factory = GenomeFactory(settings.genome_config(1), seed)

    def line(genome):
        edge = genome.connections.get((-1, 0))
        return np.array([genome.nodes[0].bias, 2 * edge.weight * edge.enabled if edge else 0])

    with factory.breeding():
        genome = factory.founder()
        before = line(genome)
        genome.mutate(factory.genome_config)
    bias, slope = line(genome) - before
    assert slope != 0 and -bias / slope == pytest.approx(0.95, abs=0.35)

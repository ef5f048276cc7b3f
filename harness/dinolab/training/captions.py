"""A run in plain words, for someone who is watching it and knows none of the methods."""

from typing import Any

from dinolab.agents.evolution import EvolutionSettings
from dinolab.agents.learner import SHOWN_CAP, Show
from dinolab.errors import counted
from dinolab.settings import Experiment, Stage
from dinolab.system import shell

Data = dict[str, Any]

_STEERED = "Each dino is steered by a small neural network of its own."
_METHODS = {
    "neat.generational": f"{_STEERED} Those that get furthest have children, with random changes to their wiring.",
    "neat.continuous": f"{_STEERED} When one crashes, a slightly changed child of two old ones takes its place.",
    "neuroevolution": f"{_STEERED} Those that get furthest have children, with random changes to their weights.",
    "dqn": "One neural network plays many games, and learns by trial and error what each action is worth.",
    "ppo": "One neural network plays many games, and learns by trial and error to do more of what turns out well.",
    "imitation": "One neural network learns to press the keys that were pressed in recorded games.",
}


def scores(experiment: Experiment) -> tuple[str, str]:
    """What `best` and `mean` are called, and what they measure."""
    if isinstance(experiment, EvolutionSettings):
        meaning = "Best and mean are score a life: a life goes on from course to course, until a crash."
        return "Score a life", meaning + " A near miss costs part of one." * any(
            r.margin for r in experiment.race.rounds
        )
    return "Score", "Best and mean are scores of the games played in training."


def stage(rules: Stage) -> str:
    crashes = f"at most {counted(rules.crashes, 'crash', 'crashes')}" if rules.crashes else "no crash"
    kind = "hard course" if rules.stress or rules.narrow else "course"
    return f"{counted(rules.courses, kind)} to {rules.cap:,} with {crashes}{' or near miss' * bool(rules.margin)}"


def step(experiment: Experiment, show: Show, shown: int) -> str:
    total = len(show.networks)
    if total == 1:
        scene = "Here it runs one course"
    else:
        who = f"all {total:,}" if shown == total else f"the leading {shown:,} of {total:,}"
        scene = f"Here {who} {'take turns on' if show.one_at_a_time else 'run'} one course"
    leader = (
        "" if total == 1 or show.one_at_a_time else " The solid one is the leader: the highest ranked still running."
    )
    return f"{_METHODS.get(experiment.learner, '')} {scene}, which ends at {SHOWN_CAP:,}.{leader}".strip()


def next_commands(program: str, run: str) -> list[tuple[str, str]]:
    """What to try with a run's champion, and why."""
    where = shell.quote(run)
    return [
        (f"{program} replay {where}", "watch it run"),
        (f"{program} play {where}", "on untouched chrome://dino"),
        (f"{program} eval {where} --cap 210000", "three hours of play a course"),
    ]


def commands_after(summary: Data, program: str) -> list[tuple[str, str]]:
    longer = (f"{summary['resume']} --set budget.KEY=N", "raise frames, steps or seconds")
    return [*next_commands(program, summary["run"]), *([] if summary["solved"] else [longer])]


def tested(test: Data) -> str:
    return (
        f"Test: {counted(test['crashes'], 'crash', 'crashes')} on {counted(len(test['scores']), 'course')} that it had "
        f"never seen, each played to {test['cap']:,}. Its mean score was {test['mean']:,.0f}."
    )

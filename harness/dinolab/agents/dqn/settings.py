"""DQN's settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dinolab.nn.dense import check_widths
from dinolab.nn.formats import MOST_HISTORY, MOST_NODES, DenseActivation
from dinolab.rewards import RewardName
from dinolab.settings import MOST_GAMES, Cap, Experiment, Number, Section, Share, Whole

_MOST_REPLAY_NUMBERS = 1_000_000_000


class DqnSettings(Section):
    games: Whole = Field(256, ge=1, le=MOST_GAMES, description="Games that feed the network.")
    cap: Cap = Field(3000, description="The score at which a training episode is cut off.")
    stress: bool = Field(True, description="Train on stress courses, which have more tight gaps and dropped frames.")
    reward: RewardName = Field("crash", description="What is rewarded.")
    step_decisions: Whole = Field(100_000, ge=1, le=10_000_000, description="Decisions in a step.")
    candidate_steps: Whole = Field(10, ge=1, description="Steps between visits to the gate.")

    hidden: list[Annotated[Whole, Field(ge=1, le=MOST_NODES)]] = Field([64, 64], description="Units in each layer.")
    activation: DenseActivation = Field("relu", description="Of the hidden units.")
    history: Whole = Field(0, ge=0, le=MOST_HISTORY, description="Earlier states and actions among the inputs.")
    scaling: Literal["none", "z-score", "z-score-logistic"] = Field("z-score", description="Fitted on random play.")

    action_weights: list[Annotated[Number, Field(gt=0, le=1e6)]] = Field(
        [1, 1, 1], min_length=2, max_length=3, description="Odds of a random idle, jump and duck. Two forbid ducking."
    )
    epsilon_start: Share = Field(1, description="The share of random actions during the warm-up.")
    epsilon_end: Share = Field(0.05, description="The share that it falls to.")
    epsilon_decisions: Whole = Field(500_000, ge=1, description="The decision at which it has fallen.")
    epsilon_spread: Number = Field(100, ge=1, description="The calmest game explores this many times less.")
    random_hold: Number = Field(
        8, ge=1, le=1000, description="The mean number of decisions that a random action lasts."
    )
    warmup: Whole = Field(20_000, ge=0, description="Decisions before learning starts.")

    replay: Whole = Field(1_000_000, ge=1, description="Transitions remembered.")
    batch: Whole = Field(256, ge=1, le=65_536, description="Transitions in an update.")
    update_decisions: Whole = Field(64, ge=1, description="Decisions between updates.")
    discount: Share = Field(0.95, description="The weight of the next decision's value.")
    n_step: Whole = Field(3, ge=1, le=100, description="Rewards summed before the target network takes over.")
    double: bool = Field(True, description="The online network picks the next action; the target network values it.")
    target_updates: Whole = Field(100, ge=1, description="Updates between copies to the target network.")

    optimizer: Literal["adam", "sgd"] = Field("adam", description="`sgd` uses `momentum`.")
    learning_rate: Number = Field(0.001, gt=0, description="The optimiser's step size.")
    learning_rate_halflife: Whole = Field(3_000_000, ge=0, description="Decisions until the rate is half. 0: fixed.")
    momentum: Share = Field(0.9, description="Of `sgd`.")
    l2: Number = Field(0, ge=0, description="Weight decay.")
    averaging: Share = Field(0.9995, description="The policy is a moving average of the weights. 0: the latest.")

    def unused(self) -> dict[str, str]:
        unused = {"momentum": "optimizer"} if self.optimizer != "sgd" else {}
        if not self.hidden:
            unused["activation"] = "hidden"
        if not self.epsilon_end:
            unused["epsilon_spread"] = "epsilon_end"
        return unused


class Settings(Experiment):
    dqn: DqnSettings = DqnSettings()

    @property
    def widths(self) -> list[int]:
        actions = len(self.dqn.action_weights)
        return [self.game.inputs + self.dqn.history * (self.game.inputs + actions), *self.dqn.hidden, actions]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_widths(self.widths)
        if self.dqn.replay * self.widths[0] > _MOST_REPLAY_NUMBERS:
            raise ValueError(
                f"dqn.replay is over {_MOST_REPLAY_NUMBERS // self.widths[0]:,}, the limit for these inputs"
            )
        if self.dqn.replay < self.dqn.games * (self.dqn.n_step + 1):
            raise ValueError("dqn.replay should hold at least n_step + 1 transitions for each game")
        return self

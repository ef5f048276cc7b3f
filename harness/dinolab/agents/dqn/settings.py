"""DQN's settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from dinolab.agents.reinforcement import PlaySettings
from dinolab.nn.dense import check_widths
from dinolab.settings import Experiment, Number, Share, Whole

_MOST_REPLAY_NUMBERS = 1_000_000_000


class DqnSettings(PlaySettings):
    step_decisions: Whole = Field(100_000, ge=1, le=10_000_000, description="Decisions in a step.")
    candidate_steps: Whole = Field(10, ge=1, description="Steps between visits to the gate.")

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
    slips: Share = Field(0, description="Targets count on this share of random actions, so they favour margin.")
    target_updates: Whole = Field(100, ge=1, description="Updates between copies to the target network.")

    optimizer: Literal["adam", "sgd"] = Field("adam", description="`sgd` uses `momentum`.")
    learning_rate: Number = Field(0.001, gt=0, description="The optimiser's step size.")
    learning_rate_halflife: Whole = Field(3_000_000, ge=0, description="Decisions until the rate is half. 0: fixed.")
    momentum: Share = Field(0.9, description="Of `sgd`.")
    l2: Number = Field(0, ge=0, description="Weight decay.")
    averaging: Share = Field(0.9995, description="The policy is a moving average of the weights. 0: the latest.")

    def unused(self) -> dict[str, str]:
        unused = super().unused() | ({"momentum": "optimizer"} if self.optimizer != "sgd" else {})
        if not self.epsilon_end:
            unused["epsilon_spread"] = "epsilon_end"
        return unused


class Settings(Experiment):
    dqn: DqnSettings = DqnSettings()

    @property
    def widths(self) -> list[int]:
        return self.dqn.widths(self.game.inputs)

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

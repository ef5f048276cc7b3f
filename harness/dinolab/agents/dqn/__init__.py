"""Deep Q-learning (Mnih et al., 2013)."""

from dinolab.agents.dqn.learner import Learner
from dinolab.agents.dqn.settings import Settings

__all__ = ["Learner", "Settings"]

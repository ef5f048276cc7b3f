"""Imitation: an LSTM learns which keys a player holds."""

from dinolab.agents.imitation.learner import Learner, Settings

__all__ = ["Learner", "Settings"]

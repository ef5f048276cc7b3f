"""A mutation that lets a network begin to heed the speed without first getting worse.

The speed is never near zero, so a new weight on it acts mostly as a change of bias, and ruins a timing that worked.
Populations then stay for long with one timing for all speeds.
"""

from typing import Any

import neat

_SPEED = -1
# What the speed input reads at the start of the stock game, and at its top speed.
_SLOWEST, _FASTEST = 0.6, 1.3


class BalancedGenome(neat.DefaultGenome):  # type: ignore[misc]
    """With `balance_speed`, a mutated node acts as before at one speed, drawn at random, and otherwise at others."""

    def mutate(self, config: Any) -> None:
        if not config.balance_speed:
            return super().mutate(config)
        # Drawn as neat-python draws, so that it comes from the run's own generator.
        speed = _SLOWEST + (_FASTEST - _SLOWEST) * neat.genome.random()
        before = {key: self._speed_weight(key) for key in self.nodes}
        super().mutate(config)
        for key, weight in before.items():
            if (node := self.nodes.get(key)) and (change := self._speed_weight(key) - weight):
                bias = node.bias - node.response * change * speed
                node.bias = min(max(bias, config.bias_min_value), config.bias_max_value)

    def _speed_weight(self, node: int) -> float:
        edge = self.connections.get((_SPEED, node))
        return edge.weight if edge and edge.enabled else 0.0

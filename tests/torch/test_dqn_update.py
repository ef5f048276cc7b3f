"""The classic DQNs do not learn. This shows that their updates are the textbook's, as torch works them out."""

import numpy as np
import pytest
import torch

from dinolab.agents.dqn.qnetwork import QNetwork
from dinolab.agents.dqn.replay_buffer import Batch
from dinolab.nn.dense import Layers
from dinolab.training import experiments


@pytest.mark.parametrize("name", ["classic/dqn-window", "classic/q-distance"])
def test_a_hundred_updates_equal_torchs(name):
    experiment, rng = experiments.load(name), np.random.default_rng(0)
    own, widths = experiment.dqn, experiment.widths
    layers = Layers.stacked(widths, np.float64)
    layers.randomize(rng)
    start = layers.vector.copy()
    weights = [torch.tensor(each, requires_grad=True) for each in layers.weights]
    biases = [torch.tensor(each, requires_grad=True) for each in layers.biases]
    optimizer = torch.optim.SGD(weights + biases, own.learning_rate, own.momentum, weight_decay=own.l2)

    def values(states):
        activate = {"relu": torch.relu, "logistic": torch.sigmoid}[own.activation]
        for depth, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
            states = (activate(states) if depth else states) @ weight + bias
        return states

    q = QNetwork(own, layers)
    for _ in range(100):
        states, later = rng.normal(size=(2, own.batch, widths[0]))
        discounts = own.discount * (rng.random(own.batch) > 0.1)
        batch = Batch(states, rng.integers(widths[-1], size=own.batch), rng.normal(size=own.batch), discounts, later)
        q.learn(batch, own.learning_rate)
        states, actions, rewards, discounts, later = map(torch.tensor, batch)
        targets = rewards + discounts * values(later).detach().max(dim=1).values
        optimizer.zero_grad()
        (torch.nn.functional.mse_loss(values(states).gather(1, actions[:, None])[:, 0], targets) / 2).backward()
        optimizer.step()
    assert np.abs(layers.vector - start).max() > 0.01
    for ours, theirs in zip(layers.weights + layers.biases, weights + biases, strict=True):
        assert np.allclose(ours, theirs.detach(), atol=1e-8)

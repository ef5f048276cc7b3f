import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dinolab.agents import ppo
from dinolab.agents.dqn.qnetwork import QNetwork
from dinolab.agents.dqn.replay_buffer import Batch
from dinolab.agents.dqn.settings import DqnSettings
from dinolab.agents.imitation.student import key_loss
from dinolab.nn import dense, lstm
from dinolab.nn.dense import Layers
from dinolab.nn.optimizers import Adam, Momentum

seeds = st.integers(0, 2**32)


def finite_differences(loss, vector):
    slopes = []
    for index, value in enumerate(vector.copy()):
        vector[index] = value + 1e-6
        above = loss()
        vector[index] = value - 1e-6
        slopes.append((above - loss()) / 2e-6)
        vector[index] = value
    return slopes


@given(seeds, st.lists(st.integers(1, 5), max_size=3), st.sampled_from(["relu", "logistic"]))
def test_dqn_gradient(seed, hidden, activation):
    rng = np.random.default_rng(seed)
    layers = Layers.stacked([4, *hidden, 3], np.float64)
    layers.vector[:] = rng.normal(size=layers.vector.size)
    q = QNetwork(DqnSettings(activation=activation), layers)
    batch = Batch(
        rng.normal(size=(6, 4)), rng.integers(3, size=6), rng.normal(size=6), rng.random(6), rng.normal(size=(6, 4))
    )
    targets = q.targets(batch)
    expected = finite_differences(lambda: q.loss(batch, targets), layers.vector)
    q.loss(batch, targets)
    assert np.allclose(q.gradient.vector, expected, atol=1e-5)


@given(seeds, st.integers(1, 3), st.integers(1, 5))
def test_lstm_gradient_through_time(seed, cells, length):
    rng = np.random.default_rng(seed)
    layers = lstm.new_layers(3, cells, 2, np.float64)
    layers.vector[:] = rng.normal(size=layers.vector.size)
    inputs, actions = rng.normal(size=(length, 3, 4)), rng.integers(3, size=(length, 4))
    logits, steps = lstm.forward(layers, inputs)
    gradient = layers.copy()
    lstm.backward(layers, steps, key_loss(logits, actions)[1], gradient)
    expected = finite_differences(lambda: key_loss(lstm.forward(layers, inputs)[0], actions)[0], layers.vector)
    assert np.allclose(gradient.vector, expected, atol=1e-6)


def test_double_q_picks_with_one_network_and_values_with_the_other():
    batch = Batch(np.zeros((1, 1)), np.zeros(1, int), np.array([1.0]), np.array([0.5]), np.zeros((1, 1)))
    targets = []
    for double in (True, False):
        q = QNetwork(DqnSettings(double=double), Layers.stacked([1, 3], np.float64))
        q.online.biases[0][:], q.target.biases[0][:] = [0, 9, 0], [8, 2, 0]
        targets += q.targets(batch).tolist()
    assert targets == [2, 5]


def test_slips_mix_in_the_values_of_random_actions():
    q = QNetwork(DqnSettings(slips=0.5, action_weights=[2, 1, 1], double=False), Layers.stacked([1, 3], np.float64))
    q.target.biases[0][:] = [8, 4, 0]
    assert q.targets(Batch(np.zeros((1, 1)), np.zeros(1, int), np.zeros(1), np.ones(1), np.zeros((1, 1)))) == [6.5]


@given(seeds, st.lists(st.integers(1, 5), max_size=2), st.sampled_from(["relu", "tanh"]), st.integers(2, 3))
def test_ppo_gradient(seed, hidden, activation, actions):
    rng = np.random.default_rng(seed)
    layers = Layers.stacked([4, *hidden, actions + 1], np.float64)
    layers.vector[:] = rng.normal(size=layers.vector.size)
    own = ppo.PpoSettings(action_weights=[3, 2, 1][:actions], value_weight=0.7)
    # Old chances this far off leave some ratios clipped on either side, and some not.
    batch = ppo.Rollout(
        rng.normal(size=(30, 4)), rng.integers(actions, size=30), np.log(rng.random(30)), *rng.normal(size=(2, 30))
    )

    def loss():
        values = dense.forward(layers, activation, batch.states)
        return values, *ppo.loss_and_slope(values[-1].T, batch, own, bonus=0.3)

    (values, _, _, slope), gradient = loss(), layers.copy()
    dense.backward(layers, activation, values, slope.T, gradient)
    assert np.allclose(gradient.vector, finite_differences(lambda: loss()[1], layers.vector), rtol=1e-4, atol=1e-5)


@given(seeds, st.floats(0, 1))
def test_advantages_with_full_trust_are_an_episodes_returns_less_the_values(seed, discount):
    rng = np.random.default_rng(seed)
    rewards, values = rng.normal(size=(7, 1)), rng.normal(size=(8, 1))
    # Three episodes: a crash and its restart, the cap and its restart, and one that goes on.
    crashed, playing = np.array([[0, 1, 0, 0, 0, 0, 0], [1, 1, 0, 1, 1, 0, 1]], bool)[..., None]
    (r0, r1, _, r3, r4, _, r6), later = rewards[:, 0], discount * values[:, 0]
    returns = [r0 + discount * r1, r1, r3 + discount * (r4 + later[5]), r4 + later[5], r6 + later[7]]
    gained = ppo.advantages(rewards, values, crashed, playing, discount, 1)
    assert np.allclose((gained + values[:-1])[playing], returns)


def test_optimizers_take_their_textbook_steps():
    adam, momentum = Adam(np.zeros(2)), Momentum(np.zeros(2), 0.9)
    for count in (1, 2):
        for optimizer in (adam, momentum):
            optimizer.update(np.array([2.0, -4.0]), 0.1, count)
    assert np.allclose(adam.parameters, [-0.2, 0.2])
    assert np.allclose(momentum.parameters, [-0.58, 1.16])

"""`Policy.from_torch`."""

import pytest
import torch
from torch import nn

from converted import assert_acts_as, real_observations
from dinolab.errors import BadInput
from dinolab.policy import Policy


def highest(outputs):
    return outputs.argmax(dim=1)


def keys_above(threshold):
    return lambda outputs: torch.where((outputs[:, 1:] > threshold).any(dim=1), 2, (outputs[:, 0] > threshold).long())


def stack(*steps):
    """Numbers are the widths of Linear layers."""
    modules, width = [], 11
    for step in steps:
        modules.append(nn.Linear(width, width := step) if isinstance(step, int) else step)
    return nn.Sequential(*modules)


def centre(layer, _, outputs):
    layer.bias -= outputs.mean(dim=0)


SOURCES = {
    "tanh": (lambda: stack(32, nn.Tanh(), 16, nn.Tanh(), 3), {}, highest),
    "softmax": (lambda: stack(nn.Flatten(), 16, nn.ReLU(), nn.Dropout(), 3, nn.Softmax(dim=1)), {}, highest),
    "nested": (
        lambda: nn.Sequential(stack(8, 8, nn.Sigmoid()), nn.Linear(8, 6, bias=False), nn.Linear(6, 3)),
        {},
        highest,
    ),
    "batch norm": (lambda: stack(nn.BatchNorm1d(11), 8, nn.BatchNorm1d(8), nn.ReLU(), 3), {}, highest),
    "bare layer": (lambda: nn.Linear(11, 3), {}, highest),
    "two values": (lambda: stack(8, nn.ReLU(), 2), {}, highest),
    "two keys": (lambda: stack(8, nn.Tanh(), 2, nn.Sigmoid()), {}, keys_above(0.5)),
    "two logits": (lambda: stack(8, nn.Tanh(), 2), {"outputs": ["jump", "duck"]}, keys_above(0)),
    "one key": (lambda: stack(8, nn.ReLU(), 1, nn.Sigmoid()), {}, keys_above(0.5)),
    "one logit": (lambda: stack(8, nn.ReLU(), 1), {}, keys_above(0)),
}


@pytest.mark.parametrize("source", SOURCES)
@torch.no_grad()
def test_a_module_acts_as_in_torch(pool, source):
    build, keywords, rule = SOURCES[source]
    torch.manual_seed(0)
    module, rows = build(), torch.from_numpy(real_observations(pool))
    # Centring the last layer's outputs makes the actions vary.
    last = [each for each in module.modules() if isinstance(each, nn.Linear)][-1]
    module(rows)
    with last.register_forward_hook(centre):
        module.eval()(rows)
    assert_acts_as(pool, Policy.from_torch(module, **keywords), rule(module(rows)))


class Net(nn.Sequential):
    def forward(self, inputs):
        return -super().forward(inputs)


def hooked():
    module = stack(3)
    module[0].register_forward_hook(lambda *arguments: -arguments[-1])
    return module


def diverged():
    module = stack(3)
    nn.init.constant_(module[0].bias, torch.nan)
    return module


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (stack(8, nn.LeakyReLU(), 3), "cannot express LeakyReLU"),
        (stack(8, nn.LayerNorm(8), 3), "cannot express LayerNorm"),
        (Net(nn.Linear(11, 3)), "cannot express Net"),
        (stack(3).state_dict(), "cannot express OrderedDict"),
        (hooked(), "forward hook on Linear"),
        (stack(8, nn.ReLU(), 8, nn.Tanh(), 3), "both ReLU and Tanh"),
        (stack(3, nn.ReLU()), "ReLU only between"),
        (stack(nn.Tanh(), 3), "Tanh only between"),
        (stack(8, nn.Softmax(dim=1), 3), "Softmax only at the end"),
        (stack(1, nn.Softmax(dim=1)), "Softmax over keys"),
        (stack(8, nn.BatchNorm1d(8, track_running_stats=False), 3), "no running statistics"),
        (nn.Sequential(nn.Linear(11, 8), nn.Linear(9, 3)), "follows a layer of 8 outputs"),
        (stack(), "no Linear layer"),
        (stack(4), "has 4 outputs"),
        (nn.Linear(7, 3), "has 7 inputs"),
        (diverged(), "finite"),
    ],
)
def test_what_a_policy_cannot_express_is_named(module, message):
    with pytest.raises(BadInput, match=message):
        Policy.from_torch(module)

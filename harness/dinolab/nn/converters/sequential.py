"""torch's `Sequential` stacks as dense networks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from torch import nn

from dinolab.errors import BadInput
from dinolab.nn.converters.fitting import fitting_outputs
from dinolab.nn.dense import Array
from dinolab.nn.formats import JUMP_KEY, TWO_VALUES, Dense, DenseActivation, Layer

_ACTIVATIONS: dict[type, DenseActivation] = {nn.ReLU: "relu", nn.Tanh: "tanh", nn.Sigmoid: "logistic"}
# These leave a row of numbers as it is, once training is over.
_PASSIVE = (nn.Identity, nn.Flatten, nn.Dropout)
# These keep the order of the outputs.
_ENDINGS = (nn.Sigmoid, nn.Softmax, nn.LogSoftmax)
_KNOWN: tuple[Any, ...] = (nn.Sequential, nn.Linear, nn.BatchNorm1d, *_ACTIVATIONS, *_PASSIVE, *_ENDINGS)

# inputs @ weights + biases
Affine = tuple[Array, Array]


def _kind(module: Any) -> type:
    """The class of torch's own that the module computes as."""
    name = type(module).__name__
    kind = next((each for each in _KNOWN if getattr(type(module), "forward", None) is each.forward), None)
    if kind is None:
        raise BadInput(
            f"A policy cannot express {name}. It can express a torch.nn.Sequential of Linear layers "
            "with ReLU, Tanh or Sigmoid between them."
        )
    if module._forward_hooks or module._forward_pre_hooks:
        raise BadInput(f"A policy cannot express the forward hook on {name}. Remove it first.")
    return kind


def _steps(module: Any) -> Iterator[tuple[type, Any]]:
    kind = _kind(module)
    if kind is nn.Sequential:
        for child in module:
            yield from _steps(child)
    elif kind not in _PASSIVE:
        yield kind, module


def _array(tensor: Any) -> Array:
    return np.array(tensor.detach().cpu().tolist(), float)


def _affine(kind: type, module: Any) -> Affine:
    biases = 0.0 if module.bias is None else _array(module.bias)
    if kind is nn.Linear:
        return _array(module.weight).T, biases + np.zeros(module.out_features)
    if module.running_var is None:
        raise BadInput("A policy cannot express a BatchNorm1d that keeps no running statistics.")
    gains = (1.0 if module.weight is None else _array(module.weight)) / np.sqrt(_array(module.running_var) + module.eps)
    return np.diag(gains), biases - gains * _array(module.running_mean)


def _layers(steps: list[tuple[type, Any]]) -> tuple[list[Affine], DenseActivation]:
    """Linear steps that follow each other become one layer."""
    layers: list[Affine] = []
    activations: dict[type, DenseActivation] = {}
    after_layer = False
    for place, (kind, module) in enumerate(steps, 1):
        if kind in (nn.Linear, nn.BatchNorm1d):
            weights, biases = _affine(kind, module)
            if layers and len(layers[-1][1]) != len(weights):
                raise BadInput(f"{module} follows a layer of {len(layers[-1][1])} outputs, which it does not fit.")
            if after_layer:
                earlier_weights, earlier_biases = layers.pop()
                weights, biases = earlier_weights @ weights, earlier_biases @ weights + biases
            layers.append((weights, biases))
            after_layer = True
        elif kind in _ACTIVATIONS and after_layer and place < len(steps):
            activations[kind], after_layer = _ACTIVATIONS[kind], False
        else:
            where = "between two Linear layers" if kind in _ACTIVATIONS else "at the end"
            raise BadInput(f"A policy can express {kind.__name__} only {where}.")
    if not layers:
        raise BadInput("The network has no Linear layer.")
    if len(activations) > 1:
        names = " and ".join(kind.__name__ for kind in activations)
        raise BadInput(f"A policy has one activation for all its layers, so it cannot express both {names}.")
    return layers, next(iter(activations.values()), "relu")


def to_dense(module: Any, outputs: Sequence[str] | None = None) -> Dense:
    """The module as it computes in evaluation mode. See `Policy.from_torch`."""
    steps = list(_steps(module))
    ending = steps.pop()[0] if steps and steps[-1][0] in _ENDINGS else None
    layers, activation = _layers(steps)
    weights, biases = layers[-1]
    if outputs is None and len(biases) == 2 and ending is not nn.Sigmoid:
        outputs = TWO_VALUES
    names = fitting_outputs(len(biases), outputs)
    if "idle" not in names and ending not in (None, nn.Sigmoid):
        raise BadInput(f"A policy cannot express {ending.__name__} over keys ({', '.join(names)}). Use Sigmoid.")
    if names == JUMP_KEY:
        # A duck key that is never pressed.
        layers[-1] = np.pad(weights, [(0, 0), (0, 1)]), np.append(biases, -1.0)
    return Dense(
        kind="dense",
        activation=activation,
        head="values" if "idle" in names else "keys",
        history=0,
        scaling=None,
        layers=[Layer(weights=weights.tolist(), biases=biases.tolist()) for weights, biases in layers],
    )

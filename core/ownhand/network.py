"""A small classifier network: rectified linear layers and a softmax, in float32 numpy.

scikit-learn's takes a second to import and expands labels to dense rows, which rules it out both
for start-up and for a few thousand classes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ownhand.arrays import Floats, Ints


@dataclass(frozen=True)
class Network:
    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def random(cls, sizes: Sequence[int], rng: np.random.Generator) -> Self:
        """`sizes` runs from inputs, which should have unit spread, to classes."""
        weights = [rng.normal(0, np.sqrt(2 / a), (a, b)).astype(np.float32) for a, b in pairwise(sizes)]
        weights[-1] *= 0.1
        return cls(weights, [np.zeros(size, np.float32) for size in sizes[1:]])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], prefix: str = "") -> Self:
        layers = range(sum(name.startswith(f"{prefix}weights") for name in arrays))
        return cls(*([arrays[f"{prefix}{kind}{i}"].astype(np.float32) for i in layers] for kind in _KINDS))

    def to_arrays(self, prefix: str = "") -> dict[str, Floats]:
        """In half precision, which halves a model's file and changes no decision."""
        return {
            f"{prefix}{kind}{i}": array.astype(np.float16)
            for kind in _KINDS
            for i, array in enumerate(getattr(self, kind))
        }

    def activations(self, inputs: Floats) -> list[Floats]:
        """The inputs and each hidden layer's outputs."""
        layers = [inputs.astype(np.float32, copy=False)]
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            layer = layers[-1] @ weights
            layer += bias
            layers.append(np.maximum(layer, 0, out=layer))
        return layers

    def log_probabilities(self, inputs: Floats) -> Floats:
        """(rows, classes)."""
        scores = self.activations(inputs)[-1] @ self.weights[-1]
        scores += self.biases[-1]
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(np.maximum(scores, _FLOOR)).sum(axis=1, keepdims=True))
        return scores


_KINDS = ("weights", "biases")
_FLOOR = -30.0
"""Below this an exponential is as good as zero, and denormal numbers would slow every product."""


class Trainer:
    """Adam with decoupled weight decay, changing a network in place."""

    def __init__(self, network: Network, decay: float = 0.01) -> None:
        self.network, self._decay, self._steps = network, decay, 0
        self._parameters = [*network.weights, *network.biases]
        self._moments = [(np.zeros_like(p), np.zeros_like(p)) for p in self._parameters]

    def step(self, inputs: Floats, labels: Ints, rate: float) -> float:
        """Learn from one batch, and return its cross-entropy before the step."""
        weights, rows = self.network.weights, np.arange(len(labels))
        layers = self.network.activations(inputs)
        error = layers[-1] @ weights[-1]
        error += self.network.biases[-1]
        error -= error.max(axis=1, keepdims=True)
        np.exp(np.maximum(error, _FLOOR, out=error), out=error)
        error /= error.sum(axis=1, keepdims=True)
        loss = -float(np.log(error[rows, labels]).mean())
        error[rows, labels] -= 1
        weight_slopes, bias_slopes = [], []
        for depth in reversed(range(len(weights))):
            weight_slopes.append(layers[depth].T @ error)
            bias_slopes.append(error.sum(axis=0))
            if depth:
                error = error @ weights[depth].T
                error *= layers[depth] > 0
        self._steps += 1
        size = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        slopes = [*reversed(weight_slopes), *reversed(bias_slopes)]
        for parameter, slope, (mean, square) in zip(self._parameters, slopes, self._moments, strict=True):
            slope += 1e-9  # keeps an idle unit's moments from decaying into denormal numbers
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            parameter *= 1 - rate * self._decay
            parameter -= size * mean / (np.sqrt(square) + 1e-5)
        return loss

"""Training a network with one gated layer. It is so small that this takes less time than loading Keras."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_WIDTH, _BATCH, _EPOCHS, _RATE, _DECAY = 48, 512, 6, 0.006, 1.5
_FEWEST_BATCHES = 8  # in an epoch, at full restraint

# Noise on the inputs, in standard deviations, keeps it from telling one event from another.
# Inputs that cannot do so are made larger, which spares them most of the noise and of the decay.
_NOISE, _NOISE_ROWS, _TRUST = 0.35, 8192, 2.5


class Weights(NamedTuple):
    """As `nowcast.network.Ensemble` runs them: the first layer's columns are values, then their gates."""

    kernel: np.ndarray
    bias: np.ndarray
    last_kernel: np.ndarray
    last_bias: np.ndarray


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def _hidden(weights: Weights, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, gates = np.hsplit(inputs @ weights.kernel + weights.bias, 2)
    gates = _sigmoid(gates)
    return values * gates, gates


def logits(weights: Weights, inputs: np.ndarray) -> np.ndarray:
    return (_hidden(weights, inputs)[0] @ weights.last_kernel + weights.last_bias)[:, 0]


def log_loss(logit: np.ndarray, cleared: np.ndarray) -> float:
    return float(np.mean(np.logaddexp(0, logit) - cleared * logit))


def gradient(weights: Weights, inputs: np.ndarray, cleared: np.ndarray) -> Weights:
    """Of the log loss."""
    hidden, gates = _hidden(weights, inputs)
    error = (_sigmoid(hidden @ weights.last_kernel + weights.last_bias) - cleared[:, None]) / len(inputs)
    back = error * weights.last_kernel.T
    back = np.hstack([back * gates, back * hidden * (1 - gates)])
    return Weights(inputs.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0))


def epochs(
    inputs: np.ndarray, cleared: np.ndarray, trusted: np.ndarray, restraint: float, rng: np.random.Generator
) -> Iterator[Weights]:
    """The weights after each, by AdamW with a warm-up and a cosine decay.

    `trusted` is a mask of the inputs, and `restraint` scales the noise and the decay of the weights.
    """
    gains = np.where(trusted, _TRUST, 1).astype(np.float32)
    size, rate = inputs.shape[1], (cleared.sum() + 1) / (len(cleared) + 2)
    start = rng.uniform(-1, 1, (size, 2 * _WIDTH)) / size**0.5
    first = start, np.zeros(2 * _WIDTH), np.zeros((_WIDTH, 1)), np.log([rate / (1 - rate)])
    weights = Weights(*(array.astype(np.float32) for array in first))
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    noise = restraint * _NOISE * rng.standard_normal((_NOISE_ROWS + _BATCH, size), np.float32)
    batches, done = max(-(-len(inputs) // _BATCH), round(_FEWEST_BATCHES / restraint)), 0
    for _ in range(_EPOCHS):
        for rows in np.resize(rng.permutation(len(inputs)), (batches, _BATCH)):
            noisy = inputs[rows] * gains + noise[rng.integers(_NOISE_ROWS) :][:_BATCH]
            share = (done := done + 1) / (batches * _EPOCHS)
            step = _RATE * float(min(10 * share, 0.5 + 0.5 * np.cos(np.pi * share)))
            slopes = gradient(weights, noisy, cleared[rows])
            for array, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                array *= 1 - step * restraint * _DECAY * (array.ndim > 1)
                array -= step * mean / (np.sqrt(square / (1 - 0.99**done)) + 1e-7)
        yield weights._replace(kernel=weights.kernel * gains[:, None])

"""The actor and the critic in Keras, and PPO's loss (Schulman et al. 2017, arXiv:1707.06347)."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from .agent import Layer
from .settings import Settings

ops: Any = keras.ops

# An untrained actor sails straight on at full speed. Its outputs are in these units of the action, as is
# its first exploration: 18° of course and a fifth of the speed.
_STRAIGHT_ON, _ACTION_UNIT = np.array([[0, 1], [0.1, 0.4]], np.float32)

_LEAST_SPREAD = 0.1  # so that an input which hardly varies is not magnified without limit
_VALUE_UNIT = 5.0
_LARGEST_GRADIENT = 1.0


def _network(inputs: int, width: int, outputs: int, last_gain: float, seed: int) -> Any:
    def dense(size: int, activation: str | None, gain: float, number: int) -> Any:
        start: Any = keras.initializers.Orthogonal(gain, seed=seed + number)
        return keras.layers.Dense(size, activation, kernel_initializer=start)

    hidden = [dense(width, "tanh", 1.0, number) for number in range(2)]
    return keras.Sequential([keras.Input((inputs,)), *hidden, dense(outputs, None, last_gain, 2)])


class Learner:
    def __init__(self, inputs: int, settings: Settings, seed: int) -> None:
        self._settings = settings
        self._actor = _network(inputs, settings.width, 2, 0.01, seed)
        self._critic = _network(inputs, settings.width, 1, 0.1, seed + 3)
        self._log_spread = keras.Variable(np.zeros(2, np.float32))
        self._centre, self._gain = (
            keras.Variable(np.zeros(inputs, np.float32), trainable=False) for _ in "cg"
        )
        self._trained = [*self._actor.weights, self._log_spread, *self._critic.weights]
        self._optimizer: Any = keras.optimizers.Adam(
            settings.learning_rate, epsilon=1e-5, clipnorm=_LARGEST_GRADIENT
        )
        self._optimizer.build(self._trained)
        self.variables = [self._centre, self._gain, *self._trained, *self._optimizer.variables]

    def standardise(self, observations: np.ndarray) -> None:
        """Fix the scale of each input from a sample. One that never varies has no effect until it does."""
        spread = observations.std(axis=0, dtype=np.float64)
        self._centre.assign(observations.mean(axis=0, dtype=np.float64))
        self._gain.assign(1 / np.maximum(spread, _LEAST_SPREAD))
        for network in (self._actor, self._critic):
            first = network.layers[0].kernel
            first.assign(first.numpy() * (spread > 0)[:, None])

    @tf.function
    def explore(self, observations: Any, noise: Any) -> tuple[Any, Any, Any, Any]:
        """The standardised observations, actions drawn with normal noise, their log density, and values."""
        seen = (observations - self._centre) * self._gain
        mean = self._actor(seen)
        drawn = mean + ops.exp(self._log_spread) * noise
        actions = drawn * _ACTION_UNIT + _STRAIGHT_ON
        return seen, actions, self._log_density(mean, drawn), self._value(seen)

    @tf.function
    def improve(self, rollout: tuple[Any, ...], minibatches: Any, learning_rate: Any) -> None:
        """A gradient step for each row of `minibatches`, which index the rollout."""
        self._optimizer.learning_rate.assign(learning_rate)
        for rows in minibatches:
            with tf.GradientTape() as tape:
                loss = self._loss(*(tf.gather(column, rows) for column in rollout))
            self._apply(tape.gradient(loss, self._trained))

    @tf.function(jit_compile=True)
    def _apply(self, gradients: Any) -> None:
        self._optimizer.apply(gradients, self._trained)

    def _loss(self, seen: Any, actions: Any, old_log_density: Any, advantages: Any, returns: Any) -> Any:
        clip, entropy_weight = self._settings.clip, self._settings.entropy
        drawn = (actions - _STRAIGHT_ON) / _ACTION_UNIT
        ratio = ops.exp(self._log_density(self._actor(seen), drawn) - old_log_density)
        gain = ops.minimum(ratio * advantages, ops.clip(ratio, 1 - clip, 1 + clip) * advantages)
        value_error = ops.mean(ops.square((self._value(seen) - returns) / _VALUE_UNIT))
        return value_error - ops.mean(gain) - entropy_weight * ops.sum(ops.minimum(self._log_spread, 0.5))

    def _log_density(self, mean: Any, drawn: Any) -> Any:
        """Up to a constant."""
        deviation = (drawn - mean) * ops.exp(-self._log_spread)
        return -ops.sum(0.5 * ops.square(deviation) + self._log_spread, axis=-1)

    def _value(self, seen: Any) -> Any:
        return self._critic(seen)[:, 0] * _VALUE_UNIT

    def policy_layers(self) -> list[Layer]:
        """The actor from observation to mean action, with the scalings at both ends folded in."""
        first, middle, last = ([w.astype(float) for w in layer.get_weights()] for layer in self._actor.layers)
        kernel = first[0] * self._gain.numpy()[:, None]
        return [
            (kernel, first[1] - self._centre.numpy() @ kernel),
            (middle[0], middle[1]),
            (last[0] * _ACTION_UNIT, last[1] * _ACTION_UNIT + _STRAIGHT_ON),
        ]

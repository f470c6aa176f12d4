"""Training an ensemble of gated networks in Keras."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...sim.forecasts.series import TrainingData
from ...sim.keras_setup import import_keras
from .method import Recipe

keras = import_keras("nowcast")
ops = keras.ops

Loss = Callable[[Any, Any], Any]

# Outputs start this small, so that training starts from persistence.
GAIN = 0.25

_BATCH, _STEPS_A_CALL, _MOST_CHECKED = 256, 32, 20_000

# Each member is checked on its own one in so many blocks of time, which it does not learn from.
_FOLDS = 16

# A later epoch is kept unless an earlier one was better by this share, as happens on a short record.
_CLEARLY = 0.005


class Table(NamedTuple):
    inputs: np.ndarray
    targets: np.ndarray
    blocks: np.ndarray


class Goal(NamedTuple):
    loss: Loss  # of targets and outputs, for each row
    outputs: int
    extra: int  # further outputs that only serve the training


def train(
    part: str, table: Table, goal: Goal, recipe: Recipe, data: TrainingData, *, first: bool
) -> dict[str, np.ndarray]:
    """The layers, by member. It is the `first` or the second half of the progress."""
    members = []
    for member in range(recipe.members):
        name = part if recipe.members == 1 else f"{part}, member {member + 1}"

        def report(epoch: int, fitted: float, unseen: float, member: int = member, name: str = name) -> None:
            data.log_epoch(name, epoch, fitted, unseen)
            done = (member + epoch / recipe.epochs) / recipe.members
            data.progress((done + (not first)) / 2, f"{name}: held-out loss {unseen:.4f}")

        held = table.blocks % _FOLDS == (5 * member + 3) % _FOLDS
        *hidden, kernel, bias = _train_member(
            table, held, goal, recipe, np.random.default_rng([data.seed, member]), report
        )
        members.append([*hidden, *(array[..., : goal.outputs] * GAIN for array in (kernel, bias))])
    stacked = map(np.stack, zip(*members, strict=True))
    return {f"{('kernel', 'bias')[n % 2]}.{n // 2}": array for n, array in enumerate(stacked)}


def _train_member(
    table: Table,
    held: np.ndarray,
    goal: Goal,
    recipe: Recipe,
    rng: np.random.Generator,
    report: Callable[[int, float, float], None],
) -> list[np.ndarray]:
    checked, learned = (np.flatnonzero(rows if rows.any() else ~rows) for rows in (held, ~held))
    checked = checked[:: len(checked) // _MOST_CHECKED + 1]
    calls = math.ceil(len(learned) / _BATCH / _STEPS_A_CALL)
    steps = calls * _STEPS_A_CALL * recipe.epochs
    rates = keras.optimizers.schedules.CosineDecay(
        1e-4, 0.9 * steps, warmup_target=recipe.learning_rate, warmup_steps=0.1 * steps
    )
    network = _network(table.inputs.shape[1], goal.outputs + goal.extra, recipe, rng)
    learn = _compiled(network, keras.optimizers.AdamW(rates, weight_decay=recipe.decay), goal.loss)
    best, least = network.get_weights(), math.inf
    for epoch in range(recipe.epochs):
        order = np.resize(rng.permutation(learned), (calls, _STEPS_A_CALL, _BATCH))
        fitted = float(np.mean([learn(table.inputs[rows], table.targets[rows]) for rows in order]))
        unseen = float(ops.mean(goal.loss(ops.array(table.targets[checked]), network(table.inputs[checked]))))
        if unseen < least * (1 + _CLEARLY):
            best, least = network.get_weights(), min(unseen, least)
        report(epoch + 1, fitted, unseen)
    return best


def _network(inputs: int, outputs: int, recipe: Recipe, rng: np.random.Generator) -> Any:
    def seed() -> int:
        return int(rng.integers(2**31))

    def dense(size: int) -> Any:
        start = keras.initializers.VarianceScaling(1 / 3, distribution="uniform", seed=seed())
        return keras.layers.Dense(size, kernel_initializer=start)

    layers = [keras.Input((inputs,))]
    if recipe.blur:
        layers.append(keras.layers.GaussianNoise(recipe.blur, seed=seed()))
        layers.append(keras.layers.Dropout(recipe.blur / 2, seed=seed()))
    for width in recipe.widths:
        layers += [
            dense(2 * width),
            keras.layers.Lambda(ops.glu, (width,)),
            keras.layers.Dropout(recipe.dropout, seed=seed()),
        ]
    return keras.Sequential([*layers, dense(outputs), keras.layers.Rescaling(GAIN)])


def _compiled(network: Any, optimizer: Any, loss: Loss) -> Any:
    """A function that takes a step on each of several batches, and gives their mean loss."""
    import tensorflow as tf

    optimizer.build(network.trainable_variables)

    @tf.function(jit_compile=True)
    def learn(inputs: Any, targets: Any) -> Any:
        total = 0.0
        for step in tf.range(_STEPS_A_CALL):
            with tf.GradientTape() as tape:
                value = ops.mean(loss(targets[step], network(inputs[step], training=True)))
            optimizer.apply(tape.gradient(value, network.trainable_variables))
            total += value
        return total / _STEPS_A_CALL

    return learn

"""The paper's three networks (its §3.5), in Keras."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ....sim.keras_setup import import_keras

if TYPE_CHECKING:
    from .methods import Job

Layers = Callable[[Any], list[Any]]  # from `keras.layers`

# The paper leaves these open.
_BATCH, _PATIENCE, _CHECKED = 64, 8, 0.15


def feed_forward(layers: Any) -> list[Any]:
    def block(size: int) -> list[Any]:
        return [layers.Dense(size), layers.BatchNormalization(momentum=0.9), layers.ReLU()]

    return [layers.Flatten(), *block(512), *block(256), *block(256)]


def convolutional(layers: Any) -> list[Any]:
    filters = [layers.Conv1D(size, 3, padding="same", activation="relu") for size in (512, 256)]
    return [*filters, layers.Flatten()]


def recurrent(layers: Any) -> list[Any]:
    return [layers.LSTM(64, return_sequences=whole) for whole in (True, True, False)]


def _network(layers: Layers, shape: tuple[int, ...], classifies: bool) -> Any:
    keras = import_keras("fog-dissipation")
    last = keras.layers.Dense(1, "sigmoid" if classifies else None)
    return keras.Sequential([keras.Input(shape), *layers(keras.layers), last])


def fit(layers: Layers, job: "Job") -> dict[str, np.ndarray]:
    """It stops early on the last rows, or in a random split on random ones."""
    keras = import_keras("fog-dissipation")
    keras.utils.set_random_seed(job.seed % 2**31)
    network = _network(layers, job.inputs.shape[1:], job.classifies)
    loss = "binary_crossentropy" if job.classifies else "mse"
    network.compile("adam", loss, steps_per_execution=8, jit_compile=False)
    rows = np.arange(len(job.inputs))
    rows = rows if job.in_order else np.random.default_rng(job.seed).permutation(rows)
    history = network.fit(
        job.inputs[rows],
        job.targets[rows],
        batch_size=_BATCH,
        epochs=job.settings.epochs,
        validation_split=_CHECKED,
        callbacks=[keras.callbacks.EarlyStopping(patience=_PATIENCE, restore_best_weights=True)],
        verbose=0,
    ).history
    for epoch, losses in enumerate(zip(history["loss"], history["val_loss"], strict=True), start=1):
        job.log(epoch, *losses)
    return {f"weights.{number}": array for number, array in enumerate(network.get_weights())}


def load(
    layers: Layers, arrays: Mapping[str, np.ndarray], shape: tuple[int, int], classifies: bool
) -> Callable[[np.ndarray], np.ndarray]:
    network = _network(layers, shape, classifies)
    network.set_weights([arrays[f"weights.{number}"] for number in range(len(network.weights))])

    def predict(inputs: np.ndarray) -> np.ndarray:
        """In batches of one size, so that a row's result does not depend on how many there are."""
        padded = np.pad(inputs, ((0, -len(inputs) % _BATCH), (0, 0), (0, 0))).reshape(-1, _BATCH, *shape)
        return np.concatenate([network.predict_on_batch(batch) for batch in padded])[: len(inputs), 0]

    return predict

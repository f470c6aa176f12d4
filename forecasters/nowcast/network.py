"""Running a trained ensemble of small gated networks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from ...sim.lanes import WIDTH
from .kernels.layers import COLUMNS, ROWS, dense, standardise

Arrays = Mapping[str, np.ndarray]

# Rows at a time, which then stay in the processor's cache from layer to layer.
_CHUNK = 256


class Scaling(NamedTuple):
    """Which features a network takes, and how they are made standard scores."""

    columns: np.ndarray
    centres: np.ndarray
    gains: np.ndarray

    def padded(self) -> "Scaling":
        """As the kernel takes it."""
        kinds = np.int32, np.float32, np.float32
        return Scaling(
            *(np.pad(a, (0, -len(a) % WIDTH)).astype(kind) for a, kind in zip(self, kinds, strict=True))
        )

    def apply(self, features: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Once padded. Blank rows are added up to a multiple of ROWS."""
        inputs = np.empty((len(starts) + -len(starts) % ROWS, len(self.columns)), np.float32)
        inputs[len(starts) :] = 0
        standardise(features.reshape(-1), starts, *self, inputs)
        return inputs


def moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, in a sample of its known values; or else zeros."""
    known = np.ma.masked_invalid(table[:: len(table) // 50_000 + 1].astype(float))
    return known.mean(axis=0).filled(0), known.std(axis=0).filled(0)


def part_of(arrays: Arrays, prefix: str) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(prefix): np.array(array)
        for name, array in arrays.items()
        if name.startswith(prefix)
    }


class Ensemble:
    """Of arrays `columns`, `centres`, `gains`, and for each layer `kernel.N` and `bias.N`, by member."""

    def __init__(self, arrays: Arrays, features: int, outputs: int) -> None:
        """Raises ValueError unless its layers lead from so many features to so many outputs."""
        scaling = Scaling(*(arrays[name] for name in Scaling._fields))
        self.inputs = size = len(scaling.columns)
        if any(a.shape != (size,) for a in scaling) or not np.isin(scaling.columns, range(features)).all():
            raise ValueError("its inputs are not those of this version")
        self.scaling = scaling.padded()
        depth = len(list(takewhile(lambda n: f"kernel.{n}" in arrays, count())))
        layers = []
        for number in range(depth):
            both = np.concatenate([arrays[f"kernel.{number}"], arrays[f"bias.{number}"][:, None]], axis=1)
            if both.shape[1] != size + 1 or not np.isfinite(both).all():
                raise ValueError("its layers do not fit together")
            is_last = number == depth - 1
            layers.append([_packed(member, gated=not is_last) for member in both])
            size = both.shape[2] // (1 if is_last else 2)
        if size != outputs or not layers:
            raise ValueError("its outputs are not those of its leads")
        self._members: Sequence[Sequence[np.ndarray]] = list(zip(*layers, strict=True))

    def outputs(self, features: np.ndarray, starts: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """The mean over the members, for some rows at a time. It may have further rows and columns."""
        for first in range(0, len(starts), _CHUNK):
            part = slice(first, first + _CHUNK)
            inputs = self.scaling.apply(features, starts[part])
            own, *others = (_run(layers, inputs) for layers in self._members)
            yield part, sum(others, own) / len(self._members) if others else own


def _run(layers: Sequence[np.ndarray], values: np.ndarray) -> np.ndarray:
    for weights in layers:
        gated = weights is not layers[-1]
        out = np.empty((len(values), len(weights) * (WIDTH if gated else COLUMNS)), np.float32)
        dense(values, weights, gated, out)
        values = out
    return values


def _packed(weights: np.ndarray, *, gated: bool) -> np.ndarray:
    """As `dense` takes them. A gated layer's columns are its values, and then their gates."""
    if gated:
        blocks = weights.reshape(len(weights), 2, -1, WIDTH).transpose(2, 0, 1, 3)
    else:
        blocks = (
            np.pad(weights, ((0, 0), (0, -weights.shape[1] % COLUMNS)))
            .reshape(len(weights), -1, 2, WIDTH)
            .swapaxes(0, 1)
        )
    # A load that straddles two cache lines takes twice as long.
    room = np.empty(blocks.size + WIDTH, np.float32)
    packed = room[-room.ctypes.data // 4 % WIDTH :][: blocks.size].reshape(blocks.shape)
    packed[:] = blocks
    return packed

"""The settings of `nowcast`, chosen on De Kooy's years before 2021 and on simulation."""

import math
from typing import NamedTuple

import numpy as np

from ...sim.plugins import Grid

LEADS = (300.0, 900.0, 1800.0, 3600.0, 7200.0, 10800.0, 21600.0)
MAP = Grid(size=9, spacing=3000.0, leads=(300.0, 1800.0, 5400.0), quantiles=(0.1, 0.5, 0.9))
MAP_SHAPE = (MAP.size, MAP.size, len(MAP.leads), len(MAP.quantiles))


class Recipe(NamedTuple):
    widths: tuple[int, ...]  # of the gated layers, in multiples of 16
    members: int
    dropout: float
    decay: float
    epochs: int
    learning_rate: float = 3e-3
    blur: float = 0.0  # the sd of noise on its scaled inputs, and twice the share that is dropped


class Method(NamedTuple):
    samples: int  # of history
    sites: Recipe
    map: Recipe | None
    expects: bool  # it learns the expected visibility, with the help of its drivers and of trees
    rare: tuple[str, ...] = ()  # variables that it goes without in half of the series
    tree_rows: float = math.inf  # about so many are enough for the trees


# A record is short and noisy, so it gets an ensemble that is held back hard.
FOR_RECORDS = Method(73, Recipe((128, 128), 4, 0.1, 0.15, 12, 2e-3), None, expects=True)

# A fixed station in a climate stands in for a record. Its weather is tidier than the real, in ways that are
# not to be learned.
FOR_CLIMATES = FOR_RECORDS._replace(
    sites=Recipe((128, 128), 2, 0.1, 0.15, 4, 2e-3, blur=0.3), rare=("sea_temperature",), tree_rows=100_000
)

# Other simulation is plentiful, and its model has to be quick.
FOR_SIMULATION = Method(
    13, Recipe((64, 64), 1, 0.0, 0.1, 12), Recipe((128, 128, 64), 1, 0.1, 0.1, 14), expects=False
)


# As a share of a scale, the expected visibility is the sigmoid of this × an output + `logit_of_share`.
LOGIT_GAIN = 4.0


def logit_of_share(visibility: np.ndarray, scale: float) -> np.ndarray:
    share = np.clip(visibility / np.float32(scale), min(200 / scale, 0.02), 0.9)
    return np.log(share / (1 - share))

"""Fitting the survival model. Its settings were chosen on De Kooy's years before 2021.

Each member is a network and boosted trees that leave out a share of the weeks. What they say of those weeks
then sets the weight of each kind, which is also what calibrates the hazards.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize

from ...sim.plugins import Trained
from ..nowcast.network import Scaling, moments
from . import forest, network
from .cases import cases_of
from .data import ClearingData
from .features import OF_QUESTION

_MEMBERS, _ROUNDS = 4, 50
_TREES = {
    **{"objective": "binary", "extra_trees": True, "learning_rate": 0.14, "num_leaves": 48, "max_bin": 31},
    **{"min_data_in_leaf": 75, "lambda_l2": 25, "feature_fraction": 0.3, "feature_pre_filter": False},
    **{"deterministic": True, "force_col_wise": True, "verbose": -1},
}

# What is believed of the blend before the data: its offset and weights, and by how much they may differ. A
# week's rows are so alike that they count as a few.
_USUAL_BLEND, _LEEWAY, _ROWS_A_BLOCK = np.array([0.0, 0.5, 0.5]), 0.2, 10

# Real fog needs the networks held back hard. They are let go further while that is clearly better, as it is
# where the readings foretell more, and then greedier trees are tried too.
_RESTRAINTS, _CLEARLY, _MOST_CHECKED = (1.0, 0.3, 0.08), 0.005, 5000
_GREEDY = {"extra_trees": False, "feature_fraction": 0.8, "num_leaves": 24, "lambda_l2": 5}


class Fold(NamedTuple):
    learned: np.ndarray
    checked: np.ndarray


class Networks(NamedTuple):
    weights: list[network.Weights]
    curve: list[tuple[Any, ...]]
    unseen: np.ndarray  # the logit that each row gets from the member that left it out
    loss: float


def fit(data: ClearingData, trained: Trained) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(data.seed)
    data.progress(0, "finding the spells of fog")
    inputs, cleared, blocks = cases_of(data, trained, rng)
    first_trusted = inputs.shape[1] - OF_QUESTION
    (scaling, inputs), cleared = _standardised(inputs), cleared.astype(np.float32)
    trusted = scaling.columns >= first_trusted
    held = (blocks % _MEMBERS == member for member in range(_MEMBERS))
    folds = [Fold(*(np.flatnonzero(rows if rows.any() else ~rows) for rows in (~one, one))) for one in held]

    tries = (_networks(inputs, cleared, trusted, folds, restraint, rng) for restraint in _RESTRAINTS)
    data.progress(0.15, "training networks")
    networks = first = next(tries)
    for looser in tries:
        if looser.loss > networks.loss * (1 - _CLEARLY):
            break
        networks = looser
    for point in networks.curve:
        data.log_epoch(*point)

    data.progress(0.6, "boosting trees")
    kinds = [_TREES, *[_TREES | _GREEDY] * (networks is not first)]
    grown = (_trees(inputs, cleared, folds, kind | {"seed": data.seed % 2**31}) for kind in kinds)
    boosters, by_trees = min(grown, key=lambda one: network.log_loss(one[1], cleared))
    unseen = np.column_stack([np.ones(len(inputs)), networks.unseen, by_trees])
    offset, of_networks, of_trees = _blend(unseen, cleared, blocks.max() + 1)
    kernel, bias, last_kernel, last_bias = map(np.stack, zip(*networks.weights, strict=True))
    trees = (tree for one in boosters for tree in forest.from_lightgbm(one, of_trees / _MEMBERS))
    return {
        **scaling._asdict(),
        **{"kernel.0": kernel, "bias.0": bias},
        **{"kernel.1": of_networks * last_kernel, "bias.1": of_networks * last_bias + offset},
        **forest.stored(trees),
    }


def _networks(
    inputs: np.ndarray,
    cleared: np.ndarray,
    trusted: np.ndarray,
    folds: Sequence[Fold],
    restraint: float,
    rng: np.random.Generator,
) -> Networks:
    members, curve, unseen = [], [], np.zeros(len(inputs))
    for number, (learned, checked) in enumerate(folds, start=1):
        samples = [rows[:: len(rows) // _MOST_CHECKED + 1] for rows in (learned, checked)]
        course = list(network.epochs(inputs[learned], cleared[learned], trusted, restraint, rng))
        for epoch, weights in enumerate(course, start=1):
            losses = (network.log_loss(network.logits(weights, inputs[at]), cleared[at]) for at in samples)
            curve.append((f"network {number}", epoch, *losses))
        members.append(course[-1])
        unseen[checked] = network.logits(course[-1], inputs[checked])
    return Networks(members, curve, unseen, network.log_loss(unseen, cleared))


def _trees(
    inputs: np.ndarray, cleared: np.ndarray, folds: Sequence[Fold], settings: dict[str, Any]
) -> tuple[list[lightgbm.Booster], np.ndarray]:
    """With the logit that each row gets from the member that left it out."""
    table, boosters, unseen = lightgbm.Dataset(inputs, cleared, params=settings), [], np.zeros(len(inputs))
    for number, (learned, checked) in enumerate(folds):
        own = settings | {"extra_seed": number, "feature_fraction_seed": number}
        boosters.append(lightgbm.train(own, table.subset(learned.tolist()), _ROUNDS))
        unseen[checked] = boosters[-1].predict(inputs[checked], raw_score=True)
    return boosters, unseen


def _standardised(table: np.ndarray) -> tuple[Scaling, np.ndarray]:
    """The columns that vary, as standard scores. A missing one is average."""
    centres, spreads = (array.astype(np.float32) for array in moments(table))
    columns = np.flatnonzero(spreads > 1e-4)
    scaling = Scaling(columns, centres[columns], 1 / spreads[columns])
    scores = scaling.padded().apply(table, np.arange(len(table)) * table.shape[1])
    return scaling, np.ascontiguousarray(scores[: len(table), : len(columns)])


def _blend(logits: np.ndarray, cleared: np.ndarray, blocks: int) -> list[float]:
    def doubt(blend: np.ndarray) -> float:
        prior = np.square((blend - _USUAL_BLEND) / _LEEWAY).sum() / 2
        return network.log_loss(logits @ blend, cleared) + prior / (_ROWS_A_BLOCK * blocks)

    return minimize(doubt, _USUAL_BLEND, bounds=[(None, None), (0, None), (0, None)]).x.tolist()

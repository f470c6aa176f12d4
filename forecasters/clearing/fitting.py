"""Fitting the survival model. Its settings were chosen on De Kooy's years before 2021.

Each member is a network and boosted trees that leave out a share of the weeks. What they say of those weeks
then sets the weight of each kind, which is also what calibrates the hazards.
"""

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


def fit(data: ClearingData, trained: Trained) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(data.seed)
    data.progress(0, "finding the spells of fog")
    inputs, cleared, blocks = cases_of(data, trained, rng)
    first_trusted = inputs.shape[1] - OF_QUESTION
    (scaling, inputs), cleared = _standardised(inputs), cleared.astype(np.float32)
    trusted = scaling.columns >= first_trusted
    settings = _TREES | {"seed": data.seed % 2**31}
    table = lightgbm.Dataset(inputs, cleared, params=settings)
    networks, boosters, unseen = [], [], np.ones((len(inputs), 3))
    for member in range(_MEMBERS):
        data.progress((member + 1) / (_MEMBERS + 1), f"member {member + 1} of {_MEMBERS}")
        held = blocks % _MEMBERS == member
        checked, learned = (np.flatnonzero(rows if rows.any() else ~rows) for rows in (held, ~held))
        for epoch, weights in enumerate(
            network.epochs(inputs[learned], cleared[learned], trusted, rng), start=1
        ):
            samples = (rows[:: len(rows) // 5000 + 1] for rows in (learned, checked))
            losses = (network.log_loss(network.logits(weights, inputs[at]), cleared[at]) for at in samples)
            data.log_epoch(f"network {member + 1}", epoch, *losses)
            networks[member:] = [weights]
        own = settings | {"extra_seed": member, "feature_fraction_seed": member}
        boosters.append(lightgbm.train(own, table.subset(learned.tolist()), _ROUNDS))
        unseen[checked, 1] = network.logits(networks[-1], inputs[checked])
        unseen[checked, 2] = boosters[-1].predict(inputs[checked], raw_score=True)

    offset, of_networks, of_trees = _blend(unseen, cleared, blocks.max() + 1)
    kernel, bias, last_kernel, last_bias = map(np.stack, zip(*networks, strict=True))
    trees = (tree for one in boosters for tree in forest.from_lightgbm(one, of_trees / _MEMBERS))
    return {
        **scaling._asdict(),
        **{"kernel.0": kernel, "bias.0": bias},
        **{"kernel.1": of_networks * last_kernel, "bias.1": of_networks * last_bias + offset},
        **forest.stored(trees),
    }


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

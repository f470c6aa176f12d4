"""The sums that a fit works out thousands of times."""

from .....sim.jit import Table, kernel
from .....sim.lanes import WIDTH, load, store, where


@kernel
def add_products(
    effects: Table, causes: Table, centres: Table, slopes: Table, block: Table, sums: Table
) -> None:
    """Add each residual times each cause to `sums`, by effect, cause and lane.

    A missing cause counts as its centre, and a missing effect for nothing.
    """
    for first in range(0, causes.shape[1], WIDTH):
        for cause in range(len(causes)):
            value = load(causes[cause, first:])
            store(block[cause], where(value == value, value, centres[cause]))
        for effect in range(len(effects)):
            residual = load(effects[effect, first:])
            for cause in range(len(causes)):
                residual -= slopes[effect, cause] * load(block[cause])
            residual = where(residual == residual, residual, 0.0)
            for cause in range(len(causes)):
                store(sums[effect, cause], load(sums[effect, cause]) + residual * load(block[cause]))

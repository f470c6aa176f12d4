"""Names that the scores and their reports share."""

import math

from ...sim.earth import NAUTICAL_MILE

PERSISTENCE, CLIMATOLOGY = "persistence", "climatology"
AGE_ALONE, ALWAYS_YES = "age-alone", "always-yes"  # with climatology, the baselines of clearing

# The marine forecast's terms for visibility, with the metres between which each applies.
CATEGORIES = {
    "very poor": (0.0, 1000.0),
    "poor": (1000.0, 2 * NAUTICAL_MILE),
    "moderate": (2 * NAUTICAL_MILE, 5 * NAUTICAL_MILE),
    "good": (5 * NAUTICAL_MILE, math.inf),
}

"""What `fog-dissipation` reads, and its options."""

from collections.abc import Collection
from typing import NamedTuple

from ...sim.clock import INSTANT
from .spells import HOUR

SURVIVAL = "survival"
PAPER_METHODS = (
    *("knn", "tree", "svm", "random-forest", "extra-trees", "bagging"),
    *("adaboost", "gradient-boosting", "lightgbm", "ffnn", "cnn", "lstm"),
)

READ_BY_PAPER = (
    *("visibility", "wind_speed", "wind_from", "air_temperature", "dew_point", "relative_humidity"),
    *("sea_temperature", "pressure"),
)
READ = (*READ_BY_PAPER, "rain", "cloud", "wind_gust", "solar_radiation")

HISTORY = 24 * HOUR  # of the survival model
_PAPER_STEP = 600.0


class Settings(NamedTuple):
    method: str
    history: float
    estimators: int = 100
    epochs: int = 100


def step_of(interval: float) -> float:
    """Readings that come faster than the paper's are thinned to about that."""
    return interval * max(int(_PAPER_STEP / interval + INSTANT), 1)


def lacking_for(variables: Collection[str]) -> dict[str, list[str]]:
    """For each of the paper's eleven features, by its own names, what these variables lack to make it."""
    air, sea, wind = ["air_temperature"], ["sea_temperature"], ["wind_speed", "wind_from"]
    humidity = ["relative_humidity"] if "relative_humidity" in variables else [*air, "dew_point"]
    made_from = {
        "air_temp": air,
        "sea_air_pre": ["pressure"],
        "humidity": humidity,
        "sea_temp": sea,
        "vis": ["visibility"],
        "u": wind,
        "v": wind,
        "ASTD": air + sea,
        "DT": air + humidity,
        "T_DT": air + humidity,
        "sst_DT": air + humidity + sea,
    }
    return {
        feature: [name for name in dict.fromkeys(names) if name not in variables]
        for feature, names in made_from.items()
    }

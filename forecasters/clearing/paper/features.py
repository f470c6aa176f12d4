"""The paper's eleven features (its table 1), at each step of their history."""

from collections.abc import Sequence

import numpy as np

from ....sim.data.stations.codes import ZERO_CELSIUS, relative_humidity
from ..past import Past
from ..spells import last_where

CAP = 3000.0  # of the paper's instruments


def eleven(past: Past, names: Sequence[str]) -> np.ndarray:
    """Some of them, by row, step and feature. A missing value takes the next, up to the present one."""
    kelvin, measured = past.read("air_temperature"), past.read("relative_humidity")
    humidity = 100 * np.where(np.isnan(measured), relative_humidity(kelvin, past.read("dew_point")), measured)
    air, sea = kelvin - ZERO_CELSIUS, past.read("sea_temperature") - ZERO_CELSIUS
    dew = air - (100 - humidity) / 5 * (kelvin / 300) ** 2  # equation 1
    speed = past.read("wind_speed")
    bearing = np.radians(np.where(speed == 0, 0, past.read("wind_from")))
    features = {
        "air_temp": air,
        "sea_air_pre": past.read("pressure") / 100,
        "humidity": humidity,
        "sea_temp": sea,
        "vis": np.minimum(past.read("visibility"), CAP),
        "u": -speed * np.sin(bearing),
        "v": -speed * np.cos(bearing),
        "ASTD": air - sea,
        "DT": dew,
        "T_DT": air - dew,
        "sst_DT": sea - dew,
    }
    backward = np.stack([features[name][:, ::-1] for name in names], axis=1)
    filled = np.take_along_axis(backward, np.maximum(last_where(~np.isnan(backward)), 0), axis=-1)
    return filled[..., ::-1].swapaxes(1, 2)

"""offing run first-voyage --plugin examples/my_forecaster.py --forecaster trend:damping=20min"""

import numpy as np

from offing.forecasters import Duration, Forecaster


class Trend(Forecaster):
    """Continues each site's recent change in visibility, and lets it die away."""

    name = "trend"
    needs = gives = ("visibility",)
    history = 15 * 60

    def __init__(self, damping: Duration = 600):
        self.damping = damping

    def predict(self, readings):
        now = np.log1p(readings.latest("visibility"))  # (sites,)
        before = np.log1p(readings.history("visibility")[:, 0])  # NaN if that reading is missing
        rate = np.nan_to_num((now - before) / self.history)
        carried = self.damping * (1 - np.exp(-np.array(self.leads) / self.damping))
        return {"visibility": np.expm1(now[:, None] + rate[:, None] * carried)}  # (sites, leads)

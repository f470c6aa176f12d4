"""offing backtest FILE --plugin examples/my_clearing.py --forecaster by-depth --test-from DATE"""

import numpy as np

from offing.forecasters import ClearingForecaster


class ByDepth(ClearingForecaster):
    """Thin fog lifts sooner than thick fog: an even chance in each second, for each of the two."""

    name = "by-depth"

    def fit(self, data):
        cleared, waited = np.zeros(2), np.ones(2)
        for readings, chosen, waits in data.examples(lasting=data.lasting or 0):
            is_thin = (readings.latest("visibility")[chosen] > data.over / 2).astype(int)
            cleared += np.bincount(is_thin, ~waits.censored, 2)
            waited += np.bincount(is_thin, waits.seconds, 2)  # a censored spell counts as far as it was seen
        self.learned = {"rates": cleared / waited}

    def predict(self, readings, over, lasting):
        is_thin = readings.latest("visibility") > over[:, None] / 2  # (worlds, sites)
        return 1 - np.exp(-self.learned["rates"][is_thin.astype(int), None] * self.leads)

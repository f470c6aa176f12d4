"""Verification: plain functions of `(forecast, observed)`, and every score of a backtest's table.

The functions take arrays of one shape with no NaN in them. A score that does not exist, such as the mean of
no rows, is NaN.
"""

from .bootstrap import SkillInterval, skill_interval, time_blocks
from .clearing import score_clearing
from .events import Contingency, brier_score, contingency, reliability
from .point import accuracy, bias, mae, r_squared, rmse, skill
from .quantiles import coverage, interval_score, quantile_score
from .summary import score_forecasts

__all__ = [
    "Contingency",
    "SkillInterval",
    "accuracy",
    "bias",
    "brier_score",
    "contingency",
    "coverage",
    "interval_score",
    "mae",
    "quantile_score",
    "r_squared",
    "reliability",
    "rmse",
    "score_clearing",
    "score_forecasts",
    "skill",
    "skill_interval",
    "time_blocks",
]

"""Reports of results. Matplotlib and Jinja are imported only when a page is written."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..scenarios import Backtest, Calibration, Campaign, Falsification, RunResult, Training

__all__ = [
    "write_backtest_report",
    "write_calibration_report",
    "write_campaign_report",
    "write_falsification_report",
    "write_junit",
    "write_report",
    "write_training_report",
]


def write_report(result: RunResult, folder: str | Path) -> Path:
    """Write `report.html`, which needs no other file, and its figures in `figures/`. Returns its path."""
    from .page import write_page

    return write_page(result, Path(folder))


def write_training_report(trained: Training) -> Path:
    """The same for the training of an agent or a forecaster, with its learning curve, in its folder."""
    from .forecaster_training import write_forecaster_page
    from .training import write_training_page

    is_forecaster = trained.summary.get("kind") == "forecaster"
    return write_forecaster_page(trained) if is_forecaster else write_training_page(trained)


def write_backtest_report(backtest: Backtest) -> Path:
    """The same for a backtest, in its folder."""
    from .backtest.clearing.page import write_clearing_page
    from .backtest.page import write_backtest_page
    from .backtest.wind.page import write_wind_page

    writers = {"wind": write_wind_page, "clearing": write_clearing_page}
    return writers.get(backtest.summary.get("forecast", ""), write_backtest_page)(backtest)


def write_calibration_report(calibration: Calibration) -> Path:
    """The same for a calibration, with its simulated weather beside the record, in its folder."""
    from .calibration.page import write_calibration_page

    return write_calibration_page(calibration)


def write_campaign_report(campaign: Campaign, worst: int = 6) -> Path:
    """The same for a campaign, in its folder, with a report of each of so many of its worst runs."""
    from .campaign.page import write_campaign_page

    return write_campaign_page(campaign, worst)


def write_falsification_report(found: Falsification) -> Path:
    """The same for a search, with a report of each violation that it kept."""
    from .campaign.falsification import write_falsification_page

    return write_falsification_page(found)


def write_junit(campaign: Campaign) -> Path:
    """Write `junit.xml` in a campaign's folder: a suite for each case, and a test for each requirement."""
    from .campaign.junit import write_junit_file

    return write_junit_file(campaign)

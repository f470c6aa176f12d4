"""Reports of results. Matplotlib and Jinja are imported only when a page is written."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..scenarios import RunResult, Training

__all__ = ["write_report", "write_training_report"]


def write_report(result: RunResult, folder: str | Path) -> Path:
    """Write `report.html`, which needs no other file, and its figures in `figures/`. Returns its path."""
    from .page import write_page

    return write_page(result, Path(folder))


def write_training_report(trained: Training) -> Path:
    """The same for a training run, with its learning curve, in its folder."""
    from .training import write_training_page

    return write_training_page(trained)

"""A backtest from end to end: fit before a date, forecast causally after it, and score."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack

from ...sim.earth import KNOT
from ...sim.env.common import checked_seed
from ..folders import TableFormat, check_free
from ..opening import one_or_more
from ..registry import PluginSource, Registry
from ..schema import Use
from .entrants import BASELINES, Entrant
from .fitting import Progress, command_line
from .kinds import is_of_clearing, is_of_maps
from .maps.regions import Regions, read_regions
from .sources import Quantity, Reading, Time, listed_as, listed_sources, positive, unix_time
from .trial import Backtest, Trial

FOG, GALES = (1000.0, 1600.0), (28 * KNOT, 34 * KNOT)


def backtest(
    sources: Any,
    forecasters: Sequence[str | Path] | str | Path | None = None,
    *,
    test_from: Time | None = None,
    test_until: Time | None = None,
    leads: Sequence[Quantity] | None = None,
    cap: Quantity | None = None,
    thresholds: Sequence[Quantity] | None = None,
    lasting: Quantity | None = None,
    split: str | None = None,
    regions: Regions | None = None,
    train_regions: Regions | None = None,
    fit: bool = True,
    runs: int | None = None,
    training_runs: int | None = None,
    seed: int | None = None,
    plugins: Iterable[PluginSource] = (),
    out: str | Path | None = None,
    resume: bool = False,
    format: TableFormat = "parquet",
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Backtest:
    """Score forecasters beside persistence and climatology, on station files, grid files or scenarios.

    Grid files, a forecaster of maps or a region make it a backtest of wind maps, by default of `wind-unet`.
    A forecaster of clearing, such as `fog-dissipation`, makes it one of when fog lifts, which takes `lasting`
    and `split="rows"`. Otherwise it is of visibility, by default of `nowcast`. One that learns is fitted
    before `test_from`, unless it is a trained model's folder or `fit` is false. Quantities are text with a
    unit, or numbers in SI. A forecaster that fails is in `summary["failures"]`.
    """
    check_free(out)
    registry, listed = Registry(plugins), listed_sources(sources, reading)
    tested, fitted = read_regions(regions, "--region"), read_regions(train_regions, "--train-region")
    options = {"test_from": test_from, "test_until": test_until, "leads": leads, "cap": cap}
    options |= {
        "thresholds": thresholds,
        "lasting": lasting,
        "split": split,
        "regions": [*map(str, tested)],
        "train_regions": [*map(str, fitted)],
    }
    options |= {"no_fit": not fit, "runs": runs, "training_runs": training_runs, "seed": seed, **reading}
    if forecasters is None:
        forecasters = "wind-unet" if is_of_maps(listed, {}, options) else "nowcast"
    labels = list(dict.fromkeys(str(one) for one in one_or_more(forecasters) if one))
    uses = [Use.parse(label) for label in labels if label not in BASELINES]
    entrants = [Entrant.named(use, registry.forecasters, fit) for use in uses]
    examples = {one.label: one.choice.example for one in entrants}
    of_maps, of_clearing = is_of_maps(listed, examples, options), is_of_clearing(examples, options)
    unit, usual = ("m/s", GALES) if of_maps else ("m", FOG)
    trial = Trial(
        sources=listed,
        reading=reading,
        registry=registry,
        entrants=entrants,
        first=unix_time(test_from, "--test-from", math.nan),
        last=unix_time(test_until, "--test-until", math.inf),
        leads=leads,
        thresholds=sorted({positive(one, "--threshold", unit) for one in listed_as(thresholds) or usual}),
        runs=runs,
        training_runs=training_runs,
        seed=None if seed is None else checked_seed(seed),
        command=command_line(
            ["backtest", *one_or_more(sources)], {"forecasters": labels} | options, registry, unit
        ),
        out=out,
        resume=resume,
        format=format,
        progress=progress or (lambda *_: None),
    )
    if of_maps:
        from .maps.running import backtest_maps

        return backtest_maps(trial, tested, fitted)
    if of_clearing:
        from .clearing.running import backtest_clearing
        from .clearing.task import Question

        return backtest_clearing(trial, Question.read(thresholds, lasting), split)
    from .visibility import backtest_visibility

    return backtest_visibility(trial, None if cap is None else positive(cap, "--cap", "m"))

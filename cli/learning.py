"""The commands that train agents and forecasters, and test forecasters."""

from typing import Annotated

import typer
from typer import Argument, Option

from .. import reports, scenarios
from ..sim.errors import RunError
from . import options
from .options import Format
from .progress import progress_bar

Lasting = Annotated[
    str | None,
    Option(help="Fog has cleared once it stays away so long. Default: as long as the lead.", metavar="TIME"),
]


def train(
    name: Annotated[
        str, Argument(help="ppo or a forecaster, with any options as in ppo:steps=5e6.", show_default=False)
    ],
    sources: options.Sources,
    leads: options.Leads = None,
    cap: options.Cap = None,
    threshold: Annotated[
        str | None,
        Option(help="What fog is, for a forecaster of clearing. Default: 1100 m.", metavar="LENGTH"),
    ] = None,
    lasting: Lasting = None,
    regions: options.Regions = None,
    until: Annotated[
        str | None, Option(help="A forecaster learns from what is before this.", metavar="DATE")
    ] = None,
    runs: Annotated[
        int | None, Option(help="Of each scenario, for a forecaster to learn from.", metavar="N")
    ] = None,
    interval: options.Interval = None,
    neighbours: options.Neighbours = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    position: options.Position = None,
    seed: Annotated[
        int | None, Option(help="Of the network and its voyages. Default: 0.", metavar="N")
    ] = None,
    forecasters: options.Forecasters = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    resume: Annotated[bool, Option("--resume", help="Go on from ppo's checkpoint in --out.")] = False,
    format: Annotated[Format, Option(help="Of the learning curve's table.")] = Format.parquet,
) -> None:
    """Train an agent or a forecaster. Its folder then stands for it, as in --forecaster DIR."""
    with progress_bar("Training") as progress:
        training = scenarios.train(
            name,
            sources,
            leads=leads or None,
            cap=cap,
            thresholds=threshold,
            lasting=lasting,
            regions=regions or None,
            until=until,
            runs=runs,
            out=out,
            resume=resume,
            seed=seed,
            forecasters=forecasters or None,
            plugins=plugins or (),
            format=format.value,
            progress=progress,
            **options.reading(interval, neighbours, columns, timezone, position, settings),
        )
    role = training.summary.get("kind", "agent").capitalize()
    typer.echo(f"{role}: {training.folder}\nReport: {reports.write_training_report(training)}")


def backtest(
    sources: options.Sources,
    forecasters: options.EachForecaster = None,
    test_from: Annotated[
        str | None,
        Option(
            help="Fit before this and test after. Without it, a scenario is split by seed.", metavar="DATE"
        ),
    ] = None,
    test_until: Annotated[str | None, Option(help="Default: the end of the data.", metavar="DATE")] = None,
    leads: options.Leads = None,
    cap: options.Cap = None,
    thresholds: Annotated[
        list[str] | None,
        Option(
            "--threshold",
            help="Of fog or gales. Default: 1 km and 1600 m; for clearing 1100 m; 28 kn and 34 kn.",
            metavar="LENGTH|SPEED",
        ),
    ] = None,
    lasting: Lasting = None,
    split: Annotated[
        str | None,
        Option(help="For clearing: split the rows at random, as in the paper. It leaks.", metavar="rows"),
    ] = None,
    regions: options.Regions = None,
    train_regions: Annotated[
        list[str] | None,
        Option("--train-region", help="Fit here, and not on --region.", metavar="S,N,W,E|all"),
    ] = None,
    fit: Annotated[bool, Option(help="Without it, a name stands for its shipped model.")] = True,
    runs: Annotated[int | None, Option(help="Of each scenario.", metavar="N")] = None,
    training_runs: Annotated[
        int | None, Option(help="Of other seeds, when split by seed.", metavar="N")
    ] = None,
    interval: options.Interval = None,
    neighbours: options.Neighbours = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    position: options.Position = None,
    seed: Annotated[int | None, Option(help="Of the training, and of the first run.", metavar="N")] = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a backtest that was stopped.")] = False,
    format: Annotated[Format, Option(help="Of the table of forecasts.")] = Format.parquet,
    report: options.Report = True,
) -> None:
    """Score forecasters beside persistence and climatology, on later data than they learn from."""
    from ..reports.backtest.console import backtest_lines

    with progress_bar("Backtesting") as progress:
        done = scenarios.backtest(
            sources,
            forecasters or None,
            test_from=test_from,
            test_until=test_until,
            leads=leads,
            cap=cap,
            thresholds=thresholds,
            lasting=lasting,
            split=split,
            regions=regions,
            train_regions=train_regions,
            fit=fit,
            runs=runs,
            training_runs=training_runs,
            seed=seed,
            plugins=plugins or (),
            out=out,
            resume=resume,
            format=format.value,
            progress=progress,
            **options.reading(interval, neighbours, columns, timezone, position, settings),
        )
    typer.echo("\n".join(backtest_lines(done.summary)))
    typer.echo(f"Report: {reports.write_backtest_report(done)}" if report else f"Results: {done.folder}")
    if done.summary["failures"]:
        raise RunError("\n".join(done.summary["failures"]))

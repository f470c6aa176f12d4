"""The command that fits a scenario's climate to a station."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import reports, scenarios
from . import options
from .options import Format
from .progress import progress_bar


def calibrate(
    files: Annotated[list[Path], Argument(help="The record of one station.", show_default=False)],
    test_from: Annotated[
        str | None, Option(help="Fit before this, and compare with what follows too.", metavar="DATE")
    ] = None,
    station: Annotated[str | None, Option(help="Where the files hold several.", metavar="NAME")] = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    position: options.Position = None,
    runs: Annotated[int, Option(help="Simulated records to compare with.", metavar="N")] = 40,
    out: options.Out = None,
    format: Annotated[Format, Option(help="Of the table of curves.")] = Format.parquet,
    report: options.Report = True,
) -> None:
    """Write a scenario whose weather has a station's statistics, and set it beside the record."""
    from ..reports.calibration.words import calibration_lines

    with progress_bar("Calibrating") as progress:
        done = scenarios.calibrate(
            files,
            test_from=test_from,
            station=station,
            runs=runs,
            out=out,
            format=format.value,
            progress=progress,
            **options.table_hints(columns, timezone, position),
        )
    typer.echo("\n".join([*calibration_lines(done.summary), f"Scenario: {done.scenario}"]))
    if report:
        typer.echo(f"Report: {reports.write_calibration_report(done)}")

"""The commands. Each calls one function of `offing.scenarios`, and hands its result to `offing.reports`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import reports, scenarios
from ..sim.errors import InputError, RunError
from . import calibration, learning, options
from .options import Format
from .progress import progress_bar

REQUIREMENT_FAILED = 1

app = typer.Typer(
    help="Simulate ships in fog and storms, and test them against requirements.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"offing {version('offing')}")
        raise typer.Exit


@app.callback()
def _offing(
    version: Annotated[bool, Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    pass


@app.command()
def run(
    scenario: options.Scenario,
    seed: options.Seed = None,
    agent: options.Agent = None,
    forecasters: options.Forecasters = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    format: Annotated[Format, Option(help="Of the tables.")] = Format.parquet,
    report: options.Report = True,
) -> None:
    """Run one simulation and write its report. Exits with 1 if a requirement failed."""
    from ..reports.console import verdict_lines
    from ..scenarios.folders import check_free, new_results

    check_free(out)
    try:
        with progress_bar("Simulating") as progress:
            chosen = options.choices(seed, settings, plugins, agent, forecasters)
            result = scenarios.run(scenario, progress=progress, **chosen)
    except RunError as error:
        if (result := error.result) is None:
            raise
    with new_results(out, result.scenario.name) as results:
        result.write(results.draft, format.value)
        if report:
            reports.write_report(result, results.draft)
    typer.echo("\n".join(verdict_lines(result)))
    typer.echo(f"Report: {results.path / 'report.html'}" if report else f"Results: {results.path}")
    if result.failure:
        raise RunError(result.failure)
    if not result.passed:
        raise typer.Exit(REQUIREMENT_FAILED)


@app.command()
def campaign(
    scenario: options.Scenario,
    runs: Annotated[int, Option(help="How many seeds to sail in each case.", metavar="N")] = 1000,
    seed: Annotated[int | None, Option(help="The first seed. Default: the scenario's.", metavar="N")] = None,
    agents: options.EachAgent = None,
    forecasters: options.EachForecaster = None,
    sweeps: Annotated[
        list[str] | None,
        Option(
            "--sweep", help='A case for each value, as in vessels.0.speed="8 kn,12 kn".', metavar="KEY=A,B,…"
        ),
    ] = None,
    rare: Annotated[
        str | None, Option(help="Steer the runs to weigh a rare violation of this.", metavar="REQUIREMENT")
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    resume: Annotated[bool, Option("--resume", help="Go on with a campaign that was stopped.")] = False,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    format: Annotated[Format, Option(help="Of the table of runs.")] = Format.parquet,
    report: options.Report = True,
    worst: Annotated[
        int, Option(help="How many of the worst voyages get a report.", metavar="N", min=0, max=100)
    ] = 6,
) -> None:
    """Estimate how likely each violation is, and compare cases. Exits with 1 unless all pass."""
    from ..reports.campaign.console import campaign_lines
    from ..scenarios.campaigns.cases import parse_sweeps

    with progress_bar("Sailing") as progress:
        done = scenarios.campaign(
            scenario,
            runs,
            seed=seed,
            agents=agents,
            forecasters=forecasters,
            sweeps=parse_sweeps(sweeps or ()),
            rare=rare,
            workers=workers,
            cluster=cluster,
            out=out,
            resume=resume,
            overrides=options.choices(None, settings, plugins).get("overrides"),
            plugins=plugins or (),
            format=format.value,
            progress=progress,
        )
    reports.write_junit(done)
    typer.echo("\n".join(campaign_lines(done.summary)))
    _conclude(done, reports.write_campaign_report(done, worst) if report else None)


@app.command()
def falsify(
    scenario: options.Scenario,
    budget: Annotated[int, Option(help="How many runs the search may take.", metavar="N")] = 2000,
    requirements: Annotated[
        list[str] | None, Option("--requirement", help="Repeat for several. Default: all.", metavar="NAME")
    ] = None,
    keep: Annotated[int, Option(help="The most files to write for each requirement.", metavar="N")] = 3,
    seed: options.Seed = None,
    agent: options.Agent = None,
    forecasters: options.Forecasters = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    out: options.Out = None,
    format: Annotated[Format, Option(help="Of the table of runs.")] = Format.parquet,
    report: options.Report = True,
) -> None:
    """Search for violations, and write the distinct ones as scenario files. Exits with 1 if it finds any."""
    from ..reports.campaign.console import falsification_lines

    with progress_bar("Searching") as progress:
        found = scenarios.falsify(
            scenario,
            budget,
            requirements=requirements,
            keep=keep,
            workers=workers,
            cluster=cluster,
            out=out,
            format=format.value,
            progress=progress,
            **options.choices(seed, settings, plugins, agent, forecasters),
        )
    typer.echo("\n".join(falsification_lines(found.summary, found.folder)))
    _conclude(found, reports.write_falsification_report(found) if report else None)


def _conclude(findings: "scenarios.Campaign | scenarios.Falsification", page: Path | None) -> None:
    typer.echo(f"Report: {page}" if page else f"Results: {findings.folder}")
    if findings.errors:
        raise RunError(f"A plug-in failed in {findings.errors:,} runs. The table of runs has each error.")
    if not findings.passed:
        raise typer.Exit(REQUIREMENT_FAILED)


app.command()(learning.train)
app.command()(learning.backtest)
app.command()(calibration.calibrate)


@app.command()
def evaluate(
    sources: options.Scenarios,
    agents: Annotated[
        list[str] | None,
        Option("--agent", help="Repeat for several. Default: all bundled.", metavar="NAME[:KEY=VALUE,…]"),
    ] = None,
    forecasters: options.EachForecaster = None,
    runs: Annotated[int, Option(help="How many of the evaluation seeds to sail.", metavar="N")] = 100,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV, with a column for each requirement.")] = False,
) -> None:
    """Score agents on scenarios or suites, in the same weather, on seeds that training never draws."""
    from ..reports.comparison import comparison_lines
    from ..sim.data.tables import write_csv

    overrides = options.choices(None, settings, plugins).get("overrides")
    with progress_bar("Evaluating") as progress:
        table = scenarios.compare(
            sources, agents, forecasters, runs, overrides=overrides, plugins=plugins or (), progress=progress
        )
    if csv:
        write_csv(table, sys.stdout)
    else:
        typer.echo("\n".join(comparison_lines(table)))


@app.command()
def weather(
    scenario: options.Scenario,
    points: Annotated[
        Path | None, Option(help="Read time,lat,lon rows and print CSV.", metavar="FILE.csv")
    ] = None,
    grid: Annotated[Path | None, Option(help="Write CF NetCDF to this new file.", metavar="FILE.nc")] = None,
    box: Annotated[
        str | None, Option(help="The grid's edges. Default: around the routes.", metavar="S,N,W,E")
    ] = None,
    spacing: Annotated[
        str | None, Option(help='Between grid points, as in "2 km".', metavar="LENGTH")
    ] = None,
    interval: Annotated[
        str | None, Option(help='Between grid times, as in "10 min".', metavar="TIME")
    ] = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    position: options.Position = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Give a scenario's true weather, at points or on a grid."""
    chosen = options.choices(seed, settings, plugins)
    if points and not (grid or box or spacing or interval):
        from ..sim.data.tables import read_points, write_csv

        rows = read_points(points, **options.table_hints(columns, timezone, position))
        write_csv(scenarios.weather_at(scenario, rows, **chosen), sys.stdout)
    elif grid and not (points or columns or timezone or position):
        written = scenarios.write_weather_grid(
            scenario,
            grid,
            box=options.degrees(box, "--box", "SOUTH,NORTH,WEST,EAST"),
            spacing=options.quantity(spacing, "--spacing", "m"),
            interval=options.quantity(interval, "--interval", "s"),
            **chosen,
        )
        typer.echo(f"Grid: {written}")
    else:
        raise InputError(
            "Give either --points FILE.csv (with --columns, --timezone, --position) "
            "or --grid FILE.nc (with --box, --spacing, --interval)."
        )


@app.command()
def inspect(
    files: Annotated[
        list[Path],
        Argument(help="Stations, grids, routes, AIS, cyclones or polygons.", show_default=False),
    ],
    csv: Annotated[bool, Option("--csv", help="Print the tidy table of reports or waypoints.")] = False,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    position: options.Position = None,
) -> None:
    """Show what Offing reads in data files."""
    from ..reports.inspection import inspection_lines

    hints = options.table_hints(columns, timezone, position)
    found = scenarios.inspect_files(files, **hints)
    if csv:
        import pandas as pd

        from ..sim.data.tables import write_csv

        write_csv(pd.concat([inspection.table() for inspection in found]), sys.stdout)
    else:
        typer.echo("\n\n".join("\n".join(inspection_lines(inspection)) for inspection in found))


@app.command()
def new(
    bundled: Annotated[str, Argument(help="The bundled scenario to start from.")] = "first-voyage",
    file: Annotated[Path | None, Argument(help="Default: its name, with .yaml.", show_default=False)] = None,
    out: Annotated[Path, Option(help="The folder to write in.", metavar="DIR")] = Path(),
) -> None:
    """Start a scenario from a bundled one."""
    if file is None and bundled.endswith((".yaml", ".yml")):
        bundled, file = "first-voyage", Path(bundled)
    typer.echo(f"Scenario: {scenarios.new(bundled, out / (file or f'{bundled}.yaml'))}")


@app.command()
def check(
    scenario: options.Scenario,
    seed: options.Seed = None,
    agent: options.Agent = None,
    forecasters: options.Forecasters = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Validate a scenario, its files and its plug-ins, without running it."""
    checked = scenarios.check(scenario, **options.choices(seed, settings, plugins, agent, forecasters))
    typer.echo(f"{checked.scenario.source.path}: OK")


@app.command("list")
def list_available(plugins: options.Plugins = None) -> None:
    """List the bundled scenarios and suites, the agents, the forecasters and the ship types."""
    for kind, entries in scenarios.available(plugins or ()).items():
        typer.echo(f"{kind.capitalize()}:")
        for name, about in entries.items():
            typer.echo(f"  {name:<18} {about}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files."""
    typer.echo(json.dumps(scenarios.json_schema(), indent=2))

"""What Offing reads in a data file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..sim.data.ais import AisRecord, is_ais, read_ais
from ..sim.data.grids import GridSummary, describe, is_grid
from ..sim.data.routes import Route, read_routes
from ..sim.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from ..sim.land import Area


@dataclass(frozen=True)
class Inspection:
    """A file holds gridded weather, routes, AIS reports, or polygons for land or a zone."""

    path: Path
    grid: GridSummary | None = None
    routes: tuple[Route, ...] = ()
    area: "Area | None" = None
    ais: AisRecord | None = None

    def table(self) -> "pd.DataFrame":
        """The waypoints of its routes or tracks, or its AIS reports, as one tidy table."""
        import pandas as pd

        if self.ais:
            return self.ais.table()
        if not self.routes:
            advice = "Replay it in a scenario and use `offing weather --points`." if self.grid else ""
            raise InputError(f"{self.path}: Only a route or a track has a table. {advice}".strip())
        tables = [route.table() for route in self.routes]
        for table, route in zip(tables, self.routes, strict=True):
            table.insert(0, "route", route.name or self.path.stem)
        return pd.concat(tables, ignore_index=True)


def inspect_file(
    path: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    position: tuple[float, float] | None = None,
) -> Inspection:
    """Read a file by its content. The options supply what a CSV file does not say."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: No such file.")
    if is_grid(path):
        return Inspection(path, grid=describe(path))
    if is_ais(path, columns):
        return Inspection(path, ais=read_ais(path, columns=columns, timezone=timezone))
    try:
        return Inspection(
            path, routes=tuple(read_routes(path, columns=columns, timezone=timezone, position=position))
        )
    except InputError as not_a_route:
        from ..sim.land import Area

        try:
            return Inspection(path, area=Area.from_geojson(path))
        except InputError:
            raise not_a_route from None

"""The `strait` suite's currents: a made-up tide through the real coastline of the Strait of Messina."""

from pathlib import Path

import numpy as np

from ...sim.data.grids import write_grid
from ...sim.earth import KNOT
from ...sim.land import Area
from ...sim.records import bearing_of
from .generated import generated

_START, _PERIOD = 1_715_644_800.0, 12.42 * 3600  # 2024-05-14, and the lunar semidiurnal tide
_LAT, _CELL = np.linspace(37.9, 38.5, 151), 0.004
_LON = 15.35 + np.arange(110) * _CELL / np.cos(np.radians(38.2))
_NARROWS = 38.22  # degrees north
_SHORE_LAYER = 800.0  # metres over which friction slows the stream


def tide_of(peak_knots: float) -> dict[str, object]:
    """Overrides of `messina` that start it at any phase of a tide of this strength."""
    path = generated(f"tide-{peak_knots:g}-kn", lambda path: _write(path, peak_knots * KNOT))
    return {
        "weather.current": None,
        "weather.replay": [str(path)],
        "start": {"between": ["2024-05-14T00:00:00Z", "2024-05-14T12:25:00Z"]},
    }


def _write(path: Path, peak: float) -> None:
    stream, times = _stream(), np.arange(20) * 3600.0
    currents = (peak * np.sin(2 * np.pi * time / _PERIOD) * stream for time in times)
    slices = ({"current_speed": abs(one), "current_toward": bearing_of(one)} for one in currents)
    write_grid(path, _START + times, _LAT, _LON, slices, {"source": "Simulated by Offing"})


def _stream() -> np.ndarray:
    """Potential flow from south to north, slowed near the shore, with a speed of 1 in the narrows."""
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    offshore = Area.world().distance(_LAT[:, None], _LON, 5 * _SHORE_LAYER)
    wet, cell = (offshore > 0).ravel(), np.arange(offshore.size).reshape(offshore.shape)
    differences = []  # across the faces between two wet cells: toward east, then toward north
    for here, there in ((cell[:, :-1].ravel(), cell[:, 1:].ravel()), (cell[:-1].ravel(), cell[1:].ravel())):
        faces = (wet[here] & wet[there]).astype(float)
        entries = np.append(-faces, faces), (np.tile(here, 2), np.append(here, there))
        differences.append(sparse.csr_array(entries, shape=(cell.size, cell.size)))
    # The two edges are held at their levels. Every other cell is held very weakly, for the sake of ponds.
    held, level = np.full(offshore.shape, 1e-9), np.zeros(offshore.shape)
    held[[0, -1]], level[-1] = 1e3, 1
    balance = sum((part.T @ part for part in differences), sparse.diags_array(held.ravel()))
    potential = spsolve(balance, (held * level).ravel())
    east, north = ((part @ potential).reshape(offshore.shape) for part in differences)
    stream = (east + 1j * north) * np.tanh(np.maximum(offshore, 0) / _SHORE_LAYER)
    return stream / abs(stream[np.searchsorted(_LAT, _NARROWS)]).max()

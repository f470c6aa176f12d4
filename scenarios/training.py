"""Training an agent on scenarios, into a folder that then stands for it."""

import json
import logging
import os
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..agents.ppo import Ppo, Settings
from ..agents.ppo.agent import read_policy_manifest
from ..agents.ppo.checkpoint import CHECKPOINT
from ..agents.ppo.curve import COLUMNS
from ..sim.env.common import checked_seed
from ..sim.env.vector import RouteVectorEnv
from ..sim.errors import InputError
from ..sim.saved import MANIFEST, replacing
from .environment import Curriculum, read_entries
from .folders import SUMMARY, folder_to_fill
from .provenance import Provenance
from .registry import PluginSource, read_options
from .result import FORMAT_VERSION, TableFormat, write_table
from .schema import Use

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("offing")

_WRITTEN = (
    MANIFEST,
    CHECKPOINT,
    "weights.npz",
    "scenario.yaml",
    "inputs",
    "scenarios",
    "report.html",
    "figures",
)


@dataclass(frozen=True)
class Training:
    folder: Path  # it stands for the agent, as in run(…, agent=folder)
    curve: "pd.DataFrame"
    summary: dict[str, Any]


def train(
    name: str,
    sources: Any,
    *,
    out: str | Path | None = None,
    resume: bool = False,
    seed: int | None = None,
    forecasters: Sequence[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
    format: TableFormat = "parquet",
    progress: Callable[[float, str], None] | None = None,
) -> Training:
    """Train `ppo` or `ppo:key=value,…` on a scenario, a suite or a list as the environment takes it.

    With `resume` it goes on from the checkpoint in `out`, with that run's settings unless others are given.
    """
    use = Use.parse(name)
    if use.name != Ppo.name:
        raise InputError(f"{use.name!r} cannot be trained. Choose from: {Ppo.name}.")
    forecasters = [forecasters] if isinstance(forecasters, str) else forecasters and list(forecasters)
    curriculum = Curriculum(read_entries(sources), forecasters, dict(overrides or {}), tuple(plugins))
    compiled = [source.compiled for source in curriculum.sources()]
    for one in compiled:
        one.draw([0])
    task = {
        "scenarios": [one.scenario.name for one in compiled],
        "forecasters": list(
            dict.fromkeys(c.label for one in compiled for c in one.setup.vessels[0].forecasters)
        ),
        "overrides": {key: str(value) for key, value in curriculum.overrides.items()},
    }
    earlier = _earlier_run(out, task) if resume else {"settings": {}, "seed": 0, "commands": []}
    try:
        settings = Settings(**earlier["settings"] | read_options(Settings, use))
    except ValueError as error:
        raise error if isinstance(error, InputError) else InputError(f"{use.label}: {error}.") from None
    seed = checked_seed(earlier["seed"] if seed is None else seed)
    commands = [*earlier["commands"], _command(use, curriculum, seed, resume)]
    about = task | {"settings": asdict(settings), "seed": seed, "commands": commands}

    provenances = list(map(Provenance, compiled))
    if out is not None and resume:
        folder = Path(out).expanduser()
    else:
        folder = folder_to_fill(out, f"{use.name}-{task['scenarios'][0]}", _WRITTEN)
    log.info(
        "Training in %s. To go on after an interruption, add: --out %s --resume",
        folder,
        shlex.quote(str(folder)),
    )
    record = _trainer()(
        partial(RouteVectorEnv, curriculum), folder, settings, seed, about, progress or (lambda *_: None)
    )

    import pandas as pd

    for number, provenance in enumerate(provenances, start=1):
        (own := folder / f"scenarios/{number}" if len(provenances) > 1 else folder).mkdir(
            parents=True, exist_ok=True
        )
        provenance.write_inputs(own)
    curve = pd.DataFrame(record.points, columns=COLUMNS).astype({"steps": int, "voyages": int})
    write_table(curve, folder / "learning", format)
    described = [provenance.describe() for provenance in provenances]
    summary = {
        "version": FORMAT_VERSION,
        "trained": use.name,
        **about,
        "steps": record.steps,
        "elapsed_s": record.points[-1][1],
        "last_voyages": record.recent(),
        "provenance": {
            "versions": described[0]["versions"] | _learning_versions(),
            "sha256": {file: digest for one in described for file, digest in one["sha256"].items()},
        },
    }
    with replacing(folder / SUMMARY) as file:
        file.write(json.dumps(summary, indent=2, ensure_ascii=False).encode() + b"\n")
    return Training(folder, curve, summary)


def _earlier_run(out: str | Path | None, task: dict[str, Any]) -> dict[str, Any]:
    if out is None or not (Path(out).expanduser() / CHECKPOINT).is_file():
        raise InputError(f"To resume, --out must name a folder that has a {CHECKPOINT}.")
    earlier = read_policy_manifest(Path(out).expanduser()).get("training")
    if not isinstance(earlier, dict) or not earlier.keys() >= {"settings", "seed", "commands", *task}:
        raise InputError(f"{Path(out, MANIFEST)} does not say how it was trained, so it cannot be resumed.")
    for key, value in task.items():
        if earlier[key] != value:
            raise InputError(
                f"{out} was trained with the {key} {earlier[key]}, not {value}. Give the same again."
            )
    return earlier


def _command(use: Use, curriculum: Curriculum, seed: int, resume: bool) -> str:
    words = ["offing", "train", use.label, *(str(entry.scenario) for entry in curriculum.entries)]
    words += [word for label in curriculum.forecasters or () for word in ("--forecaster", label)]
    for key, value in curriculum.overrides.items():
        words += ["--set", f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"]
    words += [
        word for one in curriculum.plugins if isinstance(one, str | Path) for word in ("--plugin", str(one))
    ]
    return shlex.join([*words, "--seed", str(seed), *["--resume"] * resume])


def _trainer() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if (backend := os.environ.setdefault("KERAS_BACKEND", "tensorflow")) != "tensorflow":
        raise InputError(f"ppo trains on TensorFlow, but KERAS_BACKEND is {backend}. Unset it.")
    from ..agents.ppo.training import train

    return train


def _learning_versions() -> dict[str, str]:
    import keras
    import tensorflow

    return {"keras": keras.version(), "tensorflow": tensorflow.version.VERSION}

"""What repeats a run: its scenario, its options, package versions and the hashes of its inputs."""

import hashlib
import platform
import shlex
import shutil
import sys
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..sim.saved import MANIFEST, read_manifest
from .compiler import CompiledScenario

_PACKAGES = ("offing", "numba", "numpy", "pandas", "roaring-landmask", "shapely", "simpy")

# Inputs up to this size are copied beside the results. Larger ones are named by their full path.
_LARGEST_COPY = 2_000_000


class Provenance:
    def __init__(self, compiled: CompiledScenario) -> None:
        self._scenario, self._plugins = compiled.scenario, compiled.registry.files
        self._files = [*self._scenario.files(), *self._plugins, *_modules_beside(self._plugins)]
        self._models = compiled.models

    @cached_property
    def _kept_as(self) -> dict[Path, str]:
        """How the saved scenario and the command refer to each input."""
        kept: dict[Path, str] = {}
        for number, file in enumerate(self._files):
            copy = f"inputs/{file.name}"
            if file.stat().st_size > _LARGEST_COPY:
                kept[file] = str(file.resolve())
            else:
                kept[file] = f"inputs/{number}/{file.name}" if copy in kept.values() else copy
        for number, (folder, _) in enumerate(self._models.values(), start=1):
            files = [folder / name for name in (MANIFEST, *read_manifest(folder)["files"])]
            large = sum(file.stat().st_size for file in files) > _LARGEST_COPY
            place = folder.resolve() if large else f"inputs/model-{number}"
            kept |= {file: f"{place}/{file.name}" for file in files}
        return kept

    @property
    def scenario_text(self) -> str:
        """The scenario with every override applied."""
        models = {
            key: {"use": self._kept_as[folder / MANIFEST].removesuffix(f"/{MANIFEST}"), **options}
            for key, (folder, options) in self._models.items()
        }
        return self._scenario.source.text(self._kept_as, models)

    @property
    def command(self) -> str:
        """Repeats the run, from the folder of its results."""
        plugins = [word for file in self._plugins for word in ("--plugin", self._kept_as[file])]
        return shlex.join(["offing", "run", "scenario.yaml", "--seed", str(self._scenario.seed), *plugins])

    def describe(self) -> dict[str, Any]:
        source = self._scenario.source
        inputs = {source.path.name: _sha256(source.path)}
        return {
            "command": self.command,
            "overrides": {key: str(value) for key, value in source.overrides.items()},
            "versions": {
                "python": platform.python_version(),
                **{p: version(p) for p in _PACKAGES},
            },
            "sha256": inputs | {name: _sha256(file) for file, name in self._kept_as.items()},
        }

    def write_inputs(self, folder: Path) -> None:
        (folder / "scenario.yaml").write_text(self.scenario_text, encoding="utf-8")
        for file, name in self._kept_as.items():
            if not Path(name).is_absolute():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / name)


def _modules_beside(plugins: list[Path]) -> list[Path]:
    """The modules that were imported from the folders of these plug-ins."""
    folders = {plugin.parent for plugin in plugins}
    modules = [
        module
        for name, module in list(sys.modules.items())
        if folders and "." not in name and name != "__main__"
    ]
    files = {Path(file) for module in modules if isinstance(file := getattr(module, "__file__", None), str)}
    return sorted(file for file in files - set(plugins) if file.parent in folders and file.suffix == ".py")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

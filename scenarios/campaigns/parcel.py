"""A compiled scenario on its way to a worker, with its data loaded and the files that its plug-ins need.

It is pickled only in transit, between processes of one user. Nothing that is stored is.
"""

import copy
import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from ...sim.cache import cache_folder
from ...sim.errors import InputError, RunError, explain
from ...sim.plugins import Choice
from ...sim.saved import replacing
from ..compiler import CompiledScenario
from ..plugin_files import files_of, modules_beside, path_options
from ..registry import Registry, load_module
from .rows import Batch, sail_rows


class Parcel(NamedTuple):
    key: str
    pickled: bytes
    code: "Code"
    data: dict[str, bytes]  # the files that the plug-ins' options name


class Code(NamedTuple):
    """The Python files of some plug-ins, as they were when they were loaded."""

    files: dict[str, bytes]  # by their full paths
    plugins: dict[str, str]  # the path of each plug-in file, by the name of its module
    imported: set[str]  # the names of the modules beside them

    @classmethod
    def of(cls, registry: Registry) -> "Code":
        beside = modules_beside(registry.files)
        files = {str(file): file.read_bytes() for file in (*registry.files, *beside)}
        plugins = {name: str(file) for file, name in registry.modules.items()}
        return cls(files, plugins, {name.parts[0].removesuffix(".py") for name in beside.values()})


def pack(compiled: CompiledScenario, code: Code) -> Parcel:
    compiled = copy.copy(compiled)  # so that its data is dropped here once it is packed
    compiled.setup  # noqa: B018 (it loads the data)
    options = {path for _, choice in compiled.uses.values() for path in path_options(choice).values()}
    data = {str(file.absolute()): file.read_bytes() for path in options for file in files_of(path)}
    stream = io.BytesIO()
    try:
        _Packer(stream, options).dump(compiled)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        advice = "Put it in a plug-in file, or use one worker."
        raise InputError(f"An agent or a forecaster cannot be sent to workers: {error}. {advice}") from error
    key = hashlib.sha256(stream.getvalue() + _digest(code.files | data).encode()).hexdigest()
    return Parcel(key, stream.getvalue(), code, data)


class _Packer(cloudpickle.Pickler):
    def __init__(self, stream: io.BytesIO, options: set[Path]) -> None:
        super().__init__(stream)
        self._options = options

    def persistent_id(self, obj: Any) -> str | None:
        return str(obj.absolute()) if isinstance(obj, Path) and obj in self._options else None

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Registry):
            return Registry, ()  # every plug-in has been found
        if isinstance(obj, Choice):
            return _remade, (obj.label, obj.make, obj.stream)  # an instance may hold what cannot be pickled
        return super().reducer_override(obj)


def _remade(label: str, make: Callable[[], Any], stream: str) -> Choice[Any]:
    return Choice(label, make, make(), stream)


class _Shelf:
    """What a worker process has unpacked."""

    def __init__(self) -> None:
        self._lock, self._code = threading.Lock(), ""
        self._folders: list[str] = []
        self._compiled: dict[str, CompiledScenario] = {}

    def take(self, key: str, parcel: Parcel | None) -> CompiledScenario | None:
        with self._lock:
            if key not in self._compiled and parcel is not None:
                try:
                    unpacked = self._unpack(parcel)
                except Exception as error:
                    raise RunError(
                        f"A worker cannot load the scenario's plug-ins: {explain(error)}"
                    ) from error
                # Two cases are under way where one ends and the next begins.
                self._compiled = dict([*self._compiled.items()][-1:]) | {key: unpacked}
            return self._compiled.get(key)

    def _unpack(self, parcel: Parcel) -> CompiledScenario:
        locate = _lay_out(parcel.code.files | parcel.data)
        # A cluster's worker outlives a campaign, and the next may come with an edited module.
        if (code := _digest(parcel.code.files)) != self._code:
            for name in list(sys.modules):
                if name in parcel.code.plugins or name.partition(".")[0] in parcel.code.imported:
                    del sys.modules[name]
            self._code = code
        sys.path[:] = [entry for entry in sys.path if entry not in self._folders]
        self._folders = [str(locate(path).parent) for path in parcel.code.plugins.values()]
        sys.path += self._folders
        for name, path in parcel.code.plugins.items():
            load_module(locate(path), name)
        unpickler = type("Unpickler", (pickle.Unpickler,), {"persistent_load": lambda _, path: locate(path)})
        return unpickler(io.BytesIO(parcel.pickled)).load()


def _lay_out(files: dict[str, bytes]) -> Callable[[str], Path]:
    """Where this machine has the files: in their places if it sees the same there, or else in its cache."""
    try:
        if all(Path(name).read_bytes() == content for name, content in files.items()):
            return Path
    except OSError:
        pass
    root = cache_folder() / "sent" / _digest(files)[:16]

    def locate(name: str) -> Path:
        return root / name.replace("\\", "/").replace(":", "").replace("/../", "/__/").lstrip("/")

    for name, content in files.items():
        locate(name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(locate(name)) as file:
            file.write(content)
    return locate


def _digest(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + hashlib.sha256(content).digest())
    return digest.hexdigest()


_shelf = _Shelf()


def sail_on_worker(key: str, parcel: Parcel | None, batch: Batch) -> Any:
    """The rows of a batch; or None, if this process needs the parcel and it was left out."""
    compiled = _shelf.take(key, parcel)
    return compiled and sail_rows(compiled, batch)

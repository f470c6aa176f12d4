"""Where batches are sailed: in processes on this machine, or on a Dask cluster."""

import logging
import os
import queue
import signal
import threading
import time
import warnings
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Protocol

from loky import BrokenProcessPool, ProcessPoolExecutor

from ...sim.errors import InputError, RunError
from .parcel import Parcel, sail_on_worker
from .rows import Batch

log = logging.getLogger("offing")

_SETTINGS: dict[str, str] = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SETTINGS["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e12"  # or it would take a later case's data for a leak


class WorkerLostError(Exception):
    """The process that had a batch died."""


class Pool(Protocol):
    @property
    def size(self) -> int: ...

    def sail(self, parcel: Parcel, batch: Batch) -> Any:
        """Blocks until the rows are there. Many threads call it at once."""

    def close(self) -> None: ...


class LocalPool:
    """Each process has an executor to itself, so that its death is put down to its own batch alone."""

    def __init__(self, size: int) -> None:
        self.size, self._closed, self._lock = size, False, threading.Lock()
        self._executors: list[Any] = [None] * size
        self._idle = queue.LifoQueue[int]()
        for number in range(size):
            self._idle.put(number)

    def sail(self, parcel: Parcel, batch: Batch) -> Any:
        number = self._idle.get()
        try:
            rows = self._submit(number, parcel.key, None, batch).result()
            return self._submit(number, parcel.key, parcel, batch).result() if rows is None else rows
        except BrokenProcessPool as error:
            self._executors[number] = None
            raise WorkerLostError from error
        finally:
            self._idle.put(number)

    def _submit(self, number: int, *arguments: Any) -> Any:
        with self._lock:
            if self._closed:
                raise RunError("The workers have been stopped.")
            if self._executors[number] is None:
                start = {"initializer": _start_worker, "initargs": (os.getpid(),), "env": _SETTINGS}
                self._executors[number] = ProcessPoolExecutor(1, **start)
            return self._executors[number].submit(sail_on_worker, *arguments)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for executor in filter(None, self._executors):
            executor.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    """Ctrl-C is for the campaign to handle. If that is killed, its workers must not stay behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--cluster needs Dask: pip install "offing[cluster]".') from None
        try:
            self._client: Any = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._sent: dict[str, Any] = {}
        self._lock, self._checked, self._counted = threading.Lock(), set[str](), (-1e9, 0)

    @property
    def size(self) -> int:
        """Workers may come and go."""
        if time.monotonic() - self._counted[0] > 1:
            try:
                threads = self._client.nthreads()
            except Exception as error:
                raise RunError(f"The Dask scheduler was lost: {error}") from error
            if not threads and self._counted[1] >= 0:
                log.warning("The cluster has no workers. Waiting for one.")
            self._check(set(threads) - self._checked)
            self._counted = time.monotonic(), sum(threads.values()) or -1
        return max(self._counted[1], 1)

    def _check(self, workers: set[str]) -> None:
        found = (
            self._client.run(version, "offing", workers=list(workers), on_error="return") if workers else {}
        )
        for worker, its in found.items():
            if isinstance(its, PackageNotFoundError) or (isinstance(its, str) and its != version("offing")):
                has = f"Offing {its}" if isinstance(its, str) else "no Offing"
                raise InputError(
                    f"The worker {worker} has {has}. Install {version('offing')} there, as here."
                )
        self._checked |= workers

    def sail(self, parcel: Parcel, batch: Batch) -> Any:
        from distributed import KilledWorker

        with self._lock, warnings.catch_warnings(action="ignore"):  # of a large graph
            # As a task's result, and not scattered, it outlives the workers that hold it.
            if parcel.key not in self._sent:
                sent = self._client.submit(_same, _Opaque(parcel), key=f"offing-parcel-{parcel.key}")
                self._sent = dict([*self._sent.items()][-1:]) | {parcel.key: sent}
            task = self._client.submit(_sail, self._sent[parcel.key], _Opaque(batch), pure=False)
        try:
            return task.result()
        except KilledWorker as error:
            raise WorkerLostError from error
        except (InputError, RunError):
            raise
        except Exception as error:
            raise RunError(f"The cluster failed: {type(error).__name__}: {error}") from error

    def close(self) -> None:
        self._client.close()


class _Opaque:
    """Keeps Dask from searching a tuple for tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _same(parcel: _Opaque) -> _Opaque:
    return parcel


def _sail(parcel: _Opaque, batch: _Opaque) -> Any:
    return sail_on_worker(parcel.content.key, parcel.content, batch.content)

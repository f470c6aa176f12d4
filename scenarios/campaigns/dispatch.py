"""Handing batches to workers, and seeing that each comes back whatever happens to them."""

import copy
import logging
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from loky import cpu_count

from ...sim.errors import InputError, RunError
from .cases import Case
from .parcel import Code, Parcel, pack
from .pools import ClusterPool, LocalPool, Pool, WorkerLostError
from .rows import Batch, failed_rows, sail_rows

log = logging.getLogger("offing")

MAX_WORKERS = 512
WORKER_DIED = "The worker process died"

# Left to choose, it starts workers once this much has been done here, if this much is left. Seconds.
_TRIAL, _WORTH_WORKERS = 0.15, 2.5
_MOST_LOSSES_IN_A_ROW = 40


class Job(NamedTuple):
    case: Case
    first: int  # the number of its first run, within its case
    batch: Batch


def jobs_for(case: Case, first: int, batch: Batch) -> Iterator[Job]:
    for start in range(0, len(batch.seeds), case.batch_size):
        yield Job(case, first + start, batch.part(slice(start, start + case.batch_size)))


class Dispatcher:
    """With no `workers` and no `cluster`, it sails here until the work proves long enough for every core."""

    def __init__(self, cases: Sequence[Case], runs: int, workers: int | None, cluster: str | None) -> None:
        if workers is not None and cluster is not None:
            raise InputError("Give --workers or --cluster, not both: a cluster has its own workers.")
        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise InputError(f"Expected 1 to {MAX_WORKERS} workers, not {workers!r}.")
        self._code = Code.of(cases[0].compiled.registry)
        self._batches_left = sum(runs / len(cases) / case.batch_size for case in cases)
        self._may_spread, self._seconds = workers is None, list[float]()
        self._exit, self._losses = ExitStack(), 0
        self._pool: Pool | None = None
        self._open: tuple[Case | None, Any] = None, None
        self._wanted = cluster or (workers if workers != 1 else None)
        if workers is None and cluster is None and any(map(_has_foreign_code, cases)):
            self._wanted = cpu_count()  # so that a crash takes only a worker

    def __enter__(self) -> Self:
        with self._exit:
            if self._wanted:
                self._start(self._wanted)
            self._exit = self._exit.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._exit.close()
        self._open = None, None

    def run(self, jobs: Iterable[Job], keep: Callable[[Job, pa.Table], Any]) -> Iterator[tuple[Job, Any]]:
        """Yields what `keep` made of each job's rows, as they come. It may be called from any thread."""
        pending: dict[Future[Any], Job] = {}
        for job in jobs:
            if self._pool is None:
                yield job, keep(job, self._sail_here(job))
                continue
            yield from self._until_room(pending, 2)
            parcel = self._opened(job.case, lambda compiled: pack(compiled, self._code))
            pending[self._threads.submit(lambda j, p: keep(j, self._sail_there(j, p)), job, parcel)] = job
        yield from self._until_room(pending, 0)

    def _until_room(self, pending: dict[Future[Any], Job], per_worker: int) -> Iterator[tuple[Job, Any]]:
        while self._pool and len(pending) >= max(per_worker * self._pool.size, 1):
            for future in wait(pending, timeout=1, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()

    def sail(self, case: Case, batch: Batch) -> pa.Table:
        """The rows of a batch of any size, in order."""
        done = sorted(self.run(jobs_for(case, 0, batch), lambda _, rows: rows), key=lambda one: one[0].first)
        return pa.concat_tables(rows for _, rows in done)

    def _opened(self, case: Case, open_it: Callable[[Any], Any]) -> Any:
        """Only one case's data is held at a time."""
        if self._open[0] is not case:
            self._open = None, None
            self._open = case, open_it(case.compiled)
        return self._open[1]

    def _sail_here(self, job: Job) -> pa.Table:
        began = time.monotonic()
        rows = sail_rows(self._opened(job.case, copy.copy), job.batch)
        if not self._may_spread:
            return rows
        self._seconds.append(time.monotonic() - began)
        self._batches_left -= len(rows) / job.case.batch_size
        warm = self._seconds[1:]  # the first loads the kernels
        if sum(warm) > _TRIAL:
            left = self._batches_left * min(warm[-2:]) * job.case.batch_size / len(rows)
            if left > _WORTH_WORKERS:
                self._spread(job.case)
        return rows

    def _spread(self, case: Case) -> None:
        self._may_spread = False
        try:
            pack(self._opened(case, copy.copy), self._code)
        except InputError as error:
            log.info("%s Sailing in this process.", error)
        else:
            if (cores := min(cpu_count(), int(np.ceil(self._batches_left)))) > 1:
                self._start(cores)

    def _start(self, wanted: int | str) -> None:
        if hasattr(signal, "SIGPIPE") and threading.current_thread() is threading.main_thread():
            # A write to a worker that has died must fail, and not end this process.
            self._exit.callback(signal.signal, signal.SIGPIPE, signal.signal(signal.SIGPIPE, signal.SIG_IGN))
        self._threads = ThreadPoolExecutor(4 * MAX_WORKERS, initializer=_shield_from_ctrl_c)
        self._exit.callback(self._threads.shutdown, cancel_futures=True)
        self._pool = ClusterPool(wanted) if isinstance(wanted, str) else LocalPool(wanted)
        self._exit.callback(self._pool.close)
        self._open = None, None

    def _sail_there(self, job: Job, parcel: Parcel) -> pa.Table:
        """A batch that kills its worker twice is halved, until the run at fault is found."""
        assert self._pool is not None
        for _ in range(2):
            try:
                rows, self._losses = self._pool.sail(parcel, job.batch), 0
                return rows
            except WorkerLostError:
                self._losses += 1
                if self._losses >= _MOST_LOSSES_IN_A_ROW:
                    raise RunError(
                        "Workers keep dying. A plug-in may be crashing, or memory be short."
                    ) from None
                log.warning("A worker died. Its runs are being sailed again.")
        if (count := len(job.batch.seeds)) == 1:
            return failed_rows(job.case.compiled, job.batch, f"{WORKER_DIED} on seed {job.batch.seeds[0]}.")
        halves = job.batch.part(slice(count // 2)), job.batch.part(slice(count // 2, None))
        return pa.concat_tables(self._sail_there(job._replace(batch=half), parcel) for half in halves)


def _has_foreign_code(case: Case) -> bool:
    """Whether it uses a plug-in from a file or a package. One that was passed as an object may not travel."""
    kinds = {type(choice.example) for _, choice in case.compiled.uses.values()}
    return any(
        not kind.__module__.startswith("offing.") and kind not in case.compiled.registry.sources
        for kind in kinds
    )


def _shield_from_ctrl_c() -> None:
    """The processes that this thread starts inherit its mask, so they are deaf to it while they load too."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})

"""Threads that share the work of a step. Kernels release the GIL, so they run side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Job = Callable[[], None]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    def __init__(self, size: int) -> None:
        self._size, self._process = size, os.getpid()
        self._pool: ThreadPoolExecutor | None = None

    def run(self, jobs: Sequence[Job], in_turn: bool) -> None:
        """Returns, or raises, only once no job is running."""
        if in_turn or self._size == 1:
            _do(jobs)
            return
        if not self._pool or self._process != os.getpid():  # threads do not survive a fork
            self._pool, self._process = ThreadPoolExecutor(self._size - 1, "offing"), os.getpid()
        others = [self._pool.submit(_do, jobs[first :: self._size]) for first in range(1, self._size)]
        try:
            _do(jobs[:: self._size])
        finally:
            errors = [other.exception() for other in others]
        for error in filter(None, errors):
            raise error

    def dismiss(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, (self._size,)


def _do(jobs: Sequence[Job]) -> None:
    for job in jobs:
        job()

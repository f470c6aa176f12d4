"""Threads that share the work of a step. Kernels release the GIL, so they run side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None

    def run(self, jobs: Sequence[Callable[[], None]], in_turn: bool) -> None:
        """Returns, or raises, only once no job is running."""
        if in_turn or len(jobs) == 1:
            for job in jobs:
                job()
            return
        self._pool = self._pool or ThreadPoolExecutor(len(jobs) - 1, "offing")
        others = [self._pool.submit(job) for job in jobs[1:]]
        try:
            jobs[0]()
        finally:
            errors = [other.exception() for other in others]
        for error in filter(None, errors):
            raise error

    def dismiss(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Crew, ()

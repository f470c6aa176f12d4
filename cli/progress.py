"""A progress bar on standard error, which appears only once a job has proved to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_PATIENCE = 1.0  # seconds


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Yields a function to call with the share that is done, and any news.

    Where standard error is no terminal, news is written as a line for each tenth of the job.
    """
    began: float | None = None
    bar: Any = None
    tenths = 0

    def update(share: float, news: str = "") -> None:
        nonlocal began, bar, tenths
        began = began or time.monotonic()
        is_long = time.monotonic() - began > _PATIENCE
        if bar is None and is_long and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress, TextColumn

            columns = *Progress.get_default_columns(), TextColumn("{task.fields[news]}")
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
            bar.add_task(label, total=1.0, news=news)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=share, news=news)
        elif news and is_long and int(10 * share) > tenths:
            tenths = int(10 * share)
            sys.stderr.write(f"{label} {share:.0%}: {news}\n")

    with ExitStack() as stack:
        yield update

"""Progress on standard error: bars in a terminal, and a plain line now and then in a log."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that takes a stage's name, its jobs finished and its jobs in all."""
    if not sys.stderr.isatty():
        yield _plain_lines()
        return

    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),  # results sent to a file must not follow the bars to stderr
    )
    running: dict[str, progress.TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        if stage not in running:
            running[stage] = bars.add_task(stage, total=total)
        bars.update(running[stage], completed=done, total=total)
        if done == total:
            del running[stage]

    with bars:
        yield update


def _plain_lines() -> Callable[[str, int, int], None]:
    last_stage, last_time = "", -math.inf

    def update(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or done == total or time.monotonic() - last_time >= SECONDS_BETWEEN_LINES:
            last_stage, last_time = stage, time.monotonic()
            print(f"{stage}: {done} of {total}", file=sys.stderr, flush=True)

    return update

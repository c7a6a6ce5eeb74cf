"""Start workers only for work that outlasts their start."""

from bayes_petro.apply.batches import check_at_least
from bayes_petro.execution.jobs import Progress, Runner

_SECONDS_FOR_WORKERS = 5.0  # less work than this ends before they have started


def runner_for(seconds: float, jobs: int | None, dask: str | None, progress: Progress | None) -> Runner:
    """For work of about so many seconds on one core."""
    if jobs is not None and jobs != -1:
        check_at_least("--jobs", jobs, 1)
    if dask is None and seconds < _SECONDS_FOR_WORKERS:
        return Runner(1)
    return Runner(jobs, dask, progress)

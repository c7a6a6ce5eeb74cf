"""Jobs on an existing Dask cluster, through joblib's backend. Importing this needs the dask extra."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from importlib.metadata import PackageNotFoundError, version
from typing import Any, NamedTuple

import joblib
from distributed import Client, KilledWorker
from joblib._dask import DaskDistributedBackend

from bayes_petro.errors import InputError

CONNECT_SECONDS = 10
WORKER_SECONDS = 600  # a batch queue may take minutes to start the first worker

type _Lost = Callable[[Any, BaseException | None], Any]


class Cluster:
    """A connection to a scheduler. Closing it cancels the waiting jobs and leaves the cluster running."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at '{address}' ({error}). "
                "Give --dask the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None
        ours = version("bayes-petro")
        for worker, theirs in self._client.run(version, "bayes-petro", on_error="return").items():
            if isinstance(theirs, PackageNotFoundError) or (isinstance(theirs, str) and theirs != ours):
                self.close()
                raise InputError(
                    f"The Dask worker {worker} lacks bayes-petro {ours}. Install it on every worker."
                )

    def run(self, function: Callable[[Any], Any], tasks: list[tuple[Any, ...]], lost: _Lost) -> Iterator[Any]:
        """Yield `function(task)` as each ends, or `lost(task, error)`, with None for workers that died.

        Tasks are tuples, which joblib does not scatter: scattered data would be lost with their worker.
        """
        suspects = []
        for outcome in self._submit(function, tasks):
            if isinstance(outcome, _GivenUp):
                suspects.append(outcome.task)
            else:
                yield outcome
        # The scheduler also gives up on jobs that only shared a worker with the one at fault.
        for task in suspects:
            [outcome] = self._submit(function, [task])
            if isinstance(outcome, _GivenUp):
                outcome = lost(task, None if isinstance(outcome.error, KilledWorker) else outcome.error)
            yield outcome

    def close(self) -> None:
        self._client.close()

    def _submit(self, function: Callable[[Any], Any], tasks: list[tuple[Any, ...]]) -> Iterator[Any]:
        backend = _Backend(client=self._client, wait_for_workers_timeout=WORKER_SECONDS)
        parallel = joblib.Parallel(
            -1, backend=backend, return_as="generator_unordered", batch_size=1, pre_dispatch="all"
        )
        try:
            yield from parallel(joblib.delayed(function)(task) for task in tasks)
        except OSError as error:
            raise InputError(
                f"The Dask cluster at '{self._address}' has no workers or has stopped answering ({error}). "
                "Start it again, then repeat the command."
            ) from None


class _GivenUp(NamedTuple):
    task: tuple[Any, ...]
    error: BaseException


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, super().effective_n_jobs(n_jobs))  # given 1, joblib would run the jobs here

    def submit(self, func: Any, callback: Any = None) -> Future:
        """Also call back for a job that the scheduler gave up on, which joblib would await for ever."""
        [(_, (task,), _)] = func.items

        def report(future: Future) -> None:
            if error := future.exception():
                callback([_GivenUp(task, error)])

        future = super().submit(func, callback)
        future.add_done_callback(report)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, BaseException):  # the scheduler went away, which cancels every job
            raise ConnectionError("its jobs were cancelled")
        return super().retrieve_result_callback(out)

"""Jobs on an existing Dask cluster. Importing this needs the dask extra."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from distributed import Client, Future, KilledWorker, as_completed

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

    def run[Task](self, function: Callable[[Task], Any], tasks: list[Task], lost: _Lost) -> Iterator[Any]:
        """Yield `function(task)` as each ends, or `lost(task, error)`, with None for workers that died."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            suspects = []
            for task, future in self._as_completed(function, tasks):
                if future.exception() is None:
                    yield future.result()
                else:
                    suspects.append(task)
            # The scheduler also gives up on jobs that only shared a worker with the one at fault.
            for suspect in suspects:
                [(task, future)] = self._as_completed(function, [suspect])
                if (error := future.exception()) is None:
                    yield future.result()
                else:
                    yield lost(task, None if isinstance(error, KilledWorker) else error)
        except (OSError, CancelledError) as error:  # a scheduler that goes away cancels every job
            raise InputError(
                f"The Dask cluster at '{self._address}' has no workers or has stopped answering ({error}). "
                "Start it again, then repeat the command."
            ) from None

    def close(self) -> None:
        self._client.close()

    def _as_completed[Task](
        self, function: Callable[[Task], Any], tasks: list[Task]
    ) -> Iterator[tuple[Task, Future]]:
        waiting = {}
        for place, task in enumerate(tasks):
            # Data go inside the job: scattered, they would be lost with their worker.
            call, key = partial(function, task), f"bayes_petro-{uuid.uuid4().hex}"
            waiting[self._client.submit(call, key=key, priority=-place)] = task
        for future in as_completed(waiting, loop=self._client.loop):
            yield waiting.pop(future), future

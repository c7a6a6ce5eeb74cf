"""The one place that runs independent jobs: in this process, on local workers or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Self

import joblib
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.checkpoints import Checkpoints
from bayes_petro.execution.threads import one_thread

type Progress = Callable[[str, int, int], None]  # stage, jobs finished, jobs in all
type _Outcomes = Generator[tuple[int, Any]]  # a job's position and its result or Failure

_WORKER_DIED = "Its worker process died on each try. If memory ran out, run fewer jobs at once (--jobs)."


@dataclass(frozen=True)
class Job:
    """`function(*args)`, named by `label`. The arguments hold any seed, and must not be changed."""

    label: str
    function: Callable[..., Any]
    args: tuple[Any, ...] = ()


class Runner:
    """Runs jobs, each on one BLAS thread, so that results do not depend on where they ran.

    Use it as a context manager: workers stay warm between calls of `run` and end with the block.

    Args:
        jobs: the most local processes; by default one for each core.
        dask: the address of a Dask scheduler, whose workers then run all the jobs.
        progress: called with the stage, the jobs finished and the jobs in all.
    """

    def __init__(self, jobs: int | None = None, dask: str | None = None, progress: Progress | None = None):
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
        self._cores = joblib.cpu_count() if jobs in (None, -1) else jobs
        self._address = dask
        self._progress = progress or (lambda stage, done, total: None)
        self._workers = 0
        self._cluster: Any = None
        self._stop: BaseException | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if self._address is not None:
            self._cluster = self._cleanup.enter_context(closing(_connect(self._address)))
        for number, usual in (signal.SIGINT, signal.default_int_handler), (signal.SIGTERM, signal.SIG_DFL):
            if threading.current_thread() is threading.main_thread() and signal.getsignal(number) is usual:
                self._cleanup.callback(signal.signal, number, signal.signal(number, self._interrupt))
        self._cleanup.callback(self._stop_workers)
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()
        self._stop = None

    def run(
        self,
        jobs: Sequence[Job],
        stage: str = "Fitting",
        checkpoints: Checkpoints | None = None,
        when_idle: Callable[[], object] | None = None,
    ) -> list[Any]:
        """Each job's result or Failure, in the jobs' order. They start in that order, so put long ones first.

        With `checkpoints`, labels must be distinct. Jobs that they hold are not run again, and the others'
        results go into them as they end. `when_idle` is called here at most once, when the last jobs leave
        a local worker's core free.
        """
        results: dict[int, Any] = {}
        if checkpoints is not None:
            if len({job.label for job in jobs}) < len(jobs):
                raise ValueError("Jobs that share checkpoints need distinct labels.")
            results = {
                i: kept for i, job in enumerate(jobs) if (kept := checkpoints.load(job.label)) is not None
            }
        if jobs:
            self._progress(stage, len(results), len(jobs))
        with closing(self._outcomes({i: job for i, job in enumerate(jobs) if i not in results})) as outcomes:
            for index, result in outcomes:
                if self._stop is not None:  # samplers catch Ctrl-C and return the draws that they have
                    raise self._stop
                results[index] = result
                if checkpoints is not None and not isinstance(result, Failure):
                    checkpoints.save(jobs[index].label, result)
                self._progress(stage, len(results), len(jobs))
                if when_idle is not None and 0 < len(jobs) - len(results) < self._workers:
                    when_idle()
                    when_idle = None
        return [results[index] for index in range(len(jobs))]

    def starmap(self, stage: str) -> Callable[[Callable[..., Any], Sequence[tuple]], list[Any]]:
        """A parallel starmap, for work that needs every one of its results: any failure is raised."""

        def run_all(function: Callable[..., Any], arguments: Sequence[tuple]) -> list[Any]:
            results = self.run([Job(stage, function, each) for each in arguments], stage)
            for result in results:
                if isinstance(result, Failure):
                    raise (InputError if result.bad_input else RuntimeError)(result.message)
            return results

        return run_all

    def _outcomes(self, waiting: dict[int, Job]) -> _Outcomes:
        if not waiting:
            return
        if self._cluster is not None:
            yield from self._cluster.run(_attempt, list(waiting.items()), _lost)
        elif self._workers or min(self._cores, len(waiting)) > 1:
            self._workers = max(self._workers, min(self._cores, len(waiting)))
            yield from self._on_workers(waiting)
        else:
            yield from map(_attempt, waiting.items())

    def _on_workers(self, waiting: dict[int, Job]) -> _Outcomes:
        while waiting:
            try:
                for index, result in self._submit(list(waiting.items())):
                    del waiting[index]
                    yield index, result
            except Exception:
                # A dead worker takes the pool with it. Running each job that was under way alone finds
                # the one at fault, and gives a job that ran out of memory the whole machine.
                for index in list(waiting)[: self._workers]:
                    task = index, waiting.pop(index)
                    try:
                        yield from self._submit([task])
                    except Exception as error:
                        yield _lost(task, None if isinstance(error, TerminatedWorkerError) else error)

    def _submit(self, tasks: list[tuple[int, Job]]) -> _Outcomes:
        with joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=_start_worker, initargs=(os.getpid(),)
        ):
            parallel = joblib.Parallel(
                self._workers,
                return_as="generator_unordered",
                batch_size=1,
                pre_dispatch="n_jobs",
                max_nbytes=None,  # memory maps would make arrays read-only on workers alone
            )
        return parallel(joblib.delayed(_attempt)(task) for task in tasks)

    def _interrupt(self, number: int, frame: object) -> None:
        self._stop = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
        raise self._stop

    def _stop_workers(self) -> None:
        if self._workers:
            self._workers = 0
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _connect(address: str) -> Any:
    if find_spec("distributed") is None:
        raise InputError("--dask needs Dask, which is not installed. Install the extra bayes-petro[dask].")
    from bayes_petro.execution.cluster import Cluster

    return Cluster(address)


def _attempt(task: tuple[int, Job]) -> tuple[int, Any]:
    index, job = task
    try:
        with one_thread():
            return index, job.function(*job.args)
    except (InputError, OSError) as error:  # such as a full disk under the cache of compiled code
        return index, Failure(job.label, str(error), bad_input=True)
    except Exception as error:
        return _lost(task, error)


def _lost(task: tuple[int, Job], error: BaseException | None) -> tuple[int, Failure]:
    """The outcome of a job that raised `error`, or whose worker died."""
    index, job = task
    return index, Failure(job.label, _WORKER_DIED if error is None else f"{type(error).__name__}: {error}")


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it is killed before it can stop its workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import cloudpickle
import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bayes_petro.errors import Failure, InputError
from bayes_petro.execution.checkpoints import Checkpoints
from bayes_petro.execution.jobs import Job, Runner

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import a test module


def solve(seed):
    from scipy.linalg import inv

    threads = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    inverse = inv(np.random.default_rng(seed).normal(size=(200, 200)))
    return {"inverse": inverse, "threads": np.array(max(threads)), "pid": np.array(os.getpid())}


def refuse():
    raise InputError("a.las has no GR")


def die_once(marker, data):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return data.sum()


def solves(count):
    return [Job(f"fit {seed}", solve, (seed,)) for seed in range(count)]


def assert_same(results, expected):
    for result, other in zip(results, expected, strict=True):
        assert np.array_equal(result["inverse"], other["inverse"])
        assert result["threads"] == 1


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def expected():
    with threadpool_limits(2), Runner(1) as runner:
        return runner.run(solves(4))


def test_results_are_the_same_on_warm_workers_which_end_with_the_block(expected):
    calls = []
    with Runner(2, progress=lambda *call: calls.append(call)) as runner:
        assert runner.run(solves(1), "One")[0]["pid"] == os.getpid()
        results = runner.run(solves(4)) + runner.run(solves(4), "Again")
    assert_same(results + expected, expected * 3)
    workers = {int(result["pid"]) for result in results}
    assert len(workers) <= 2
    assert not any(map(alive, workers))
    assert calls[2:7] == [("Fitting", done, 4) for done in range(5)]


def test_exceptions_lose_nothing_else():
    with Runner(1) as runner:
        results = runner.run([Job("a", refuse), Job("b", divmod, (1, 0)), Job("c", abs, (-3,))])
    assert results[0] == Failure("a", "a.las has no GR", bad_input=True)
    assert results[1].message.startswith("ZeroDivisionError")
    assert not results[1].bad_input
    assert results[2] == 3


def troubled_jobs(folder):
    once = Job("once", die_once, (folder / "died", np.ones(50_000)))
    return [
        *solves(2),
        once,
        Job("always", os._exit, (1,)),
        Job("unsendable", threading.Lock),
        *solves(4)[2:],
    ]


def assert_survived(results, expected):
    assert_same(results[:2] + results[5:], expected)
    assert results[2] == 50_000
    assert "died" in results[3].message


def test_a_dead_worker_loses_only_the_job_that_keeps_killing_it(tmp_path, expected):
    with Runner(2) as runner:
        results = runner.run(troubled_jobs(tmp_path))
    assert_survived(results, expected)
    assert results[4].label == "unsendable"


def test_an_interrupted_run_goes_on_with_the_same_fingerprint_only(tmp_path, expected):
    def interrupt(stage, done, total):
        if done == 3:
            raise KeyboardInterrupt

    def reused(fingerprint):
        checkpoints = Checkpoints(tmp_path, fingerprint, dict)
        with Runner(1) as runner:
            assert_same(runner.run([*solves(4), Job("bad", refuse)], checkpoints=checkpoints)[:4], expected)
        return checkpoints.reused

    with pytest.raises(KeyboardInterrupt), Runner(1, progress=interrupt) as runner:
        runner.run(solves(4), checkpoints=Checkpoints(tmp_path, "a", dict))
    assert reused("a") == 3
    cut, flipped, *_ = sorted(tmp_path.iterdir())
    cut.write_bytes(cut.read_bytes()[:999])
    content = bytearray(flipped.read_bytes())
    content[5000] ^= 1
    flipped.write_bytes(content)
    assert [reused("a"), reused("b"), reused("a")] == [2, 0, 4]

    (tmp_path / "mine.npz").touch()
    Checkpoints(tmp_path, "a", dict).clear()
    assert reused("b") == 4
    Checkpoints(tmp_path, "b", dict).clear()
    assert list(tmp_path.iterdir()) == [tmp_path / "mine.npz"]


LONG_RUN = """
import os, pathlib, signal, sys, time
from bayes_petro.execution.jobs import Job, Runner
def work():
    pathlib.Path(sys.argv[1], str(os.getpid())).touch()
    time.sleep(100)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with Runner(2) as runner:
        runner.run([Job(str(i), work) for i in range(4)])
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_leaves_no_process(tmp_path, name, status):
    command = [sys.executable, "-c", LONG_RUN, tmp_path]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == status
    assert name == "SIGKILL" or errors == ""
    wait_until(lambda: not any(map(alive, children)))


def test_a_job_that_swallows_ctrl_c_is_not_kept_as_finished(tmp_path):
    def sample():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        return {"draws": np.zeros(3)}

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), Runner(1) as runner:
        runner.run([Job("chain", sample)], checkpoints=Checkpoints(tmp_path, "a", dict))
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert not list(tmp_path.iterdir())


def test_bad_options(monkeypatch):
    with pytest.raises(InputError, match="--jobs is 0"):
        Runner(0)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"bayes-petro\[dask\]"), Runner(dask="127.0.0.1:0"):
        pass


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("bayes_petro.execution.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), Runner(dask=address):
            pass


def local_cluster(workers):
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 1, "dashboard_address": "127.0.0.1:0", "dashboard": False},
        env={"OPENBLAS_NUM_THREADS": "2"},
    )


def test_dask_gives_the_same_results_with_a_worker_killed_midway(tmp_path, expected):
    jobs = solves(4)
    jobs.insert(2, Job("once", die_once, (tmp_path / "died", np.ones(50_000))))
    with local_cluster(2) as cluster, Runner(dask=cluster.scheduler_address) as runner:
        results = runner.run(jobs)
    assert results.pop(2) == 50_000
    assert_same(results, expected)
    assert os.getpid() not in [result["pid"] for result in results]


@pytest.mark.slow
def test_dask_loses_only_the_job_that_keeps_killing_workers(tmp_path, expected):
    with local_cluster(2) as cluster, Runner(dask=cluster.scheduler_address) as runner:
        jobs = troubled_jobs(tmp_path)
        jobs[4] = Job("refused", refuse)
        results = runner.run(jobs)
        assert_same(runner.run(solves(4)), expected)
    assert_survived(results, expected)
    assert results[4].bad_input


@pytest.mark.slow
def test_losing_the_scheduler_keeps_the_finished_jobs(tmp_path, monkeypatch):
    monkeypatch.setattr("bayes_petro.execution.cluster.CONNECT_SECONDS", 2)
    checkpoints = Checkpoints(tmp_path, "a", dict)
    with local_cluster(1) as cluster:

        def stop(stage, done, total):
            if done == 1:
                cluster.sync(cluster.scheduler.close)

        jobs = [*solves(1), *(Job(f"wait {i}", time.sleep, (3,)) for i in range(2))]
        runner = Runner(dask=cluster.scheduler_address, progress=stop)
        with runner, pytest.raises(InputError, match="stopped answering"):
            runner.run(jobs, checkpoints=checkpoints)
    assert checkpoints.load("fit 0")["pid"] != os.getpid()


def test_the_caller_works_while_the_last_job_runs(tmp_path):
    marker, calls = tmp_path / "idle", []

    def when_idle():
        calls.append(os.getpid())
        marker.touch()

    with Runner(2) as runner:
        jobs = [Job("waits", wait_until, (marker.exists,)), Job("quick", abs, (-1,))]
        assert runner.run(jobs, when_idle=when_idle) == [None, 1]
    assert calls == [os.getpid()]

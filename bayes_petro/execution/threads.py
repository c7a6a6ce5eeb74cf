"""One BLAS thread for a job. The count changes the order of sums, and so a result's last digits."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limits = ExitStack()
_holders = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Limit BLAS until the last block that asked ends: a Dask worker may run several jobs in one process."""
    global _holders
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, and a limit reaches only loaded ones)

    with _lock:
        if not _holders:
            _limits.enter_context(threadpool_limits(1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limits.close()

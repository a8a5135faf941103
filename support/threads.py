"""The matrices here are small, so a pool of BLAS threads only slows them down."""

from typing import Any

from threadpoolctl import threadpool_limits


def one_thread() -> Any:
    """Limit BLAS from now on or, as a context manager, for a block."""
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS is limited only if it is loaded)

    return threadpool_limits(1)

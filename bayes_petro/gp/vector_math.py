"""exp and log that LLVM can vectorise.

Numba calls the C library one element at a time, which makes a kernel matrix cost as much as its Cholesky
factor. These are plain polynomials, accurate to a few units in the last place.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

inlined = njit(fastmath=True, error_model="numpy", forceinline=True)

_LN2 = math.log(2.0)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


def compiled(function: Callable[..., Any], fastmath: bool | set[str] = True) -> Any:
    """Compile on first use, and keep the code for later runs if there is any place to keep it."""
    options: dict[str, Any] = {"fastmath": fastmath, "error_model": "numpy", "nogil": True}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no folder that it can write
        return njit(**options)(function)


@intrinsic
def _as_float(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda ctx, ir, sig, args: ir.bitcast(
        args[0], ctx.get_value_type(types.float64)
    )


@intrinsic
def _as_bits(_: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda ctx, ir, sig, args: ir.bitcast(
        args[0], ctx.get_value_type(types.int64)
    )


@inlined
def decay(x: float) -> float:
    """exp(-x) for x >= 0. It stops falling at 1e-87, so that products never become slow subnormals."""
    x = -min(x, 200.0)
    power = np.floor(x * (1 / _LN2) + 0.5)
    rest = x - power * _LN2
    series = 0.0
    for term in _EXP_SERIES:
        series = series * rest + term
    return series * _as_float((np.int64(np.int32(power)) + 1023) << 52)  # type: ignore[call-arg]


@inlined
def log(x: float) -> float:
    """The natural logarithm of a positive, normal x."""
    bits: int = _as_bits(x)  # type: ignore[call-arg]
    power = (bits - _SQRT_HALF_BITS) >> 52
    mantissa: float = _as_float(bits - (power << 52))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for term in _ATANH_SERIES:
        series = series * ratio * ratio + term
    return series * ratio + np.float64(np.int32(power)) * _LN2

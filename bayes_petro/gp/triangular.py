"""In-place LAPACK and BLAS calls on C-ordered arrays, whose lower triangle is Fortran's upper one."""

import numpy as np
from scipy.linalg import blas, lapack


def cholesky(matrix: np.ndarray, *, clean: bool = False) -> float:
    """Put the Cholesky factor in the lower triangle, and zeros above if `clean`. Gives the log
    determinant.
    """
    _, failed = lapack.dpotrf(matrix.T, overwrite_a=True, clean=clean)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return 2.0 * float(np.log(matrix.diagonal()).sum())


def whitener(matrix: np.ndarray) -> np.ndarray:
    """The inverse of the lower Cholesky factor, zero above the diagonal. It overwrites `matrix`."""
    cholesky(matrix, clean=True)
    lapack.dtrtri(matrix.T, overwrite_c=True)
    return matrix


def times_lower(rows: np.ndarray, lower: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """rows @ lower, or rows @ lower.T, for half the cost of a full product. It overwrites `rows` (n, m)."""
    return blas.dtrmm(1.0, lower.T, rows.T, trans_a=transposed, overwrite_b=True).T


def add_product(out: np.ndarray, left: np.ndarray, right: np.ndarray, factor: float = 1.0) -> None:
    """out += factor * left @ right.T, with no temporary the size of `out`, which is C-ordered."""
    if out.size and left.shape[1]:
        blas.dgemm(factor, right.T, left.T, beta=1.0, c=out.T, trans_a=True, overwrite_c=True)


def row_squares(rows: np.ndarray) -> np.ndarray:
    """(n,) sum of squares of each row."""
    return np.einsum("ij,ij->i", rows, rows)

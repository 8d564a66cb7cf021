"""examples/insurer_capital.ash as Numba's best users would write it, with SciPy's compiled special functions.

`with_numba.py YEARS` prints the seconds, the capital and the lines' shares of it. Compiling is not timed, and only
the total's quantile is looked for.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable

import numpy as np
from numba import njit, prange
from numba.extending import get_cython_function_address

FREEDOM = 5.0
LEVEL = 0.995


def special(name: str, operands: int) -> Callable[..., float]:
    address = get_cython_function_address("scipy.special.cython_special", name)
    return ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * operands, ctypes.c_int)(address)


t_cdf = special("stdtr", 2)
gamma_quantile = special("gammaincinv", 2)
beta_quantile = special("betaincinv", 3)


@njit(parallel=True, fastmath=True)
def claims(years: int, factor: np.ndarray) -> np.ndarray:
    rows = np.empty((years, 3))
    for year in prange(years):
        a, b, c = np.random.standard_normal(), np.random.standard_normal(), np.random.standard_normal()
        stretch = math.sqrt(FREEDOM / np.random.chisquare(FREEDOM))
        first = t_cdf(FREEDOM, stretch * factor[0, 0] * a, 0)
        second = t_cdf(FREEDOM, stretch * (factor[1, 0] * a + factor[1, 1] * b), 0)
        third = t_cdf(FREEDOM, stretch * (factor[2, 0] * a + factor[2, 1] * b + factor[2, 2] * c), 0)
        storms = 15 * gamma_quantile(3.0, second, 0)
        rows[year, 0] = 2 * gamma_quantile(40.0, first, 0)
        rows[year, 1] = storms - min(max(storms - 80, 0.0), 50.0)
        rows[year, 2] = 0.7 * 200 * beta_quantile(2.0, 10.0, third, 0)
    return rows


def capital_and_shares(years: int) -> list[float]:
    rows = claims(years, np.linalg.cholesky(np.array([[1, 0.3, 0.4], [0.3, 1, 0.25], [0.4, 0.25, 1]])))
    totals = rows.sum(axis=1)
    at_risk = np.quantile(totals, LEVEL)
    excesses = rows[totals > at_risk].mean(axis=0) - rows.mean(axis=0)
    capital = at_risk - totals.mean()
    return [capital, *(capital * excesses / excesses.sum())]


def main() -> None:
    capital_and_shares(1000)
    start = time.perf_counter()
    answer = capital_and_shares(int(float(sys.argv[1])))
    print(time.perf_counter() - start, *answer)


if __name__ == "__main__":
    main()

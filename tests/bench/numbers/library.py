"""The twin of library.ash. `blas` names the library that NumPy has loaded."""

import ctypes
import sys
import time
from collections.abc import Callable

import numpy as np

N = 2000


def uniform(i: np.ndarray) -> np.ndarray:
    p = 67108859
    h = (i * 40503 + 12345) % p
    h = (h * h + i) % p
    return ((h * h + 7 * i) % p + 0.5) / p


def report(rounds: int, work: Callable[[], float]) -> None:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    print(np.median(times), answer)


def blas() -> str:
    with open("/proc/self/maps") as maps:
        paths = [line.split()[-1] for line in maps if "/libopenblas" in line]
    if not paths:
        return "a BLAS that is not OpenBLAS"
    core = ctypes.CDLL(paths[0]).openblas_get_corename
    core.restype = ctypes.c_char_p
    return f"OpenBLAS ({core().decode()})"


def sorted_in_place(xs: np.ndarray) -> np.ndarray:
    xs.sort()
    return xs


def main(name: str) -> None:
    if name == "blas":
        print(f"NumPy {np.__version__} on {blas()}")
        return
    if name in ("sort", "quantile", "std"):
        u = uniform(np.arange(10**7))
        xs = (2 * u - 1) / np.sqrt(2 * u * (1 - u))
        if name == "sort":
            report(1, lambda: sorted_in_place(xs)[1234567])
        elif name == "std":
            report(5, lambda: xs.std(ddof=1))
        else:
            report(3, lambda: np.quantile(xs, 0.99))
        return
    vector = uniform(np.arange(N))
    a = uniform(np.arange(N * N)).reshape(N, N) - 0.5
    if name == "products":
        report(1, lambda: sum((a @ vector)[i] for i in range(1000)))
    elif name == "cholesky":
        lower = np.tril(a, -1)
        definite = lower + lower.T + 40 * np.identity(N)
        report(5, lambda: np.linalg.cholesky(definite)[-1].sum())
    else:
        report(5, lambda: np.linalg.solve(a, vector)[0])


main(sys.argv[1])

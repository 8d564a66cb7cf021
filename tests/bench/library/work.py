"""The twin of work.ash."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special


def uniforms(count: int, first: int) -> np.ndarray:
    p = 67108859
    i = np.arange(first, first + count)
    h = (i * 40503 + 12345) % p
    h = (h * h + i) % p
    return ((h * h + 7 * i) % p + 0.5) / p


def matrix(rows: int, columns: int) -> np.ndarray:
    return uniforms(rows * columns, 0).reshape(rows, columns)


def report(name: str, repeats: int, work: Callable[[], Any], summary: Callable[[Any], float] = np.sum) -> None:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(repeats):
            answer = work()
        times.append((time.perf_counter() - start) / repeats)
    print(name, np.median(times[1:]), summary(answer))


def formulas(n: int) -> None:
    a, b, c = uniforms(n, 0), uniforms(n, n), uniforms(n, 2 * n)
    for name, work in {
        "a+b": lambda: a + b,
        "exp(a)": lambda: np.exp(a),
        "max(0.5-a,0)": lambda: np.maximum(0.5 - a, 0),
        "sqrt(a*a+b*b)": lambda: np.sqrt(a * a + b * b),
        "a*exp(0.01+0.2*b)/c": lambda: a * np.exp(0.01 + 0.2 * b) / c,
        "where(a>b,a*c-1,b/c+2)": lambda: np.where(a > b, a * c - 1, b / c + 2),
    }.items():
        report(f"{name}:{n:.0e}", max(10**7 // n // 2, 2), work)


def distributions() -> None:
    us = uniforms(10**6, 0)
    xs = 8 * us - 4
    report("t_cdf", 1, lambda: special.stdtr(5, xs))
    report("gamma_quantile", 1, lambda: special.gammaincinv(2.5, us))
    report("beta_quantile", 1, lambda: special.betaincinv(2.5, 6, us))


def algebra() -> None:
    tall, ys = matrix(100000, 20), uniforms(100000, 2 * 10**6)
    report("least_squares", 1, lambda: np.linalg.lstsq(tall, ys)[0])
    square = matrix(500, 500)
    symmetric = square + square.T
    report("eigen", 1, lambda: np.linalg.eigh(symmetric), lambda parts: parts[0][1] * abs(parts[1][0, 1]))
    samples = matrix(100000, 50)
    report("covariance", 1, lambda: np.cov(samples, rowvar=False))


if sys.argv[1] == "formulas":
    for exponent in range(3, 8):
        formulas(10**exponent)
elif sys.argv[1] == "distributions":
    distributions()
else:
    algebra()

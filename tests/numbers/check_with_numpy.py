"""Repeats the calls that calls.ash printed. Prints each that differs, and then how many agreed."""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def expected_shortfall(xs: list[float], level: float) -> float:
    weight = (1 - level) * len(xs)
    return np.average(np.sort(xs)[::-1], weights=np.clip(weight - np.arange(len(xs)), 0, 1))


def histogram(xs: list[float], bins: Any, *ends: float) -> np.ndarray:
    return np.concatenate(np.histogram(xs, bins, range=ends or None))


SAME_BITS: dict[str, Callable[..., Any]] = {
    "linspace": np.linspace,
    "zeros": lambda *shape: np.zeros(shape),
    "identity": np.identity,
    "transpose": np.transpose,
    "column": lambda rows, index: np.array(rows)[:, index],
    "quantile": np.quantile,
    "histogram": histogram,
}

CLOSE: dict[str, Callable[..., Any]] = {
    "range": np.arange,
    "sum": lambda xs: np.sum(xs, axis=0),
    "mean": lambda xs: np.mean(xs, axis=0),
    "std": lambda xs: np.std(xs, axis=0, ddof=1),
    "dot": np.dot,
    "covariance": lambda xs, ys=None: np.cov(xs, rowvar=False) if ys is None else np.cov(xs, ys)[0, 1],
    "expected_shortfall": expected_shortfall,
    "cholesky": np.linalg.cholesky,
    "solve": np.linalg.solve,
}


def is_close(ours: np.ndarray, theirs: Any) -> bool:
    error = 1e-11 * np.max(np.abs(theirs), initial=1)
    return ours.shape == np.shape(theirs) and np.allclose(ours, theirs, rtol=0, atol=error)


def agrees(name: str, args: list[Any], result: Any) -> bool:
    ours = np.array(result["counts"] + result["edges"] if name == "histogram" else result)
    if name == "semidefinite":
        return np.array_equal(ours, np.tril(ours)) and is_close(ours @ ours.T, args[0])
    if name in SAME_BITS:
        return np.array_equal(ours, SAME_BITS[name](*args))
    return is_close(ours, CLOSE[name](*args))


agreed = 0
for number, line in enumerate(sys.stdin):
    if agrees(*json.loads(line)):
        agreed += 1
    else:
        print(f"call {number} differs: {line[:200]}")
print(agreed, "agree")

"""The twin of examples/garch.ash. A linear filter takes the place of the loop."""

import argparse
import csv
from pathlib import Path

import numpy as np
from scipy import optimize, signal

parser = argparse.ArgumentParser()
parser.add_argument("--file", type=Path, default=Path(__file__).parents[3] / "examples/index.csv")
parser.add_argument("--column", default="Close")
options = parser.parse_args()
with options.file.open() as lines:
    returns = 100 * np.diff(np.log([float(row[options.column]) for row in csv.DictReader(lines)]))


def misfit(p: np.ndarray) -> float:
    mu, omega, alpha, beta = p
    squares = (returns - mu) ** 2
    variances = signal.lfilter([1], [1, -beta], np.concatenate(([squares.mean()], omega + alpha * squares[:-1])))
    return np.sum(np.log(2 * np.pi * variances) + squares / variances) / 2


start = [returns.mean(), 0.1 * returns.var(ddof=1), 0.1, 0.8]
best = optimize.minimize(misfit, start, bounds=[(None, None), (1e-9, None), (0, 1), (0, 1)])
print(dict(zip(["mu", "omega", "alpha", "beta"], best.x.round(6).tolist(), strict=True)))
print(f"log-likelihood {-best.fun:.3f}, after {best.nfev} calls")

"""The four everyday models as a NumPy user would write them.

`with_numpy.py NAME SIZE` prints the seconds and the answer.
"""

import sys
import time
from collections.abc import Callable
from statistics import NormalDist

import numpy as np

ASSETS, FREEDOM = 50, 5.0
POPULATION = 10000
INFECTION_RATES = np.linspace(0.3, 0.6, 4)
RECOVERY_RATES = np.array([0.1, 0.15, 0.2])

# Large models go in chunks, whose temporaries stay in the cache.
CHUNK = 2048


def chunks(total: int, size: int = CHUNK) -> list[int]:
    return [min(size, total - first) for first in range(0, total, size)]


def portfolio() -> tuple[np.ndarray, np.ndarray]:
    """The holdings, and the Cholesky factor of the returns."""
    i = np.arange(ASSETS)
    volatility = 0.01 + 0.0002 * i
    covariances = np.outer(volatility, volatility) * (0.3 + 0.7 * 0.8 ** np.abs(i[:, None] - i))
    return 10000.0 + 400 * i, np.linalg.cholesky(covariances)


def tail_figures(losses: np.ndarray) -> tuple[float, float, float]:
    at_risk = np.quantile(losses, 0.99)
    return at_risk, losses[losses >= at_risk].mean(), losses.std(ddof=1)


def loan_book() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each loan's correlation, default barrier and loss."""
    i = np.arange(1000)
    rho = np.array([0.24, 0.2, 0.16, 0.12])[i % 4]
    rates = np.array([0.001, 0.004, 0.015, 0.06])[i % 4] * (0.5 + i % 11 / 10)
    barriers = np.array([NormalDist().inv_cdf(rate) for rate in rates])
    return rho, barriers, (100 + i * 37 % 900) * (1 - (0.3 + i % 3 / 10))


def value_at_risk(scenarios: int) -> float:
    random = np.random.default_rng(42)
    holdings, factor = portfolio()
    losses = []
    for size in chunks(scenarios):
        shocks = random.standard_t(FREEDOM, (size, ASSETS)) * np.sqrt((FREEDOM - 2) / FREEDOM)
        losses.append(-np.maximum(shocks @ factor.T, -1) @ holdings)
    return tail_figures(np.concatenate(losses))[0]


def one_factor_credit(scenarios: int) -> float:
    random = np.random.default_rng(42)
    rho, barriers, exposures = loan_book()
    losses = []
    for size in chunks(scenarios, 64):
        economy = random.standard_normal((size, 1))
        assets = np.sqrt(rho) * economy + np.sqrt(1 - rho) * random.standard_normal((size, len(rho)))
        losses.append((assets < barriers) @ exposures)
    return np.concatenate(losses).mean()


def heston_asian(paths: int) -> float:
    """The variance does not depend on the spot, so one path serves both valuations."""
    random = np.random.default_rng(42)
    rate, reversion, long_run, vol_of_vol, correlation, strike, fixings = 0.03, 2.0, 0.04, 0.3, -0.7, 100.0, 64
    dt = 1 / fixings
    averages = []
    for size in chunks(paths, 8192):
        growth, variance, total = np.ones(size), np.full(size, 0.04), np.zeros(size)
        for _ in range(fixings):
            z = random.standard_normal(size)
            w = correlation * z + np.sqrt(1 - correlation**2) * random.standard_normal(size)
            v = np.maximum(variance, 0)
            swing = np.sqrt(v * dt)
            growth *= np.exp((rate - v / 2) * dt + swing * z)
            variance += reversion * (long_run - v) * dt + vol_of_vol * swing * w
            total += growth
        averages.append(total / fixings)
    average = np.concatenate(averages)
    up, down = (np.exp(-rate) * np.maximum(spot * average - strike, 0) for spot in (100.5, 99.5))
    return np.mean([(up + down) / 2, up - down], axis=1)[0]


def epidemic(runs: int) -> float:
    random = np.random.default_rng(42)
    shares = []
    for gamma in RECOVERY_RATES:
        for beta in INFECTION_RATES:
            susceptible, infected = np.full(runs, POPULATION - 20), np.full(runs, 20)
            recovered, peak, days = np.zeros(runs), infected.copy(), np.zeros(runs)
            for _ in range(365):
                if not infected.any():
                    break
                days += infected > 0
                cases = random.binomial(susceptible, 1 - np.exp(-beta * infected / POPULATION))
                recoveries = random.binomial(infected, gamma)
                susceptible -= cases
                infected += cases - recoveries
                recovered += recoveries
                peak = np.maximum(peak, infected)
            shares.append(recovered.mean() / POPULATION)
    return shares[0]


def report(model: Callable[[int], float], size: int) -> None:
    """A first, small call leaves any compilation out of the time."""
    model(16)
    start = time.perf_counter()
    answer = model(size)
    print(time.perf_counter() - start, answer)


if __name__ == "__main__":
    report(globals()[sys.argv[1]], int(sys.argv[2]))

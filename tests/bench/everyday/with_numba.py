"""The programs of this folder as Numba's best users would write them.

`with_numba.py NAME` prints the median seconds, and then the numbers of the answer. The first run compiles, and is
not timed.
"""

import math
import statistics
import sys
import time
from collections import OrderedDict, deque

import numpy as np
from numba import njit, prange

ROUNDS = 3
ENOUGH_SECONDS = 2.0

on_all_cores = njit(parallel=True, fastmath=True)
on_one_core = njit(fastmath=True)


@on_one_core
def resample(returns: np.ndarray) -> tuple[float, float]:
    n = len(returns)
    again = np.empty(n)
    for i in range(n):
        again[i] = returns[np.random.randint(n)]
    place, share = divmod(0.05 * (n - 1), 1)
    parted = np.partition(again, int(place) + 1)
    below, above = parted[: int(place) + 1].max(), parted[int(place) + 1]
    return again.mean() / (again.std() * math.sqrt(n / (n - 1))), below + share * (above - below)


@on_all_cores
def resamples(returns: np.ndarray, count: int) -> np.ndarray:
    rows = np.empty((count, 2))
    for sample in prange(count):
        rows[sample, 0], rows[sample, 1] = resample(returns)
    return rows


def bootstrap() -> np.ndarray:
    returns = 0.0005 + 0.02 * np.sin(np.arange(1000.0) ** 2) ** 3
    return np.quantile(resamples(returns, 50000)[:, 0], [0.025, 0.975])


@on_all_cores
def squared_prices(vol: float, strikes: np.ndarray) -> float:
    squares = 0.0
    for i in prange(len(strikes)):
        moneyness = math.log(100 / strikes[i])
        total = 0.0
        for k in range(1, 800):
            total += math.exp(-vol * vol * k * k / 2e4) * math.cos(k / 100 * moneyness) / (k * k / 1e4 + 0.25)
        squares += (100 - math.sqrt(100 * strikes[i]) / math.pi * total / 100) ** 2
    return squares


def calibration() -> float:
    """The calls stay in order, as an optimiser would make them."""
    strikes = np.linspace(60, 140, 40)
    return sum(squared_prices(vol, strikes) for vol in np.linspace(0.1, 0.4, 1000))


@on_one_core
def log_density(b: np.ndarray, x: np.ndarray, y: np.ndarray, hits: np.ndarray) -> float:
    total = -(b[0] ** 2 + b[1] ** 2 + b[2] ** 2) / 50
    for i in range(len(x)):
        e = b[0] + b[1] * x[i] + b[2] * y[i]
        total += hits[i] * e - math.log(1 + math.exp(e))
    return total


@on_one_core
def walk(draws: np.ndarray, x: np.ndarray, y: np.ndarray, hits: np.ndarray) -> None:
    b, proposal = np.zeros(3), np.empty(3)
    level = log_density(b, x, y, hits)
    for step in range(len(draws)):
        for k in range(3):
            proposal[k] = b[k] + 0.15 * np.random.standard_normal()
        proposed = log_density(proposal, x, y, hits)
        if math.log(1 - np.random.random()) < proposed - level:
            b, proposal, level = proposal, b, proposed
        draws[step] = b


@on_all_cores
def walks(x: np.ndarray, y: np.ndarray, hits: np.ndarray) -> np.ndarray:
    draws = np.empty((64, 5000, 3))
    for chain in prange(64):
        walk(draws[chain], x, y, hits)
    return draws


def chains() -> np.ndarray:
    i = np.arange(500.0)
    x, y = 1.5 * np.sin(i * i), 1.5 * np.cos(7 * i)
    hits = 1.0 * (i * 0.618 % 1 < 1 / (1 + np.exp(y - x - 0.5)))
    return walks(x, y, hits)[:, 1000:].mean(axis=(0, 1))


@on_all_cores
def many_calls() -> float:
    """The calls do not depend on each other, so they are what is spread over the cores."""
    table = np.linspace(0, 1, 100000)
    means = 0.0
    for _call in prange(5000):
        total = 0.0
        for _sample in range(200):
            for _ in range(20):
                total += table[np.random.randint(len(table))] * math.exp(np.random.standard_normal())
        means += total / 200
    return means


@on_one_core
def exposure(parties: np.ndarray, sizes: np.ndarray, years: np.ndarray, samples: int) -> float:
    net = np.empty(parties.max() + 1)
    total = 0.0
    for _ in range(samples):
        rate = 0.01 * np.random.standard_normal()
        net[:] = 0
        for i in range(len(parties)):
            net[parties[i]] += sizes[i] * math.exp(-rate * years[i])
        for value in net:
            total += max(value, 0.0)
    return total / samples


@on_all_cores
def netting() -> float:
    """The parties are numbered beforehand, since a typed dictionary is slow."""
    i = np.arange(60)
    parties, sizes, years = i % 3, i % 7 - 3.0, 1.0 + i % 10
    total = 0.0
    for _ in prange(400):
        total += exposure(parties, sizes, years, 1000)
    return total / 400


@on_all_cores
def one_long_lane() -> int:
    total = 0
    for i in prange(100000):
        x = np.int64(i)
        for _ in range(300000 if i % 64 == 63 else 1):
            x = (x * 5 + 1) & 1023
        total += x
    return total


@on_one_core
def picked() -> float:
    bids, asks = np.empty(4000), np.empty(4000)
    for k in range(4000):
        bids[k], asks[k] = np.random.random(), np.random.random()
    total = 0.0
    for k in range(4000):
        total += bids[k] if np.random.random() < 0.5 else asks[k]
    return total


@on_all_cores
def pick() -> float:
    total = 0.0
    for _ in prange(2000):
        total += picked()
    return total / 2000


def queue() -> int:
    """Numba has no queue, so this is plain Python."""
    waiting = deque(range(200000))
    while waiting:
        waiting.popleft()
    recent: OrderedDict[str, int] = OrderedDict()
    for i in range(200000):
        recent[str(i)] = i
        if len(recent) > 20000:
            recent.popitem(last=False)
    return len(recent)


@on_all_cores
def final_prices(paths: int) -> np.ndarray:
    prices = np.empty(paths)
    for path in prange(paths):
        price = 100.0
        for _ in range(252):
            price *= math.exp(0.01 * np.random.standard_normal())
        prices[path] = price
    return prices


def rare_branch() -> float:
    """A loop that may raise is not run in parallel, so the tests come after it."""
    prices = final_prices(200000)
    for price in prices[prices < 0]:
        print("a negative price")
        if price < -1:
            raise ValueError(f"a price of {price}")
    return np.where(prices < -2, math.factorial(3), prices).mean()


@on_one_core
def heat_row(new: np.ndarray, above: np.ndarray, row: np.ndarray, below: np.ndarray) -> None:
    """Numba vectorises this only as a function of its own, whose indices cannot be negative."""
    for j in range(len(row) - 2):
        new[j + 1] = row[j + 1] + 0.2 * (above[j + 1] + below[j + 1] + row[j] + row[j + 2] - 4 * row[j + 1])


def heat(u: np.ndarray) -> float:
    n = len(u)
    v = np.zeros((n, n))
    for _ in range(500):
        for i in prange(1, n - 1):
            heat_row(v[i], u[i - 1], u[i], u[i + 1])
        u, v = v, u
    return u[256, 256]


serial_heat, parallel_heat = on_one_core(heat), on_all_cores(heat)


def bump() -> np.ndarray:
    wave = np.sin(np.linspace(0, math.pi, 512))
    return np.outer(wave, wave)


def stencil() -> float:
    return serial_heat(bump())


def stencil_in_parallel() -> float:
    return parallel_heat(bump())


@on_one_core
def swapped() -> float:
    a, b = np.zeros(4000), np.zeros(4000)
    for k in range(4000):
        a[k] = np.random.random()
        a, b = b, a
    return a.sum()


@on_all_cores
def swap() -> float:
    total = 0.0
    for _ in prange(4000):
        total += swapped()
    return total / 4000


def main() -> None:
    program = globals()[sys.argv[1]]
    answer = program()
    times: list[float] = []
    while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = program()
        times.append(time.perf_counter() - start)
    print(statistics.median(times), *np.ravel(answer))


if __name__ == "__main__":
    main()

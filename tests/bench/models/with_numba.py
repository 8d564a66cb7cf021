"""The examples as a Numba user would write them.

`with_numba.py NAME SIZE` prints the seconds and the answer. Compilation is not timed.
"""

import math
import sys

import numpy as np
from numba import njit, prange
from with_numpy import FREEDOM, INFECTION_RATES, POPULATION, RECOVERY_RATES, loan_book, portfolio, report, tail_figures

Vector = tuple[float, float, float]


@njit(parallel=True, cache=True)
def option_price(samples: int) -> float:
    spot, strike, rate, vol, years = 100.0, 105.0, 0.03, 0.2, 1.0
    total = 0.0
    for _ in prange(samples):
        price = spot * math.exp((rate - vol**2 / 2) * years + vol * math.sqrt(years) * np.random.standard_normal())
        total += math.exp(-rate * years) * max(price - strike, 0.0)
    return total / samples


@njit(parallel=True, cache=True)
def asian_option(samples: int) -> float:
    spot, strike, rate, vol, days = 100.0, 100.0, 0.03, 0.2, 252
    dt = 1 / days
    drift = (rate - vol**2 / 2) * dt
    payoffs = 0.0
    for _ in prange(samples):
        price = spot
        total = 0.0
        for _day in range(days):
            price *= math.exp(drift + vol * math.sqrt(dt) * np.random.standard_normal())
            total += price
        payoffs += math.exp(-rate) * max(total / days - strike, 0.0)
    return payoffs / samples


@njit(parallel=True, cache=True)
def tail_loss(samples: int) -> float:
    loans, loss_per_default, barrier, correlation, capital = 200, 0.6, -2.053748910631823, 0.15, 10.0
    tail = 0.0
    risky = 0
    for _ in prange(samples):
        economy = np.random.standard_normal()
        loss = 0.0
        for _loan in range(loans):
            if math.sqrt(correlation) * economy + math.sqrt(1 - correlation) * np.random.standard_normal() < barrier:
                loss += loss_per_default
        if loss > capital:
            tail += loss
            risky += 1
    return tail / max(risky, 1)


@njit(parallel=True, cache=True)
def lyapunov(points: int) -> float:
    settling_steps, steps = 1000, 10000
    rs = np.linspace(3.5, 4.0, points)
    exponents = np.empty(points)
    for point in prange(points):
        r = rs[point]
        x = 0.3
        for _ in range(settling_steps):
            x = r * x * (1 - x)
        total = 0.0
        for _ in range(steps):
            x = r * x * (1 - x)
            total += math.log(abs(r * (1 - 2 * x)))
        exponents[point] = total / steps
    return np.sum(exponents > 0) / points


@njit(cache=True)
def slope(x: float, y: float, z: float) -> Vector:
    sigma, rho, beta = 10.0, 28.0, 8 / 3
    return sigma * (y - x), x * (rho - z) - y, x * y - beta * z


@njit(parallel=True, cache=True)
def lorenz_ensemble(members: int) -> float:
    dt = 0.01
    ends = np.empty(members)
    for i in prange(members):
        x, y, z = 1 + i / members, 1.0, 1.0
        for _ in range(10000):
            ax, ay, az = slope(x, y, z)
            bx, by, bz = slope(x + dt / 2 * ax, y + dt / 2 * ay, z + dt / 2 * az)
            cx, cy, cz = slope(x + dt / 2 * bx, y + dt / 2 * by, z + dt / 2 * bz)
            dx, dy, dz = slope(x + dt * cx, y + dt * cy, z + dt * cz)
            x += dt / 6 * (ax + 2 * bx + 2 * cx + dx)
            y += dt / 6 * (ay + 2 * by + 2 * cy + dy)
            z += dt / 6 * (az + 2 * bz + 2 * cz + dz)
        ends[i] = z
    return ends.mean()


@njit(parallel=True, cache=True)
def mandelbrot(width: int) -> float:
    limit = 2000
    pixel = 2.5 / width
    image = np.empty((width, width), np.int32)
    for row in prange(width):
        for column in range(width):
            cx = -2 + (column + 0.5) * pixel
            cy = -1.25 + (row + 0.5) * pixel
            x, y, steps = 0.0, 0.0, 0
            while steps < limit and x * x + y * y <= 4:
                x, y = x * x - y * y + cx, 2 * x * y + cy
                steps += 1
            image[row, column] = steps
    return np.sum(image == limit) * pixel**2


@njit(parallel=True, cache=True)
def portfolio_losses(scenarios: int, holdings: np.ndarray, factor: np.ndarray) -> np.ndarray:
    assets = len(holdings)
    losses = np.empty(scenarios)
    for scenario in prange(scenarios):
        shocks = np.empty(assets)
        loss = 0.0
        for i in range(assets):
            shocks[i] = np.random.standard_t(FREEDOM) * math.sqrt((FREEDOM - 2) / FREEDOM)
            change = 0.0
            for j in range(i + 1):
                change += factor[i, j] * shocks[j]
            loss -= holdings[i] * max(change, -1.0)
        losses[scenario] = loss
    return losses


def value_at_risk(scenarios: int) -> float:
    return tail_figures(portfolio_losses(scenarios, *portfolio()))[0]


@njit(parallel=True, cache=True)
def credit_losses(scenarios: int, rho: np.ndarray, barriers: np.ndarray, exposures: np.ndarray) -> np.ndarray:
    shared, own = np.sqrt(rho), np.sqrt(1 - rho)
    losses = np.empty(scenarios)
    for scenario in prange(scenarios):
        economy = np.random.standard_normal()
        total = 0.0
        for i in range(len(rho)):
            if shared[i] * economy + own[i] * np.random.standard_normal() < barriers[i]:
                total += exposures[i]
        losses[scenario] = total
    return losses


def one_factor_credit(scenarios: int) -> float:
    return credit_losses(scenarios, *loan_book()).mean()


@njit(parallel=True, cache=True)
def heston_asian(paths: int) -> float:
    """The variance does not depend on the spot, so one path serves both valuations."""
    rate, reversion, long_run, vol_of_vol, correlation, strike, fixings = 0.03, 2.0, 0.04, 0.3, -0.7, 100.0, 64
    dt = 1 / fixings
    prices, deltas = np.empty(paths), np.empty(paths)
    for path in prange(paths):
        growth, variance, total = 1.0, 0.04, 0.0
        for _ in range(fixings):
            z = np.random.standard_normal()
            w = correlation * z + math.sqrt(1 - correlation**2) * np.random.standard_normal()
            v = max(variance, 0.0)
            growth *= math.exp((rate - v / 2) * dt + math.sqrt(v * dt) * z)
            variance += reversion * (long_run - v) * dt + vol_of_vol * math.sqrt(v * dt) * w
            total += growth
        up = math.exp(-rate) * max(100.5 * total / fixings - strike, 0.0)
        down = math.exp(-rate) * max(99.5 * total / fixings - strike, 0.0)
        prices[path], deltas[path] = (up + down) / 2, up - down
    return (prices.mean(), deltas.mean())[0]


@njit(parallel=True, cache=True)
def epidemic(runs: int) -> float:
    points = len(INFECTION_RATES) * len(RECOVERY_RATES)
    outcomes = np.empty((points * runs, 3))
    for sample in prange(points * runs):
        point = sample // runs
        beta = INFECTION_RATES[point % len(INFECTION_RATES)]
        gamma = RECOVERY_RATES[point // len(INFECTION_RATES)]
        susceptible, infected, recovered, peak, day = POPULATION - 20, 20, 0, 20, 0
        while infected > 0 and day < 365:
            cases = np.random.binomial(susceptible, 1 - math.exp(-beta * infected / POPULATION))
            recoveries = np.random.binomial(infected, gamma)
            susceptible -= cases
            infected += cases - recoveries
            recovered += recoveries
            peak = max(peak, infected)
            day += 1
        outcomes[sample, 0], outcomes[sample, 1], outcomes[sample, 2] = recovered / POPULATION, peak, day
    return outcomes[:runs, 0].mean()


if __name__ == "__main__":
    report(globals()[sys.argv[1]], int(sys.argv[2]))

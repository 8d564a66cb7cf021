"""The examples as a numba-cuda user would write them.

Each thread takes every so-manyth sample and adds up its results, so that little is copied back. The generators
are seeded once, outside the time.
"""

import math
from typing import Any

import gpu_peer
import numba
import numpy as np
from numba import cuda
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float64
from with_numpy import ASSETS, INFECTION_RATES, POPULATION, RECOVERY_RATES, loan_book, portfolio, tail_figures

Array = Any  # on the device
Vector = tuple[float, float, float]

DISCOUNT = math.exp(-0.03)
SIMULATED = bool(numba.config.ENABLE_CUDASIM)

if SIMULATED:
    NAME, BLOCKS, BLOCK = "Numba's simulator", 1, 2

    def sincospi(x: float) -> tuple[float, float]:
        return math.sin(math.pi * x), math.cos(math.pi * x)

else:
    CARD = cuda.select_device(gpu_peer.card())
    NAME = CARD.name.decode() if isinstance(CARD.name, bytes) else CARD.name
    BLOCKS, BLOCK = CARD.MULTIPROCESSOR_COUNT * 16, 256
    sincospi = cuda.libdevice.sincospi

STATES = create_xoroshiro128p_states(BLOCKS * BLOCK, seed=42)


def sums_of(kernel: Any, width: int, count: int, *arguments: object) -> np.ndarray:
    """Gives the array that the kernel's threads add to."""
    sums = cuda.to_device(np.zeros(width))
    kernel[BLOCKS, BLOCK](count, STATES, sums, *arguments)
    return sums.copy_to_host()


@cuda.jit(device=True)
def larger(a: float, b: float) -> float:
    """`max` does not compile in a kernel with every pair of numba and numba-cuda."""
    return a if a > b else b


@cuda.jit(device=True)
def uniform(states: Array) -> float:
    """Never 0."""
    return 1 - xoroshiro128p_uniform_float64(states, cuda.grid(1))


@cuda.jit(device=True)
def normals(states: Array) -> tuple[float, float]:
    """Numba's own normal throws the second of each pair away."""
    radius = math.sqrt(-2 * math.log(uniform(states)))
    sine, cosine = sincospi(2 * uniform(states))
    return radius * sine, radius * cosine


@cuda.jit(device=True)
def binomial(states: Array, n: float, p: float) -> float:
    """For p up to a half: by inversion for a small mean, and otherwise by Hormann's BTRS."""
    odds = p / (1 - p)
    if n * p < 10:
        k, chance, u = 0.0, math.exp(n * math.log1p(-p)), uniform(states)
        while u > chance and k < n:
            u -= chance
            chance *= odds * (n - k) / (k + 1)
            k += 1
        return k
    deviation = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * deviation
    a = -0.0873 + 0.0248 * b + 0.01 * p
    while True:
        u, v = uniform(states) - 0.5, uniform(states)
        edge = 0.5 - abs(u)
        k = float(math.floor((2 * a / edge + b) * u + n * p + 0.5))
        if k < 0 or k > n:
            continue
        if edge >= 0.07 and v <= 0.92 - 4.2 / b:
            return k
        mode = float(math.floor((n + 1) * p))
        ratio = math.lgamma(mode + 1) + math.lgamma(n - mode + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        if math.log(v * (2.83 + 5.1 / b) * deviation / (a / edge**2 + b)) <= ratio + (k - mode) * math.log(odds):
            return k


@cuda.jit
def option_payoffs(pairs: int, states: Array, sums: Array) -> None:
    total = 0.0
    for _ in range(cuda.grid(1), pairs, cuda.gridsize(1)):
        for z in normals(states):
            total += larger(100 * math.exp(0.03 - 0.2**2 / 2 + 0.2 * z) - 105, 0.0)
    cuda.atomic.add(sums, 0, total)


def option_price(samples: int) -> float:
    return DISCOUNT * sums_of(option_payoffs, 1, samples // 2)[0] / samples


@cuda.jit
def asian_payoffs(samples: int, states: Array, sums: Array) -> None:
    days = 252
    drift, swing = (0.03 - 0.2**2 / 2) / days, 0.2 * math.sqrt(1 / days)
    payoffs = 0.0
    for _ in range(cuda.grid(1), samples, cuda.gridsize(1)):
        price, total = 100.0, 0.0
        for _pair in range(days // 2):
            for z in normals(states):
                price *= math.exp(drift + swing * z)
                total += price
        payoffs += larger(total / days - 100, 0.0)
    cuda.atomic.add(sums, 0, payoffs)


def asian_option(samples: int) -> float:
    return DISCOUNT * sums_of(asian_payoffs, 1, samples)[0] / samples


@cuda.jit
def tail_losses(samples: int, states: Array, sums: Array) -> None:
    barrier, correlation = -2.053748910631823, 0.15
    tail, risky = 0.0, 0.0
    for _ in range(cuda.grid(1), samples, cuda.gridsize(1)):
        limit = (barrier - math.sqrt(correlation) * normals(states)[0]) / math.sqrt(1 - correlation)
        loss = 0.0
        for _pair in range(100):
            for z in normals(states):
                loss += 0.6 if z < limit else 0.0
        if loss > 10:
            tail += loss
            risky += 1
    cuda.atomic.add(sums, 0, tail)
    cuda.atomic.add(sums, 1, risky)


def tail_loss(samples: int) -> float:
    tail, risky = sums_of(tail_losses, 2, samples)
    return tail / max(risky, 1)


@cuda.jit
def chaotic_points(points: int, _states: Array, sums: Array) -> None:
    for point in range(cuda.grid(1), points, cuda.gridsize(1)):
        r, x, total = 3.5 + 0.5 * point / (points - 1), 0.3, 0.0
        for _ in range(1000):
            x = r * x * (1 - x)
        for _ in range(10000):
            x = r * x * (1 - x)
            total += math.log(abs(r * (1 - 2 * x)))
        if total > 0:
            cuda.atomic.add(sums, 0, 1.0)


def lyapunov(points: int) -> float:
    return sums_of(chaotic_points, 1, points)[0] / points


@cuda.jit(device=True)
def slope(s: Vector) -> Vector:
    return 10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]


@cuda.jit(device=True)
def moved(s: Vector, k: Vector, h: float) -> Vector:
    return s[0] + h * k[0], s[1] + h * k[1], s[2] + h * k[2]


@cuda.jit
def lorenz_heights(members: int, _states: Array, sums: Array) -> None:
    dt = 0.01
    for member in range(cuda.grid(1), members, cuda.gridsize(1)):
        s = (1 + member / members, 1.0, 1.0)
        for _ in range(10000):
            k1 = slope(s)
            k2 = slope(moved(s, k1, dt / 2))
            k3 = slope(moved(s, k2, dt / 2))
            k4 = slope(moved(s, k3, dt))
            s = moved(s, moved(moved(moved(k1, k2, 2.0), k3, 2.0), k4, 1.0), dt / 6)
        cuda.atomic.add(sums, 0, s[2])


def lorenz_ensemble(members: int) -> float:
    return sums_of(lorenz_heights, 1, members)[0] / members


@cuda.jit
def pixels_inside(width: int, _states: Array, sums: Array) -> None:
    pixel, inside = 2.5 / width, 0.0
    for i in range(cuda.grid(1), width * width, cuda.gridsize(1)):
        cx, cy = -2 + (i % width + 0.5) * pixel, -1.25 + (i // width + 0.5) * pixel
        x, y, steps = 0.0, 0.0, 0
        while steps < 2000 and x * x + y * y <= 4:
            x, y, steps = x * x - y * y + cx, 2 * x * y + cy, steps + 1
        inside += 1.0 if steps == 2000 else 0.0
    cuda.atomic.add(sums, 0, inside)


def mandelbrot(width: int) -> float:
    return sums_of(pixels_inside, 1, width)[0] * (2.5 / width) ** 2


@cuda.jit
def portfolio_losses(states: Array, holdings: Array, factor: Array, losses: Array) -> None:
    shocks = cuda.local.array(ASSETS, numba.float64)
    for scenario in range(cuda.grid(1), len(losses), cuda.gridsize(1)):
        loss = 0.0
        for i in range(ASSETS):
            # Student's t with five degrees of freedom, scaled to a variance of 1.
            z, other = normals(states)
            shocks[i] = z / math.sqrt((other * other - 2 * math.log(uniform(states) * uniform(states))) / 3)
            change = 0.0
            for j in range(i + 1):
                change += factor[i, j] * shocks[j]
            loss -= holdings[i] * larger(change, -1.0)
        losses[scenario] = loss


def value_at_risk(scenarios: int) -> float:
    losses = cuda.device_array(scenarios)
    portfolio_losses[BLOCKS, BLOCK](STATES, *map(cuda.to_device, portfolio()), losses)
    return tail_figures(losses.copy_to_host())[0]


@cuda.jit
def credit_losses(scenarios: int, states: Array, sums: Array, book: Array) -> None:
    total = 0.0
    for _ in range(cuda.grid(1), scenarios, cuda.gridsize(1)):
        economy, loan = normals(states)[0], 0
        while loan < len(book):
            for z in normals(states):
                if z < book[loan, 0] - book[loan, 1] * economy:
                    total += book[loan, 2]
                loan += 1
    cuda.atomic.add(sums, 0, total)


def one_factor_credit(scenarios: int) -> float:
    rho, barriers, exposures = loan_book()
    book = np.column_stack([barriers / np.sqrt(1 - rho), np.sqrt(rho / (1 - rho)), exposures])
    return sums_of(credit_losses, 1, scenarios, cuda.to_device(book))[0] / scenarios


@cuda.jit
def heston_payoffs(paths: int, states: Array, sums: Array) -> None:
    """The variance does not depend on the spot, so one path serves both valuations."""
    rate, reversion, long_run, vol_of_vol, correlation, dt = 0.03, 2.0, 0.04, 0.3, -0.7, 1 / 64
    up, down = 0.0, 0.0
    for _ in range(cuda.grid(1), paths, cuda.gridsize(1)):
        growth, variance, total = 1.0, 0.04, 0.0
        for _fixing in range(64):
            z, other = normals(states)
            v = larger(variance, 0.0)
            swing = math.sqrt(v * dt)
            growth *= math.exp((rate - v / 2) * dt + swing * z)
            w = correlation * z + math.sqrt(1 - correlation**2) * other
            variance += reversion * (long_run - v) * dt + vol_of_vol * swing * w
            total += growth
        up += larger(100.5 * total * dt - 100, 0.0)
        down += larger(99.5 * total * dt - 100, 0.0)
    cuda.atomic.add(sums, 0, up)
    cuda.atomic.add(sums, 1, down)


def heston_asian(paths: int) -> float:
    return DISCOUNT * sums_of(heston_payoffs, 2, paths).mean() / paths


@cuda.jit
def outbreaks(runs: int, states: Array, sums: Array, betas: Array, gammas: Array) -> None:
    for sample in range(cuda.grid(1), len(betas) * len(gammas) * runs, cuda.gridsize(1)):
        point = sample // runs
        beta, gamma = betas[point % len(betas)], gammas[point // len(betas)]
        susceptible, infected, peak, day = POPULATION - 20.0, 20.0, 20.0, 0
        while infected > 0 and day < 365:
            cases = binomial(states, susceptible, 1 - math.exp(-beta * infected / POPULATION))
            infected += cases - binomial(states, infected, gamma)
            susceptible -= cases
            peak, day = larger(peak, infected), day + 1
        cuda.atomic.add(sums, 2 * point, 1 - (susceptible + infected) / POPULATION)
        cuda.atomic.add(sums, 2 * point + 1, peak)


def epidemic(runs: int) -> float:
    rates = map(cuda.to_device, (INFECTION_RATES, RECOVERY_RATES))
    return sums_of(outbreaks, 2 * len(INFECTION_RATES) * len(RECOVERY_RATES), runs, *rates)[0] / runs


if __name__ == "__main__":
    gpu_peer.report(globals(), numba.__version__, NAME, is_card=not SIMULATED)

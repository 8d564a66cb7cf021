"""The examples as a JAX user would write them, in doubles: each is one compiled function over arrays of samples.

Loops are unrolled in part, so that XLA fuses several steps into one pass over memory.
"""

import math
import os
from collections.abc import Callable
from typing import Any

import gpu_peer
import jax
import jax.numpy as jnp
from jax import Array, lax, random
from with_numpy import ASSETS, INFECTION_RATES, POPULATION, RECOVERY_RATES, loan_book, portfolio

jax.config.update("jax_enable_x64", True)

DISCOUNT = math.exp(-0.03)
ON_CPU = os.environ.get("JAX_PLATFORMS") == "cpu"
MOST_NUMBERS = 2**17 if ON_CPU else 2**25  # in one array, which then fits a core's cache, or any card

Arrays = tuple[Array, ...]


def answer_of(model: Callable[[Array, int], Array]) -> Callable[[int], float]:
    """All of a model's figures are fetched, and the first is its answer."""
    compiled, key = jax.jit(model, static_argnums=1), random.key(42)
    return lambda size: jax.device_get(compiled(key, size)).flat[0]


def in_chunks(key: Array, samples: int, width: int, chunk: Callable[[Array, int], Any]) -> Any:
    """Stacks the results of equal chunks of samples, each of which takes `width` numbers."""
    count = -(-samples * width // MOST_NUMBERS)
    return lax.map(lambda own: chunk(own, -(-samples // count)), random.split(key, count))


def option_price(key: Array, samples: int) -> Array:
    def chunk(key: Array, size: int) -> Array:
        return jnp.maximum(100 * jnp.exp(0.03 - 0.2**2 / 2 + 0.2 * random.normal(key, (size,))) - 105, 0).mean()

    return DISCOUNT * in_chunks(key, samples, 1, chunk).mean()


def asian_option(key: Array, samples: int) -> Array:
    days = 252
    drift, swing = (0.03 - 0.2**2 / 2) / days, 0.2 * math.sqrt(1 / days)

    def day(state: Arrays, key: Array) -> tuple[Arrays, None]:
        price = state[0] * jnp.exp(drift + swing * random.normal(key, (samples,)))
        return (price, state[1] + price), None

    (_, total), _ = lax.scan(day, (jnp.full(samples, 100.0), jnp.zeros(samples)), random.split(key, days), unroll=4)
    return DISCOUNT * jnp.maximum(total / days - 100, 0).mean()


def tail_loss(key: Array, samples: int) -> Array:
    loans, barrier, correlation = 200, -2.053748910631823, 0.15

    def chunk(key: Array, size: int) -> Array:
        shared, own = random.split(key)
        limit = (barrier - math.sqrt(correlation) * random.normal(shared, (size, 1))) / math.sqrt(1 - correlation)
        return 0.6 * (random.normal(own, (size, loans)) < limit).sum(axis=1)

    losses = in_chunks(key, samples, loans, chunk)
    return jnp.where(losses > 10, losses, 0).sum() / jnp.maximum((losses > 10).sum(), 1)


def lyapunov(_key: Array, points: int) -> Array:
    r = jnp.linspace(3.5, 4, points)

    def step(_: int, state: Arrays) -> Arrays:
        x = r * state[0] * (1 - state[0])
        return x, state[1] + jnp.log(jnp.abs(r * (1 - 2 * x)))

    settled = lax.fori_loop(0, 1000, lambda _, x: r * x * (1 - x), jnp.full(points, 0.3), unroll=20)
    return (lax.fori_loop(0, 10000, step, (settled, jnp.zeros(points)), unroll=20)[1] > 0).mean(dtype=float)


def lorenz_ensemble(_key: Array, members: int) -> Array:
    dt = 0.01

    def slope(s: Arrays) -> Arrays:
        return 10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]

    def moved(s: Arrays, k: Arrays, h: float) -> Arrays:
        return tuple(s[i] + h * k[i] for i in range(3))

    def step(_: int, s: Arrays) -> Arrays:
        k1 = slope(s)
        k2 = slope(moved(s, k1, dt / 2))
        k3 = slope(moved(s, k2, dt / 2))
        k4 = slope(moved(s, k3, dt))
        return moved(s, moved(moved(moved(k1, k2, 2), k3, 2), k4, 1), dt / 6)

    starts = (1 + jnp.arange(members) / members, jnp.ones(members), jnp.ones(members))
    return lax.fori_loop(0, 10000, step, starts, unroll=1 if ON_CPU else 4)[2].mean()


def mandelbrot(_key: Array, width: int) -> Array:
    """A point that has escaped grows to infinity or NaN, so only the last step needs a test."""
    centres = (jnp.arange(width) + 0.5) * 2.5 / width
    cx, cy = centres[None, :] - 2, centres[:, None] - 1.25

    def step(_: int, z: Arrays) -> Arrays:
        return z[0] * z[0] - z[1] * z[1] + cx, 2 * z[0] * z[1] + cy

    x, y = lax.fori_loop(0, 1999, step, (jnp.zeros((width, width)),) * 2, unroll=20)
    return (x * x + y * y <= 4).mean(dtype=float) * 2.5**2


def value_at_risk(key: Array, scenarios: int) -> Array:
    holdings, factor = portfolio()

    def chunk(key: Array, size: int) -> Array:
        # Student's t with five degrees of freedom, scaled to a variance of 1. JAX's own has a rejection loop.
        first, second = random.split(key)
        z, u = random.normal(first, (2, size, ASSETS)), 1 - random.uniform(second, (2, size, ASSETS))
        shocks = z[0] * lax.rsqrt((z[1] ** 2 - 2 * jnp.log(u[0] * u[1])) / 3)
        return -jnp.maximum(shocks @ factor.T, -1) @ holdings

    losses = in_chunks(key, scenarios, 2 * ASSETS, chunk).ravel()
    at_risk = jnp.quantile(losses, 0.99)
    return jnp.stack([at_risk, losses.mean(where=losses >= at_risk), losses.std(ddof=1)])


def one_factor_credit(key: Array, scenarios: int) -> Array:
    rho, barriers, exposures = loan_book()

    def chunk(key: Array, size: int) -> Array:
        shared, own = random.split(key)
        assets = rho**0.5 * random.normal(shared, (size, 1)) + (1 - rho) ** 0.5 * random.normal(own, (size, len(rho)))
        return jnp.where(assets < barriers, exposures, 0).sum(axis=1)

    return in_chunks(key, scenarios, len(rho), chunk).mean()


def heston_asian(key: Array, paths: int) -> Array:
    """The variance does not depend on the spot, so one path serves both valuations."""
    rate, reversion, long_run, vol_of_vol, correlation, dt = 0.03, 2.0, 0.04, 0.3, -0.7, 1 / 64

    def fixing(state: Arrays, key: Array) -> tuple[Arrays, None]:
        growth, variance, total = state
        z, other = random.normal(key, (2, paths))
        v = jnp.maximum(variance, 0)
        swing = jnp.sqrt(v * dt)
        growth *= jnp.exp((rate - v / 2) * dt + swing * z)
        w = correlation * z + math.sqrt(1 - correlation**2) * other
        return (growth, variance + reversion * (long_run - v) * dt + vol_of_vol * swing * w, total + growth), None

    starts = (jnp.ones(paths), jnp.full(paths, 0.04), jnp.zeros(paths))
    (_, _, total), _ = lax.scan(fixing, starts, random.split(key, 64), unroll=4)
    up, down = (DISCOUNT * jnp.maximum(spot * total * dt - 100, 0).mean() for spot in (100.5, 99.5))
    return jnp.stack([(up + down) / 2, up - down])


def epidemic(key: Array, runs: int) -> Array:
    beta, gamma = INFECTION_RATES[None, :, None], RECOVERY_RATES[:, None, None]

    def day(state: Arrays) -> Arrays:
        number, susceptible, infected, peak = state
        first, second = random.split(random.fold_in(key, number))
        cases = random.binomial(first, susceptible, 1 - jnp.exp(-beta * infected / POPULATION))
        infected += cases - random.binomial(second, infected, gamma)
        return number + 1, susceptible - cases, infected, jnp.maximum(peak, infected)

    infected = jnp.full((len(RECOVERY_RATES), len(INFECTION_RATES), runs), 20.0)
    starts = (jnp.array(0), POPULATION - infected, infected, infected)
    _, susceptible, infected, peak = lax.while_loop(lambda state: (state[0] < 365) & state[2].any(), day, starts)
    return jnp.stack([1 - (susceptible + infected) / POPULATION, peak]).mean(axis=3)


def main() -> None:
    # Its CPU backend is no peer of a card, and is used only if it is asked for.
    device = jax.devices("cpu" if ON_CPU else "gpu")[gpu_peer.card()]
    jax.config.update("jax_default_device", device)
    models = (
        option_price,
        asian_option,
        tail_loss,
        lyapunov,
        lorenz_ensemble,
        mandelbrot,
        value_at_risk,
        one_factor_credit,
        heston_asian,
        epidemic,
    )
    gpu_peer.report(
        {model.__name__: answer_of(model) for model in models},
        jax.__version__,
        device.device_kind,
        is_card=device.platform != "cpu",
    )


if __name__ == "__main__":
    main()

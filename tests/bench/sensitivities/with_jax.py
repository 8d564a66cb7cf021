"""The models of models.ash under JAX's value_and_grad, in doubles.

Usage: with_jax.py NAME SAMPLES. Prints the seconds of the first call, the median of later ones, the mean, and the sum
of the first input's derivatives. Samples go in chunks, each differentiated by itself, so that its tape stays in the
cache.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax, random

jax.config.update("jax_enable_x64", True)

Market = dict[str, Array]
Model = Callable[[Market, Array, int], Array]


def smooth_step(x: Array, width: float) -> Array:
    share = jnp.clip(x / width + 0.5, 0, 1)
    return share * share * (3 - 2 * share)


def asian(market: Market, key: Array, size: int) -> Array:
    dt = market["years"] / 64
    drift, swing = (market["rate"] - market["vol"] ** 2 / 2) * dt, market["vol"] * jnp.sqrt(dt)

    def step(state: tuple[Array, Array], shock: Array) -> tuple[tuple[Array, Array], None]:
        spot = state[0] * jnp.exp(drift + swing * shock)
        return (spot, state[1] + spot), None

    start = (jnp.full(size, market["spot"]), jnp.zeros(size))
    (_, total), _ = lax.scan(step, start, random.normal(key, (64, size)))
    return jnp.exp(-market["rate"] * market["years"]) * jnp.maximum(total / 64 - market["strike"], 0).mean()


def autocallable(market: Market, key: Array, size: int) -> Array:
    n = len(market["spots"])
    factor = jnp.linalg.cholesky(jnp.where(jnp.eye(n, dtype=bool), 1, market["correlation"]))
    drifts, swings = (market["rate"] - market["vols"] ** 2 / 2) * 0.25, market["vols"] * 0.5

    def quarter(state: tuple[Array, ...], given: tuple[Array, Array]) -> tuple[tuple[Array, ...], None]:
        levels, alive, paid = state
        date, shocks = given
        levels += drifts + swings * (shocks @ factor.T)
        called = alive * smooth_step(jnp.exp(levels.min(axis=1)) - 0.9, 0.04)
        return (
            levels,
            alive - called,
            paid + called * (1 + 0.03 * date) * jnp.exp(-market["rate"] * date * 0.25),
        ), None

    start = (jnp.broadcast_to(jnp.log(market["spots"] / 100), (size, n)), jnp.ones(size), jnp.zeros(size))
    (levels, alive, paid), _ = lax.scan(quarter, start, (jnp.arange(1.0, 13.0), random.normal(key, (12, size, n))))
    worst = jnp.exp(levels.min(axis=1))
    loss = jnp.maximum(1 - worst, 0) * smooth_step(0.6 - worst, 0.04)
    return 100 * (paid + alive * (1 - loss) * jnp.exp(-market["rate"] * 3)).mean()


def basket(market: Market, key: Array, size: int) -> Array:
    vols = market["vols"]
    n = len(vols)

    def month(state: tuple[Array, Array], shocks: Array) -> tuple[tuple[Array, Array], None]:
        mixed = 0.6 * shocks[:, :1] + 0.8 * shocks[:, 1:]
        spots = state[0] * jnp.exp((0.03 - vols * vols / 2) / 12 + vols * (1 / 12) ** 0.5 * mixed)
        return (spots, state[1] + spots.sum(axis=1)), None

    start = (jnp.broadcast_to(market["spots"], (size, n)), jnp.zeros(size))
    (_, total), _ = lax.scan(month, start, random.normal(key, (12, size, n + 1)))
    return jnp.exp(-0.03) * jnp.maximum(total / (12 * n) - 100, 0).mean()


# Each has its inputs, and the samples of a chunk.
CASES: dict[str, tuple[Model, dict[str, Any], int]] = {
    "asian": (asian, {"spot": 100.0, "strike": 100.0, "rate": 0.03, "vol": 0.2, "years": 1.0}, 2000),
    "autocallable": (
        autocallable,
        {"spots": jnp.linspace(98, 108, 20), "vols": jnp.linspace(0.15, 0.3, 20), "rate": 0.03, "correlation": 0.7},
        1000,
    ),
    "basket": (basket, {"spots": jnp.linspace(90, 110, 250), "vols": jnp.linspace(0.15, 0.35, 250)}, 100),
}


def main() -> None:
    model, market, chunk = CASES[sys.argv[1]]

    @jax.jit
    def greeks(market: Market, key: Array) -> Any:
        keys = random.split(key, max(int(sys.argv[2]) // chunk, 1))
        parts = lax.map(lambda own: jax.value_and_grad(model)(market, own, chunk), keys)
        return jax.tree.map(lambda part: part.mean(axis=0), parts)

    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        value, gradient = jax.block_until_ready(greeks(market, random.key(42)))
        seconds.append(time.perf_counter() - start)
    print(seconds[0], statistics.median(seconds[1:]), value, gradient[next(iter(market))].sum())


if __name__ == "__main__":
    main()

"""The examples as a CuPy user who wants speed would write them: raw kernels, and arrays for what follows."""

import math
from pathlib import Path

import cupy as cp
import gpu_peer
import numpy as np
from with_numpy import ASSETS, INFECTION_RATES, RECOVERY_RATES, loan_book, portfolio

BLOCK = 256
DISCOUNT = math.exp(-0.03)

cp.cuda.Device(gpu_peer.card()).use()
CARD = cp.cuda.runtime.getDeviceProperties(gpu_peer.card())
# Several times what the card holds at once, which evens out the samples' lengths.
THREADS = CARD["multiProcessorCount"] * 32 * BLOCK
KERNELS = cp.RawModule(code=Path(__file__).with_suffix(".cu").read_text(), options=("--std=c++14",))


def launch(name: str, count: int, results: int, *arguments: object, threads: int = THREADS) -> cp.ndarray:
    """Gives the array of so many numbers that the kernel fills."""
    output = cp.empty(results)
    KERNELS.get_function(name)((-(-threads // BLOCK),), (BLOCK,), (np.int64(count), output, *arguments))
    return output


def option_price(samples: int) -> float:
    return DISCOUNT * launch("option_price", samples // 2, THREADS).sum() / samples


def asian_option(samples: int) -> float:
    return DISCOUNT * launch("asian_option", samples, THREADS).sum() / samples


def tail_loss(samples: int) -> float:
    losses = launch("tail_loss", samples, samples)
    risky = losses > 10
    return (losses * risky).sum() / cp.maximum(risky.sum(), 1)


def lyapunov(points: int) -> float:
    return (launch("lyapunov", points, points, threads=points) > 0).mean()


def lorenz_ensemble(members: int) -> float:
    return launch("lorenz_ensemble", members, members, threads=members).mean()


def mandelbrot(width: int) -> float:
    pixels = width * width
    return (launch("mandelbrot", pixels, pixels, np.int64(width), threads=pixels) == 2000).mean() * 2.5**2


def value_at_risk(scenarios: int) -> float:
    holdings, factor = map(cp.asarray, portfolio())
    returns = factor @ launch("shocks", ASSETS * scenarios, ASSETS * scenarios).reshape(ASSETS, scenarios)
    losses = -holdings @ cp.maximum(returns, -1, out=returns)
    at_risk = cp.quantile(losses, 0.99)
    return cp.stack([at_risk, losses[losses >= at_risk].mean(), losses.std(ddof=1)]).get()[0]


def one_factor_credit(scenarios: int) -> float:
    rho, barriers, exposures = loan_book()
    book = (barriers / np.sqrt(1 - rho), np.sqrt(rho / (1 - rho)), exposures)
    return launch("credit_losses", scenarios, scenarios, *map(cp.asarray, book)).mean()


def heston_asian(paths: int) -> float:
    averages = launch("heston_averages", paths, paths)
    up, down = (DISCOUNT * float(cp.maximum(spot * averages - 100, 0).mean()) for spot in (100.5, 99.5))
    return (up + down) / 2


def epidemic(runs: int) -> float:
    samples = len(INFECTION_RATES) * len(RECOVERY_RATES) * runs
    rates = map(cp.asarray, (INFECTION_RATES, RECOVERY_RATES))
    outcomes = launch("epidemic", samples, 3 * samples, np.int64(runs), *rates, threads=samples)
    return outcomes.reshape(3, -1, runs).mean(axis=2).get()[0, 0]


if __name__ == "__main__":
    gpu_peer.report(globals(), cp.__version__, CARD["name"].decode(), is_card=True)

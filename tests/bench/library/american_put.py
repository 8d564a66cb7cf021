"""The twin of examples/american_put.ash."""

import argparse

import numpy as np

parser = argparse.ArgumentParser()
for name, value in dict(paths=100000, spot=36.0, strike=40.0, vol=0.2, rate=0.06, years=1.0, dates=50).items():
    parser.add_argument("--" + name, type=type(value), default=value)
put = parser.parse_args()
dt = put.years / put.dates
discount = np.exp(-put.rate * dt)

shocks = np.random.default_rng(42).standard_normal((put.dates, put.paths))
prices = put.spot * np.exp(np.cumsum((put.rate - put.vol**2 / 2) * dt + put.vol * np.sqrt(dt) * shocks, axis=0))

cash = np.maximum(put.strike - prices[-1], 0) * discount
for price in prices[-2::-1]:
    pays = price < put.strike
    x = price[pays] / put.strike
    c = np.linalg.lstsq(np.array([x**0, x, x**2, x**2 * x]).T, cash[pays])[0]
    y = price / put.strike
    waiting = c[0] + y * (c[1] + y * (c[2] + y * c[3]))
    cash = np.where(pays & (put.strike - price > waiting), put.strike - price, cash) * discount
print(f"price {cash.mean():.3f}, give or take {cash.std() / np.sqrt(put.paths):.3f}")

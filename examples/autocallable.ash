// A note on the worst of 20 shares, with its deltas, vegas, and sensitivities to the rate and the correlation.
// Each quarter it is repaid with its coupons if no share is below the call level. If that never happens, and the worst
// ends below the barrier, the holder takes that share's loss. The argument is the number of paths.
local paths = len(argv()) > 1 ? num(argv()[1]) : 100000;

local note = {"start": 100, "dates": 12, "years": 3, "coupon": 0.03, "call_level": 0.9, "barrier": 0.6};
local today = {"spots": linspace(98, 108, 20), "vols": linspace(0.15, 0.3, 20), "rate": 0.03, "correlation": 0.7};

// Both levels are steps, which a derivative along paths cannot see. So each is spread over this width.
local width = 0.04;

forge value(market) {
    local n = len(market.spots);
    local dt = note.years / note.dates;
    local correlations = map(range(n), forge(i) {
        yield map(range(n), forge(j) { yield i == j ? 1 : market.correlation; });
    });
    local factor = cholesky(correlations);
    local drifts = (market.rate - market.vols ** 2 / 2) * dt;
    local swings = market.vols * sqrt(dt);

    local levels = log(market.spots / note.start);
    local shocks = zeros(n);
    local alive = 1;
    local paid = 0;
    local worst = 0;
    each date in range(1, note.dates + 1) {
        local lowest = inf;
        each i in range(n) {
            shocks[i] = random_normal();
            local row = factor[i];
            local shock = 0;
            each j in range(i + 1) { shock += row[j] * shocks[j]; }
            levels[i] += drifts[i] + swings[i] * shock;
            lowest = min(lowest, levels[i]);
        }
        worst = exp(lowest);
        local called = alive * smooth_step(worst - note.call_level, width);
        paid += called * (1 + note.coupon * date) * exp(-market.rate * date * dt);
        alive -= called;
    }
    local loss = worst < 1 ? (1 - worst) * smooth_step(note.barrier - worst, width) : 0;
    yield 100 * (paid + alive * (1 - loss) * exp(-market.rate * note.years));
}

local greeks = sensitivities(paths, 42, today, value);
say format("price: {:.3f} +- {:.3f}", greeks.mean, greeks.mean_error);
each key in ["rate", "correlation"] {
    say format("{}: {:.3f} +- {:.3f}", key, greeks.gradient[key], greeks.gradient_error[key]);
}
say "share   delta     vega";
each i in range(len(today.spots)) {
    say format("{:5} {:7.4f} {:8.3f}", i, greeks.gradient.spots[i], greeks.gradient.vols[i]);
}

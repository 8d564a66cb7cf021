local sobol = {"sampling": "sobol"};

// Each of the 32 scramblings puts one of its 8 points in each eighth, in every dimension and stream.
forge counts(model) { yield estimate(256, 3, model, {"sampling": "sobol", "histogram": linspace(0, 1, 9)}).histogram.counts; }
forge draw_number(n) { yield forge() { each k in range(n) { random(); } yield random(); }; }
say [counts(draw_number(0)), counts(draw_number(5))];
say counts(forge() { random_stream(7); yield random(); });

// A stream starts again, and two streams are independent.
forge streams() {
    local first = random();
    random_stream(1);
    local other = random();
    random_stream(0);
    yield [random() - first, (first - 0.5) * (other - 0.5)];
}
local found = estimate(2048, 3, streams, sobol);
say [found.max[0], abs(found.mean[1]) < 0.005, found.mean_error[1] < 0.0025];

// These bits are frozen. The last two draws are past the last dimension.
forge far() {
    local draws = [random_normal(), random_int(10), random_gamma(2), random_poisson(3)];
    each k in range(1018) { random(); }
    each k in range(4) { push(draws, random()); }
    yield draws;
}
say exact(estimate(40, 3, far, sobol).mean);

// The draws after the call are independent again.
say exact(simulate(1, 3, random)[0]) == exact(estimate(1, 3, random).mean);

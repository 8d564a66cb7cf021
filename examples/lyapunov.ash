// The Lyapunov exponent of the logistic map x -> r x (1 - x), for r from 3.5 to 4. Where it is positive, the map
// is chaotic; at r = 4 it is log(2).
// An argument sets the number of values of r.
local points = len(argv()) > 1 ? num(argv()[1]) : 500;

local settling_steps = 1000;
local steps = 10000;

forge exponent(r) {
    local x = 0.3;
    each i in range(settling_steps) { x = r * x * (1 - x); }
    local total = 0;
    each i in range(steps) {
        x = r * x * (1 - x);
        total += log(abs(r * (1 - 2 * x)));
    }
    yield total / steps;
}

local exponents = parallel_map(linspace(3.5, 4, points), exponent);
say "chaotic share: " + str(len(filter(exponents, forge(e) { yield e > 0; })) / points);
say "at r = 4: " + str(exponents[points - 1]) + ", and log(2) is " + str(log(2));
given not (abs(exponents[points - 1] - log(2)) < 0.002) { raise "the exponents disagree"; }

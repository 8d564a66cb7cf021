// An ensemble of Lorenz systems that start almost alike, and end spread over the whole attractor.
// On it, the mean of z is about 23.55, and that of x * x is beta times as much.
// An argument sets the size of the ensemble.
local members = len(argv()) > 1 ? num(argv()[1]) : 500;

local sigma = 10;
local rho = 28;
local beta = 8 / 3;
local dt = 0.01;

forge slope(s) {
    yield [sigma * (s[1] - s[0]), s[0] * (rho - s[2]) - s[1], s[0] * s[1] - beta * s[2]];
}

forge moved(s, k, h) {
    yield [s[0] + h * k[0], s[1] + h * k[1], s[2] + h * k[2]];
}

forge runge_kutta(s) {
    local k1 = slope(s);
    local k2 = slope(moved(s, k1, dt / 2));
    local k3 = slope(moved(s, k2, dt / 2));
    local k4 = slope(moved(s, k3, dt));
    each i in range(3) { s[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]); }
    yield s;
}

local starts = map(range(members), forge(i) { yield [1 + i / members, 1, 1]; });
local ends = chaos_iterate(starts, 10000, runge_kutta);
local z = column(ends, 2);
local x = column(ends, 0);
local error = std(z) / sqrt(members);
say "mean of z: " + str(mean(z)) + " +/- " + str(error);
say "mean of x * x, over beta: " + str(dot(x, x) / members / beta);
given not (abs(mean(z) - 23.55) < 4 * error + 0.02) { raise "the ensemble is not on the attractor"; }

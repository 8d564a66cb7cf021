forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

forge check(found, wanted, tolerance) {
    assert_equal(found, wanted, tolerance * abs(wanted));
}

check(find_root(cos, 1, 2), pi / 2, 4e-16);
check(find_root(forge(x) { yield x ** 3 - 2; }, 10, -10), 2 ** (1 / 3), 4e-16);
check(find_root(forge(x) { yield log(x) + 600; }, 0, 1e300), exp(-600), 1e-13);
check(find_root(forge(x) { yield (x - 1) ** 9; }, 0, 3), 1, 1e-15);
check(find_root(forge(x) { yield (x - 1) * exp(-x * x); }, -10, 11), 1, 1e-15);
check(find_root(forge(x) { yield x < 0.3 ? -1 : 1; }, 0, 1), 0.3, 1e-15);
say [find_root(sin, 0, 1), abs(find_root(sin, -1, 2)) < 1e-299];
show(forge() { yield find_root(exp, 0, 1); });
show(forge() { yield find_root(tan, 1, 2); });
show(forge() { yield find_root(sqrt, -1, 1); });
show(forge() { yield find_root(sin, 1, inf); });
show(forge() { yield find_root(forge(x) { }, 0, 1); });

check(integrate(sin, 0, pi), 2, 1e-14);
check(integrate(sin, pi, 0), -2, 1e-14);
check(integrate(normal_pdf, -inf, inf), 1, 1e-13);
check(integrate(normal_pdf, -inf, -30), normal_cdf(-30), 1e-12);
check(integrate(forge(x) { yield x ** -2; }, 1e10, inf), 1e-10, 1e-12);
check(integrate(forge(x) { yield 1 / sqrt(1 - x * x); }, -1, 1), pi, 1e-10);
check(integrate(forge(x) { yield x ** -0.9; }, 0, 1), 10, 1e-9);
check(integrate(forge(x) { yield log(1 - x); }, 0, 1), -1, 1e-10);
check(integrate(forge(x) { yield exp(x) * normal_pdf(x); }, -inf, inf), exp(0.5), 1e-13);
check(integrate(forge(x) { yield exp(x) / (1 + exp(x)) ** 2; }, -inf, inf), 1, 1e-13);
check(integrate(forge(x) { yield normal_pdf(x - 1000); }, -inf, inf), 1, 1e-10);
check(integrate(forge(x) { yield cos(100 * x); }, 0, 10), sin(1000) / 100, 1e-9);
check(integrate(forge(x) { yield integrate(forge(y) { yield x * y; }, 0, x); }, 0, 2), 2, 1e-13);
// A jump or a kink, wherever it stands.
each edge in linspace(0.01, 0.99, 40) {
    check(integrate(forge(x) { yield x < edge ? 1 : 0; }, 0, 1), edge, 2e-9);
    check(integrate(forge(x) { yield max(x - edge, 0); }, 0, 1), (1 - edge) ** 2 / 2, 2e-9);
}
say [integrate(sin, 1, 1), integrate(forge(x) { yield 0; }, 0, inf), integrate(sin, -1, 1)];
show(forge() { yield integrate(forge(x) { yield 1 / x; }, 1, inf); });
show(forge() { yield integrate(forge(x) { yield x / (1 + x * x); }, -inf, inf); });
show(forge() { yield integrate(sqrt, -1, 1); });
show(forge() { yield integrate(sin, 0, 1, {"tol": 1e-3}); });

local xs = [0, 1, 3, 4, 6];
local cubes = xs ** 3 - xs;
say [interpolate(xs, cubes, 2), interpolate(xs, cubes, xs), interpolate(xs, cubes, [-1, 7], {"outside": "nearest"})];
say interpolate(xs, cubes, [-1, 7], {"outside": "extend"});
local between = linspace(-1, 7, 33);
assert_equal(interpolate(xs, cubes, between, {"method": "cubic", "outside": "extend"}), between ** 3 - between, 1e-12);
say [interpolate([0, 1, 3], [0, 1, 9], 2, {"method": "cubic"}), interpolate([0, 2], [0, 1], 1, {"method": "cubic"})];
local grid = linspace(0, 10, 500);
check(interpolate(grid, sin(grid), 5.123, {"method": "cubic"}), sin(5.123), 1e-9);
show(forge() { yield interpolate(xs, cubes, 6.5); });
show(forge() { yield interpolate([0, 2, 1], [1, 2, 3], 0.5); });
show(forge() { yield interpolate(reverse(grid), grid, 5); });
show(forge() { yield interpolate(xs, [1], 0); });
show(forge() { yield interpolate([0, 1], [1, none], 0.5); });
show(forge() { yield interpolate(xs, cubes, 1, {"method": "spline"}); });

forge differences(f, x) {
    yield map(range(len(x)), forge(i) {
        local step = where(range(len(x)) >= i, 1e-6, 0) * (range(len(x)) <= i);
        yield (f(x + step) - f(x - step)) / 2e-6;
    });
}

local outer = [3, 1, 4];
local functions = [
    forge(x) { yield sum(x ** 2) + dot(x, outer); },
    forge(x) { yield std(x) * mean(x) + covariance(x, outer); },
    forge(x) { yield quantile(x, 0.3) + expected_shortfall(x, 0.5) + median(x); },
    forge(x) { yield sum(cumprod(x)) + sum(diff(reverse(x)) ** 2); },
    forge(x) { yield sum(solve([x, [1, x[0], 0], outer], x * x)); },
    forge(x) { yield sum(sum(cholesky([[4, x[0]], [x[0], x[1] + 3]]))); },
    forge(x) { yield sum(matrix_mul([x, x * 2], transpose([x, outer]))[1]); },
    forge(x) { yield find_root(forge(y) { yield x[0] * y ** 3 + y - x[1]; }, -5, 5) * x[2]; },
    forge(x) { yield find_root(forge(y) { yield find_root(forge(z) { yield exp(z) + z - y * x[0]; }, -9, 9) - x[1] / 9; }, 0, 9); },
    forge(x) { local c = x[0]; each i in range(20) { local last = c; c = x[1] + find_root(forge(y) { yield y ** 3 + y - last; }, -9, 9); } yield c; },
    forge(x) { yield integrate(forge(t) { yield exp(-x[0] * t * t); }, x[2], x[1]); },
    forge(x) { yield integrate(forge(t) { yield exp(-x[0] * t); }, x[1], inf); },
    forge(x) { yield interpolate([0, x[0], x[1], 5], [1, x[2], 4, 9], 1.1); },
    forge(x) { yield t_cdf(x[2], x[1] + 2) + gamma_quantile(x[0] / 2, x[1]) + log_gamma(x[1]); },
    forge(x) { local m = {}; each key in ["a", "b", "a"] { m[key] = (has(m, key) ? m[key] : x[0]) * x[len(m)]; } yield sum(values(m)); },
    forge(x) { local list = none; each e in x { list = {"at": e, "rest": list}; } local p = 1; during list != none { p *= list.at; list = list.rest; } yield p; },
    forge(x) { local rows = [x * 1]; each i in range(300) { push(rows, sin(rows[0]) + x); delete(rows, 0); } yield sum(rows[0]); },
    forge(x) { local mixed = [x[0], "a", none, x[1] * x[2]]; local total = 0; each e in mixed { given type(e) == "number" { total += e * e; } } yield total; },
    forge(x) { yield sort(map(x, forge(e) { yield {"size": e}; }), forge(a, b) { yield a.size - b.size; })[0].size; },
    forge(x) { yield sum(where(x > 0, x[0] * log(x), x)); },
];
each i in range(len(functions)) {
    local x = [0.7, 1.9, -0.4];
    local found = gradient(functions[i], x);
    assert(max(abs(found - differences(functions[i], x))) < 1e-6 * max(abs(found)), "function " + str(i) + ": " + str(found));
}

// Inputs have any shape. The same array under another name is no input, and one that stands twice is two.
assert_equal(gradient(sin, 0), 1);
assert_equal(gradient(forge(p) { yield sum(values(p)) * p.b; }, {"a": 2, "b": 3}), {"a": 3, "b": 8});
assert_equal(gradient(forge(p) { local total = 0; each key in p { total += p[key] ** 2; } yield total; }, {"a": 2, "b": 3}), {"a": 4, "b": 6});
assert_equal(gradient(forge(p) { yield p.f(p.rates[p.which]); }, {"f": exp, "which": "b", "rates": {"a": 2, "b": 0}}),
             {"f": none, "which": none, "rates": {"a": 0, "b": 1}});
assert_equal(gradient(forge(x) { yield dot(x, outer); }, outer), outer);
assert_equal(gradient(forge(x) { yield x[0][0] * 2 + x[1][0]; }, [outer, outer]), [[2, 0, 0], [1, 0, 0]]);

// The root of a clamp at 0 has no slope, and a tie is shared.
assert_equal(gradient(forge(x) { yield sqrt(max(x[0], 0) * x[1]) + x[1]; }, [-1, 2]), [0, 1]);
assert_equal(gradient(max, [1, 1]), [0.5, 0.5]);

// A later call reuses the kernel, at other values and lengths.
forge norm(x) { yield sqrt(dot(x, x)); }
assert_equal([gradient(norm, [3, 4]), gradient(norm, [0, 5, 12])], [[0.6, 0.8], [0, 5 / 13, 12 / 13]], 1e-15);
say "done";

forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

forge valley(x) {
    yield sum(100 * (slice(x, 1, len(x)) - slice(x, 0, len(x) - 1) ** 2) ** 2 + (1 - slice(x, 0, len(x) - 1)) ** 2);
}

forge check(f, start, options, wanted, tolerance) {
    local found = minimize(f, start, options);
    assert_equal(found.x, wanted, tolerance);
    assert_equal(found.value, f(found.x));
}

check(valley, [-1.2, 1], {}, [1, 1], 1e-6);
check(valley, zeros(12), {}, zeros(12) + 1, 1e-6);
check(valley, [-1.2, 1], {"high": [0.5, none]}, [0.5, 0.25], 1e-7);
check(valley, [3, 3], {"low": 2}, [2, 4], 1e-7);
check(valley, [2, 0], {"low": [2, -5], "high": [2, 5]}, [2, 4], 1e-7);
check(forge(x) { yield 1e6 + (x - 3) ** 2; }, 1e-12, {}, 3, 1e-4);
check(forge(p) { yield (p.tiny * 1e8 - 2) ** 2 + (p.huge / 1e8 - 3) ** 2; }, {"tiny": 1e-8, "huge": 1e8}, {"low": {"tiny": 0}},
    {"tiny": 2e-8, "huge": 3e8}, 1);
// Kinks, a saddle at the start, a wall, and steps.
check(forge(x) { yield abs(x[0] - 1) + 10 * abs(x[1] - x[0] ** 2); }, [-1, 2], {}, [1, 1], 1e-6);
check(forge(x) { yield max(abs(x - [1, 2, 3])); }, [0, 0, 0], {}, [1, 2, 3], 1e-6);
check(forge(x) { yield x ** 4 - x ** 2; }, 0, {"low": 0}, sqrt(0.5), 1e-6);
check(forge(x) { yield x[0] + x[1] > 1 ? inf : (x[0] - 1) ** 2 + (x[1] - 1) ** 2; }, [0, 0.2], {}, [0.5, 0.5], 1e-4);
check(forge(x) { yield x - log(x); }, 50, {}, 1, 1e-6);
check(forge(x) { yield abs(round(x, 2) - 3); }, 1, {}, 3, 0.005);

show(forge() { yield minimize(forge(x) { yield x[0]; }, [1]); });
show(forge() { yield minimize(valley, [-1.2, 1], {"max_calls": 5}); });
show(forge() { yield minimize(log, -1); });
show(forge() { yield minimize(valley, [0, 0], {"low": [1, 0]}); });
show(forge() { yield minimize(valley, [0, 0], {"low": [1]}); });
show(forge() { yield minimize(valley, {"a": 1}, {"low": {"b": 0}}); });
show(forge() { yield minimize(forge(x) { yield [x]; }, 1); });

// A straight line has its errors in closed form.
local ts = range(10);
local ys = 2 + 0.5 * ts + sin(ts * ts);
local line = fit(forge(p) { yield p.level + p.slope * ts - ys; }, {"level": 0, "slope": 0});
assert_equal(values(line.x), least_squares(transpose([ts * 0 + 1, ts]), ys), 1e-9);
assert_equal(line.errors.slope, sqrt(line.value / 8 / (9 * covariance(ts))), 1e-9);
say [keys(line), line.x, line.errors];
forge decay(p) { yield p[0] * exp(-p[1] * ts) + p[2] - (300 * exp(-0.4 * ts) + 0.01); }
assert_equal(fit(decay, [1, 1, 1]).x, [300, 0.4, 0.01], 1e-8);
say fit(decay, [1, 1, 1], {"low": [0, 0.5, 0]}).x;
assert_equal(fit(forge(x) { yield [10 * (x[1] - x[0] ** 2), 1 - x[0]]; }, [-1.2, 1]).x, [1, 1], 1e-9);
say fit(forge(p) { yield (p[0] + p[1]) * ts + p[2] - ys; }, [1, 1, 1]).errors;
show(forge() { yield fit(forge(p) { yield [p[0]]; }, [1, 2]); });
show(forge() { yield fit(forge(p) { yield ys; }, [1]); });
show(forge() { yield fit(forge(p) { yield 1; }, [1]); });
show(forge() { yield fit(decay, [1, 1, 1], {"max_calls": 3}); });

say [least_squares([[1, 0], [1, 1], [1, 2]], [1, 2, 4]), least_squares([1, 2], [2, 4])];
say least_squares([[1e-200, 0], [0, 1e200], [1e-200, 1e200]], [1, 2, 3]);
show(forge() { yield least_squares(transpose([ts * 0 + 1, ts / 3, ys, ts / 7 + 5]), ys); });
show(forge() { yield least_squares(transpose([ts + 1e6, ts + 1e6 + ys / 7, ys / 7]), ys); });
show(forge() { yield least_squares(transpose([ts, ts * 0]), ys); });
show(forge() { yield least_squares([ts, ys], ys); });
show(forge() { yield least_squares([[1, 2]], [1]); });
show(forge() { yield least_squares([[1], [nan]], [1, 2]); });

say [eigen([[2, 1], [1, 2]]), eigen([[5]]), eigen(zeros(2, 2)), eigen([[0, 1e300], [1e300, 0]]).values];
show(forge() { yield eigen([[1, 2], [3, 4]]); });
show(forge() { yield eigen([[1, 2]]); });

say round(nearest_correlation([[1, 1, 0], [1, 1, 1], [0, 1, 1]]), 4);
say [nearest_correlation([[1, 0.5], [0.5, 1]]), nearest_correlation([[4, -9], [-9, 0]])];
local noise = map(range(30), forge(i) { yield map(range(30), forge(j) { yield random() - 0.5; }); });
say len(cholesky(nearest_correlation(noise + transpose(noise))));

// Holds `estimate` to what the numbers library makes of the same samples of `simulate`, for models that are
// hard on it. The argument is the number of samples.
local n = num(argv()[1]);
local levels = [0, 0.01, 0.5, 0.7, 0.995, 1];
local edges = [-1 / 0, -1, 0, 0.3, 1, 2.5, 40];

forge is_near(a, b) { yield a == b or abs(a - b) <= 1e-11 * (abs(a) + abs(b)) or (a != a and b != b); }

// The mean of `others` over the samples that make up the shortfall of `xs`. Ties share their weight equally.
forge tail_mean(xs, others, level) {
    local weight = (1 - level) * n;
    local boundary = sort(slice(xs, 0, n))[n - max(ceil(weight), 1)];
    local beyond = [];
    local ties = [];
    each i in range(n) {
        given xs[i] > boundary { push(beyond, others[i]); }
        given xs[i] == boundary { push(ties, others[i]); }
    }
    yield len(beyond) == 0 ? mean(ties) : (sum(beyond) + (weight - len(beyond)) * mean(ties)) / weight;
}

// The model yields two numbers.
forge check(name, model) {
    local found = estimate(n, 7, model, {"quantiles": levels, "tail_of": 0, "histogram": edges});
    local rows = simulate(n, 7, model);
    local columns = map([0, 1], forge(j) { yield map(rows, forge(row) { yield row[j]; }); });
    each j in [0, 1] {
        local xs = columns[j];
        assert(exact([found.mean[j], found.min[j], found.max[j]]) == exact([mean(xs), min(xs), max(xs)]), name);
        assert(is_near(found.std[j], std(xs)), name);
        assert(exact(found.histogram[j]) == exact(histogram(xs, edges)), name);
        each q in found.quantiles {
            assert(exact(q.value[j]) == exact(quantile(xs, q.level)), name);
            assert(q.low[j] <= q.value[j] and q.value[j] <= q.high[j], name);
            assert(is_near(q.shortfall[j], expected_shortfall(xs, q.level)), name);
        }
    }
    each q in found.quantiles {
        assert(is_near(q.tail_mean[1], tail_mean(columns[0], columns[1], q.level)), name);
    }
    say name + " " + exact(found);
}

check("smooth", forge() { local z = random_normal(); yield [exp(z), z + random()]; });
check("mostly 0", forge() { local u = random(); yield [u < 0.02 ? 1 / u : 0, u]; });
check("few values", forge() { yield [random_poisson(3), random_int(4) + 1]; });
check("infinite", forge() { local u = random(); yield [u < 0.003 ? 1 / 0 : u, u < 0.4 ? -1 / 0 : u]; });
check("rising", forge(i) { yield [i + random(), floor(i / 1000)]; });
check("falling", forge(i) { yield [-i, 1 / (i + 1)]; });
check("huge", forge() { yield [random() * 1e305, random() * 1e-200]; });
say exact(estimate(n, 7, forge() { local path = brownian_path([1, 2, 3]); yield {"end": path[2], "up": max(path) > 1}; },
                   {"quantiles": [0.3, 0.99], "tail_of": "end", "sampling": "sobol"}));

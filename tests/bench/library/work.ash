// Prints a line for each piece of work of one kind: its name, its median seconds, and a number from its answer.
// work.py is its twin.
forge uniforms(count, from) {
    yield map(range(from, from + count), forge(i) {
        local p = 67108859;
        local h = (i * 40503 + 12345) % p;
        h = (h * h + i) % p;
        yield ((h * h + 7 * i) % p + 0.5) / p;
    });
}

forge matrix(rows, columns) {
    yield map(range(rows), forge(i) { yield uniforms(columns, i * columns); });
}

// The first round is not counted.
forge report(name, repeats, work, summary) {
    local times = [];
    local answer = none;
    each round in range(6) {
        local start = clock();
        each i in range(repeats) { answer = work(); }
        push(times, (clock() - start) / repeats);
    }
    say name + " " + exact(median(slice(times, 1, 6))) + " " + exact(summary(answer));
}

local kind = argv()[1];
given kind == "formulas" {
    each n in [1e3, 1e4, 1e5, 1e6, 1e7] {
        local a = uniforms(n, 0);
        local b = uniforms(n, n);
        local c = uniforms(n, 2 * n);
        local formulas = {
            "a+b": forge() { yield a + b; },
            "exp(a)": forge() { yield exp(a); },
            "max(0.5-a,0)": forge() { yield max(0.5 - a, 0); },
            "sqrt(a*a+b*b)": forge() { yield sqrt(a * a + b * b); },
            "a*exp(0.01+0.2*b)/c": forge() { yield a * exp(0.01 + 0.2 * b) / c; },
            "where(a>b,a*c-1,b/c+2)": forge() { yield where(a > b, a * c - 1, b / c + 2); },
        };
        each name in formulas { report(format("{}:{:.0e}", name, n), max(1e7 / n / 2, 2), formulas[name], sum); }
    }
} otherwise given kind == "distributions" {
    local us = uniforms(1e6, 0);
    local xs = 8 * us - 4;
    local df = 5;
    local shape = 2.5;
    local b = 6;
    report("t_cdf", 1, forge() { yield parallel_map(xs, forge(x) { yield t_cdf(x, df); }); }, sum);
    report("gamma_quantile", 1, forge() { yield parallel_map(us, forge(u) { yield gamma_quantile(u, shape); }); }, sum);
    report("beta_quantile", 1, forge() { yield parallel_map(us, forge(u) { yield beta_quantile(u, shape, b); }); }, sum);
} otherwise {
    local tall = matrix(100000, 20);
    local ys = uniforms(100000, 2e6);
    report("least_squares", 1, forge() { yield least_squares(tall, ys); }, sum);
    local square = matrix(500, 500);
    local symmetric = square + transpose(square);
    report("eigen", 1, forge() { yield eigen(symmetric); }, forge(parts) { yield parts.values[1] * abs(parts.vectors[1][0]); });
    local samples = matrix(100000, 50);
    report("covariance", 1, forge() { yield covariance(samples); }, forge(c) { yield sum(sum(c)); });
}

// Prints the median seconds of one piece of work, and a number from its answer. library.py is its twin.
forge uniform(i) {
    local p = 67108859;
    local h = (i * 40503 + 12345) % p;
    h = (h * h + i) % p;
    yield ((h * h + 7 * i) % p + 0.5) / p;
}

// Student's t with two degrees of freedom.
forge sample() {
    yield map(range(1e7), forge(i) {
        local u = uniform(i);
        yield (2 * u - 1) / sqrt(2 * u * (1 - u));
    });
}

local n = 2000;

forge matrix(rows, columns, element) {
    yield map(range(rows), forge(i) { yield map(range(columns), forge(j) { yield element(i, j); }); });
}

forge general(i, j) { yield uniform(i * n + j) - 0.5; }
forge definite(i, j) { yield i == j ? 40 : i > j ? general(i, j) : general(j, i); }

forge report(rounds, prepare, work) {
    local times = [];
    local answer = 0;
    each round in range(rounds) {
        local input = prepare();
        local start = clock();
        answer = work(input);
        push(times, clock() - start);
    }
    say exact(quantile(times, 0.5)) + " " + exact(answer);
}

local name = argv()[1];
local vector = map(range(n), uniform);
local data = name == "sort" or name == "quantile" or name == "std" ? sample()
    : matrix(n, n, name == "cholesky" ? definite : general);
forge as_it_is() { yield data; }

given name == "products" {
    report(1, as_it_is, forge(a) {
        local total = 0;
        each i in range(1000) { total += matrix_mul(a, vector)[i]; }
        yield total;
    });
} otherwise given name == "quantile" {
    report(3, as_it_is, forge(xs) { yield quantile(xs, 0.99); });
} otherwise given name == "sort" {
    report(1, forge() { yield slice(data, 0, len(data)); }, forge(xs) { yield sort(xs)[1234567]; });
} otherwise given name == "std" {
    report(5, as_it_is, std);
} otherwise given name == "cholesky" {
    report(5, as_it_is, forge(a) { yield sum(cholesky(a)[n - 1]); });
} otherwise {
    report(5, as_it_is, forge(a) { yield solve(a, vector)[0]; });
}

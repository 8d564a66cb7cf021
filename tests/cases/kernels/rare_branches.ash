// What only the host can do happens in the order of the samples, up to the first error.
forge factorial(n) { yield n < 2 ? 1 : n * factorial(n - 1); }
forge odd(x) { given x < 0 { yield -odd(-x); } yield x / (1 + x); }
local table = [1, 2, 3];

say sum(parallel_map(400, forge(i) {
    given i % 150 == 7 { say format("sample {}", i); }
    local found = 0;
    attempt { found = table[i == 200 ? 3 : i % 3]; } handle (e) { say e; }
    yield found + odd(i - 200) + factorial(i == 300 ? 15 : i % 4);
}));

say slice(simulate(300, 1, forge(i) {
    local label = "usual";
    given i == 2 { label = "sample " + str(i); }
    yield [label, random_int(10)];
}), 0, 4);

attempt {
    monte_carlo_risk(3000, 0, 1, forge(i) {
        given i % 1000 == 10 { say i; }
        yield table[i == 1500 ? -1 : 0];
    });
} handle (e) { say e; }

// Draws outside a model take the outer stream, in order.
random_seed(5);
say sum(chaos_iterate(range(100), 3, forge(x) { yield x == 50 ? random() : x + 1; }));

// One round of the soak, at the prompt. NUMBER becomes its number, so functions, constants and kernels are all new.
forge step(point) { yield point.xNUMBER + NUMBER; }
forge hot(count) {
    local total = 0;
    each i in range(count) { total += step({"xNUMBER": i, "name": "round NUMBER"}); }
    yield total;
}
given hot(300000) != 150000 * 299999 + 300000 * NUMBER { say "wrong: hot"; }
local held = {"sizeNUMBER": 20 + NUMBER * 7 % 30, "scale": forge(x) { yield x / (NUMBER + 2); }};
local xs = map(range(held.sizeNUMBER), held.scale);

forge model(x) { yield x * NUMBER.5 + xs[NUMBER % 20] / (x + 1); }
given exact(parallel_map(xs, model)) != exact(map(xs, model)) { say "wrong: model"; }
say "ran as a kernel " + str(pyre_last().kernel) + " on " + pyre_last().target;
say "result " + exact([simulate(40, NUMBER, forge() { yield random() * 3; })[39], sum(chaos_iterate(xs, 9)),
                       monte_carlo_risk(100 + NUMBER % 500, 0.3, NUMBER).risky]);
local square = map(xs, forge(x) { yield map(xs, forge(y) { yield x == y ? 9 : x * y / 9000; }); });
say "result " + exact([matrix_mul(square, square)[19][3], solve(square, xs)[5]]);

attempt { parallel_map([1, 99], forge(i) { yield [1, 2][i]; }); say "wrong: no error"; } handle (e) { }
write_matrix("square.npy", square);
given exact(read_matrix("square.npy")) != exact(square) { say "wrong: file"; }
local typo = meant_NUMBER;
raise "meant NUMBER";

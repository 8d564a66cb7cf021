// Rows of rows, arrays with two names, and maps with keys from data, inside the functions that Pyre may compile.
local trades = map(range(12), forge(i) { yield {"party": ["north", "south", "east"][i * i % 3], "size": i - 4}; });
say simulate(3, 1, forge() {
    local net = {};
    each trade in trades {
        given random() < 0.6 { net[trade.party] = (has(net, trade.party) ? net[trade.party] : 0) + trade.size; }
    }
    yield net;
});

say parallel_map(3, forge(steps) {
    local u = identity(20);
    each step in range(40 * steps) {
        local v = zeros(20, 20);
        each i in range(1, 19) { each j in range(1, 19) { v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4; } }
        u = v;
    }
    yield sum(map(u, sum));
});

say simulate(2, 1, forge() {
    local bids = zeros(5000);
    local asks = zeros(5000);
    each k in range(5000) { local side = random() < 0.3 ? bids : asks; side[k] = 1; }
    yield [sum(bids), sum(asks)];
});

// A draw that is rejected repeats the very array before it, and the first is the caller's.
local start = [0];
local draws = simulate(6, 1, forge() {
    local here = start;
    local seen = [];
    each step in range(20) { push(seen, here); given random() < 0.3 { here = [step + 1]; } }
    yield seen;
})[5];
say draws[0] == start;
draws[19][0] = -1;
say column(draws, 0);

attempt {
    parallel_map(9, forge(n) { local rows = map(range(20), range); yield rows[19 - 2 * n][n]; });
} handle (e) { say e; }

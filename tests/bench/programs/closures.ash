// Closures, made in a loop and called through map, filter and reduce.
local scale = num(argv()[1]);

forge compose(f, g) { yield forge(x) { yield g(f(x)); }; }
forge adder(k) { yield forge(x) { yield x + k; }; }
forge scaler(k) { yield forge(x) { yield x * k; }; }

local numbers = [];
during len(numbers) < 50 { push(numbers, len(numbers)); }

local total = 0;
local round = 0;
during round < 50000 * scale {
    local limit = round % 200;
    local moved = map(numbers, compose(adder(round % 7), scaler(3)));
    local small = filter(moved, forge(x) { yield x < limit; });
    total += reduce(small, forge(sum, x) { yield sum + x; }, 0);
    round++;
}
say total;

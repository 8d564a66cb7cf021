// Calls.
local scale = num(argv()[1]);

forge fib(n) {
    given n < 2 { yield n; }
    yield fib(n - 1) + fib(n - 2);
}

local total = 0;
local round = 0;
during round < 4 * scale {
    total += fib(29 + round % 2);
    round++;
}
say total;

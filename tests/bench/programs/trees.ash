// Allocation: short-lived trees beside one that stays.
local scale = num(argv()[1]);

forge grow(depth) {
    given depth == 0 { yield {"left": none, "right": none}; }
    yield {"left": grow(depth - 1), "right": grow(depth - 1)};
}

forge count(tree) {
    given tree.left == none { yield 1; }
    yield 1 + count(tree.left) + count(tree.right);
}

local old = grow(16);
local total = 0;
local round = 0;
during round < 100 * scale {
    total += count(grow(10 + round % 5));
    round++;
}
say total + count(old);

// A builtin written in Ash: called, as a value, and inside the functions that Pyre may compile.
local sets = [[1, 3, 8], [0.1, 0.1, 0.1], [1e-170, 2e-170, 4e-170], [1e160, 2e160, 4e160], [7]];
say exact(map(sets, std));
say exact(parallel_map(sets, std));
say exact(simulate(2, 1, forge() {
    local path = [];
    each day in range(40) { push(path, random_normal()); }
    yield std(path);
}));
say exact(parallel_map(2, forge(i) { yield std([[i, 1], [5, 1], [9, 1]]); }));
say [std, type(std), std == std];
each wrong in [[], 3, [1, "a"], [yes], [[1], [1, 2]], [[1], [none]]] {
    attempt { std(wrong); } handle (error) { say error; }
}
attempt { std([1], 2); } handle (error) { say error; }
attempt { parallel_map([[1, 2], []], std); } handle (error) { say error; }

// A loop over a range gives the elements of the array, bit for bit, whichever arguments are constants.
local compared = 0;
forge same(walked, array) {
    compared++;
    given exact(walked) != exact(array) { say [exact(walked), exact(array)]; }
}
forge all_variable(a, b, c) {
    local seen = [];
    each x in range(a, b, c) { push(seen, x); }
    same(seen, range(a, b, c));
}
forge without_step(a, b) {
    local seen = [];
    each x in range(a, b) { push(seen, x); }
    each x in range(b) { push(seen, x); }
    each x in range(0, b) { push(seen, x); }
    each x in range(-0, b) { push(seen, x); }
    each x in range(-3, b) { push(seen, x); }
    same(seen, joined([range(a, b), range(b), range(0, b), range(-0, b), range(-3, b)]));
}
forge constant_step(a, b) {
    local seen = [];
    each x in range(a, b, 1) { push(seen, x); }
    each x in range(a, b, -1) { push(seen, x); }
    each x in range(a, b, 3) { push(seen, x); }
    each x in range(a, b, -0.3) { push(seen, x); }
    same(seen, joined([range(a, b, 1), range(a, b, -1), range(a, b, 3), range(a, b, -0.3)]));
}
forge constant_start(b, c) {
    local seen = [];
    each x in range(0, b, c) { push(seen, x); }
    each x in range(-0, b, c) { push(seen, x); }
    each x in range(0.7, b, c) { push(seen, x); }
    same(seen, joined([range(0, b, c), range(-0, b, c), range(0.7, b, c)]));
}
forge whole_ends(n) {
    local seen = [];
    each i in range(n) { each j in range(i, 3) { push(seen, j); } each j in range(i - 2) { push(seen, j); } }
    yield seen;
}
forge joined(arrays) {
    local all = [];
    each array in arrays { each x in array { push(all, x); } }
    yield all;
}

local ends = [0, -0, 1, 5, -4, 2.5, -0.7];
each a in ends {
    each b in ends {
        without_step(a, b);
        constant_step(a, b);
        each c in [1, -1, 2, 0.1, -0.3] { all_variable(a, b, c); constant_start(b, c); }
    }
}
local seen = [];
each x in range(0, -2, -1) { push(seen, x); }
each x in range(-0, -2, -1) { push(seen, x); }
each x in range(0, 1, 0.3) { push(seen, x); }
each x in range(2.5) { push(seen, x); }
each x in range(0) { push(seen, x); }
same(seen, joined([range(0, -2, -1), range(-0, -2, -1), range(0, 1, 0.3), range(2.5)]));
say compared;
say whole_ends(5);

// Whatever vector code cannot do in the interpreter's order, it leaves to scalar code.
forge copy_up(to, from, shift) { each i in range(20) { to[i + shift] = from[i] + 1; } yield to; }
each shift in [0, 1, 3, 4, 7, 8] {
    local a = zeros(28);
    say copy_up(a, a, shift);
}

// The second statement reads what the first has stored, under another name.
forge twice(a, b, c) { each i in range(20) { a[i] = i; c[i] = b[i] * 2; } yield c; }
local same = zeros(20);
say twice(same, same, zeros(20));

// The pivot is among the elements that change.
forge scale(row, k) { each j in range(len(row)) { row[j] /= row[k]; } yield row; }
say scale(range(2, 42, 2), 1);

// So is the row itself.
forge flatten(grid, target) { each j in range(20) { target[j] = grid[9][j]; } }
local grid = zeros(20, 20);
attempt { flatten(grid, grid); } handle (e) { say [e, grid[9], len(grid[10])]; }

forge add(x, y, n) {
    local i = 0;
    attempt { during i < n { y[i] = x[i] + y[i]; i++; } } handle (e) { say e; }
    yield [i, slice(y, 16, 22)];
}
each odd in [yes, 0 / 0, none, [1], "text"] {
    local x = range(40);
    x[19] = odd;
    say add(x, range(40), 40);
}
local words = range(40);
words[18] = "ha";
say add(words, words, 40);
say add(range(21), range(40), 40);

forge look_up(out, table, places) {
    attempt { each i in range(20) { out[i] = table[places[i]] + 1; } } handle (e) { say e; }
    yield out;
}
local table = range(20);
say look_up(table, table, zeros(20));
each odd in [0.5, -1, 20, yes] {
    local places = range(20);
    places[10] = odd;
    say look_up(zeros(20), range(20), places);
}

// No store needs the value, but the error is still raised.
forge unused(x, y) { each i in range(30) { local t = x[i] * 2; y[i] = 1; } }
local ones = zeros(30);
attempt { unused(words, ones); } handle (e) { say [e, sum(ones)]; }

// A comparison keeps the first of two zeros, while `max` prefers the positive one.
forge greatest(x, start) {
    local first = start; local larger = start;
    each v in x { given v > first { first = v; } larger = max(larger, v); }
    yield exact([1 / first, 1 / larger]);
}
local signed = map(range(32), forge(i) { yield i == 6 ? -0 : i == 9 ? 0 : -1; });
say [greatest(signed, -5), greatest(zeros(32), -0)];

local last = range(50);
each i in range(60) { last[i] = -last[i]; }

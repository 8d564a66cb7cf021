// Machine code has min and max inline.
forge both(a, b, c) { yield [min(a, b), max(a, b), min(a, b, c), max(a, b, c)]; }
local nan = 0 / 0;
each row in [[0, -0, 0], [-0, 0, -0], [-0, -0, 0], [nan, 1, 2], [1, nan, 2], [1, 2, nan], [-4.25, 1 / 0, -1 / 0], [3, 3, 2.5]] {
    say exact(both(row[0], row[1], row[2]));
}
each i in range(3) { say exact([min(i - 1, 0), max(1 - i, 0, -5), min(i, 1, len("ab")) * -1, max(i, 0.5)]); }
each row in [["a", 1, 2], [1, yes, 2], [nan, 1, none], [1, 2, [3]]] {
    attempt { say both(row[0], row[1], row[2]); } handle (error) { say error; }
}

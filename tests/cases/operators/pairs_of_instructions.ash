// The interpreter runs two instructions at once, though either may need its general case or fail.
forge combine(a, b, c) { yield (a + b) + c; }
each row in [[1, 2, 3], ["a", "b", "c"], [yes, 2, 3], [1, 2, yes], [1, 2, "c"], ["a", 2, 3]] {
    attempt { say combine(row[0], row[1], row[2]); } handle (error) { say error; }
}
forge reach(outer, first, second) { yield outer[first][second]; }
each row in [[[[7]], 0, 0], [{"k": "xy"}, "k", 1], [[{"k": 8}], 0, "k"], [[[7]], 1, 0], [[[7]], 0, 1], [{"k": 1}, "j", 0]] {
    attempt { say reach(row[0], row[1], row[2]); } handle (error) { say error; }
}
// A jump lands on the second of a pair.
each flag in [yes, no] {
    local x = 1;
    given flag { x = x * 10; }
    x = x + 2;
    say x;
}

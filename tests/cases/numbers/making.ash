say exact([linspace(0, 1, 0), linspace(2, 9, 1), linspace(0, 1, 4), linspace(1, -1, 3), linspace(5, 5, 2)]);
say exact(linspace(-1e308, 1e308, 3));
local rows = zeros(2, 3);
rows[0][1] = 7;
say [rows, zeros(0), zeros(2), zeros(0, 3), zeros(2, 0), identity(0), identity(2)];
say [transpose([[1, "a"], [none, [2]]]), transpose([]), transpose([[], []])];
local wide = map(range(70), forge(i) { yield range(100 * i, 100 * i + 45); });
say [transpose(wide)[44][69], str(transpose(transpose(wide))) == str(wide)];
say [column([[1, 2], [3, "x", 5]], 1), column([{"a": 1}, {"b": 0, "a": no}], "a"), column([], 3)];

each bad in [
    forge() { linspace(0, 1); }, forge() { linspace(0, 1 / 0, 3); }, forge() { linspace(0, 1, 2.5); },
    forge() { zeros(-1); }, forge() { zeros(1, "2"); }, forge() { zeros(1e12); }, forge() { zeros(1e9, 1e9); },
    forge() { zeros(1e12, 0); }, forge() { identity(1e8); },
    forge() { transpose([1, 2]); }, forge() { transpose([[1, 2], [3]]); }, forge() { transpose(1); },
    forge() { column([[1], []], 0); }, forge() { column([{"a": 1}, {}], "a"); }, forge() { column([[1]], "a"); },
    forge() { column([{}], 0); }, forge() { column([[1]], none); }, forge() { column([[1]], -1); },
] {
    attempt { bad(); } handle (e) { say e; }
}

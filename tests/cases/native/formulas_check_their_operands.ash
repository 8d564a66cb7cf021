// Machine code tests a formula's result in place of each operand, and must still stop before the next effect.
forge blend(into, from, point) {
    each i in range(len(into)) {
        local unused = from[i] * 0;
        into[i] = from[i] * point.x + sqrt(from[i + 1]) / point.y - into[from[i + 2] - from[i + 2]];
    }
}
forge attempted(from, point) {
    local into = [1, 2, 3];
    attempt { blend(into, from, point); } handle (error) { say error; }
    say into;
}
attempted([1, 4, 9, 16, 25], {"x": 2, "y": 4});
attempted([1, 4, -9, 16, 25], {"x": 2, "y": 4});
attempted([1, 4, 9, 16, 25], {"x": 0 / 0, "y": 4});
attempted([1, 4, 9, [16], 25], {"x": 2, "y": 4});
attempted([1, 4, 9, 16, "25"], {"x": 2, "y": 4});
attempted([1, 4, 9, 16, 25], {"x": 2, "y": none});
attempted([{"x": 1}, 4, 9, 16, 25], {"x": 2, "y": 4});

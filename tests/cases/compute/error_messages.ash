each call in [
    forge() { matrix_mul([[1, 2, 3], [4, 5, 6]], [[1, 2, 3], [4, 5, 6]]); },
    forge() { matrix_mul([[1, 2]], [[1, 2], [3, "4"]]); },
    forge() { matrix_mul([[1, 2], [3]], [1, 2]); },
    forge() { matrix_mul([[1], 2], [1]); },
    forge() { matrix_mul([1, yes], [[1], [2]]); },
    forge() { matrix_mul([[1, 2]], [1]); },
    forge() { matrix_mul([1], [1]); },
    forge() { matrix_mul([[]], [[1]]); },
    forge() { matrix_mul(5, [[1]]); },
    forge() { matrix_mul([[1]]); },
    forge() { chaos_iterate([1, -1 / 0, 0 / 0, none], 1); },
    forge() { chaos_iterate([1], 2.5); },
    forge() { monte_carlo_risk(2 ** 54, 0.5); },
    forge() { monte_carlo_risk(10, "half"); },
    forge() { pyre_plan("fft", 8); },
    forge() { pyre_plan("matmul", 8, 0, 8); },
] {
    attempt { call(); say "accepted"; } handle (e) { say e; }
}

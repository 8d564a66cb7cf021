say [cholesky([[9]]), cholesky([[0]]), cholesky([[4, 2, 2], [2, 1, 1], [2, 1, 10]]), cholesky([[0, 0], [0, 1e-300]])];
say exact(cholesky([[1, 0.6 + 1e-12], [0.6, 1]]));
local a = [[0, 2], [4, 0]];
say [solve(a, [2, 8]), solve(a, identity(2)), solve([[4]], [[2, 6]]), a];
say solve([[1e-200, 0], [0, 1e200]], [1e-200, 1e200]);

each bad in [
    forge() { cholesky([]); }, forge() { cholesky([1]); }, forge() { cholesky([[1, 2]]); },
    forge() { cholesky([[1, 0], [0 / 0, 1]]); }, forge() { cholesky([[1, "0"], [0, 1]]); },
    forge() { cholesky([[1, 0.5], [0.4, 1]]); }, forge() { cholesky([[-1]]); }, forge() { cholesky([[0, 1], [1, 5]]); },
    forge() { cholesky([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]); },
    forge() { cholesky([[1, 1.000001], [1.000001, 1]]); }, forge() { cholesky([[1e-300, 1e300], [1e300, 1]]); },
    forge() { solve(a); }, forge() { solve(a, [1]); }, forge() { solve(a, [[1], [2], [3]]); },
    forge() { solve(a, [1, 1 / 0]); }, forge() { solve([[0]], [0]); },
    forge() { solve([[1, 2, 3], [4, 5, 6], [7, 8, 9]], [1, 1, 1]); }, forge() { solve([[1e-300]], [1e300]); },
    forge() { solve([[1e-300, 0], [0, 1]], [1e300, 1]); },
] {
    attempt { say bad(); } handle (e) { say e; }
}

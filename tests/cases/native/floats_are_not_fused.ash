forge residue(a, b, c) { yield a * b + c; }
forge total(numbers) { local sum = 0; each x in numbers { sum += x; } yield sum; }
each a in [1 + 2 ** -30] { say exact(residue(a, 2 - a, -1)); }
say exact(total([1e16, 1, 1, 1, 1, 1, 1, 1, 1, -1e16]));

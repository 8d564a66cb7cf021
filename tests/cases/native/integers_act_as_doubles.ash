// Native code holds these as integers only where no result can tell.
forge count_from(start, step) {
    local seen = [];
    local i = start;
    during len(seen) < 4 { push(seen, i); i += 1; }
    during len(seen) < 6 { push(seen, i * step); i -= 16; }
    yield exact(seen);
}
say count_from(17592186044414, 1);
forge past_exact() {
    local i = 9007199254740990;
    each round in [1, 2, 3, 4] { i++; }
    yield exact(i);
}
say past_exact();
local zeros = [];
local i = -3;
during i < 1 { push(zeros, [i % 3, i * 0, 0 * i, -i, i & -2, i >> 1, i << 62]); i += 3; }
say exact(zeros);
local hash = 1;
local sum = 0;
i = 0;
during i < 70 { hash = (hash * 1103515245 + 12345) % 2147483648; sum = sum + sum + 1; i++; }
say exact([hash, sum]);

// Dynamic programming over the letters of two strings.
local scale = num(argv()[1]);

local seed = 9;
forge strand(length) {
    local letters = "";
    each i in range(length) {
        seed = seed * 16807 % 2147483647;
        letters += "ACGT"[seed % 4];
    }
    yield letters;
}

forge distance(a, b) {
    local above = range(len(b) + 1);
    local row = zeros(len(b) + 1);
    each i in range(len(a)) {
        row[0] = i + 1;
        local letter = a[i];
        each j in range(len(b)) {
            row[j + 1] = min(above[j + 1] + 1, row[j] + 1, above[j] + (letter == b[j] ? 0 : 1));
        }
        local swap = above;
        above = row;
        row = swap;
    }
    yield above[len(b)];
}

local total = 0;
each round in range(50 * scale) { total += distance(strand(300), strand(280)); }
say total;

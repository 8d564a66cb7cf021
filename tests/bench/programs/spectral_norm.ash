// Floats, arrays and a small helper: power iteration on a matrix that is never stored.
local scale = num(argv()[1]);

forge entry(i, j) { yield 1 / ((i + j) * (i + j + 1) / 2 + i + 1); }

forge times(v, transposed) {
    local result = [];
    local n = len(v);
    local i = 0;
    during i < n {
        local total = 0;
        local j = 0;
        during j < n {
            total += (transposed ? entry(j, i) : entry(i, j)) * v[j];
            j++;
        }
        push(result, total);
        i++;
    }
    yield result;
}

local v = [];
during len(v) < 500 { push(v, 1); }
local norm = 0;
local round = 0;
during round < 12 * scale {
    local w = times(times(v, no), yes);
    norm = w[0] / v[0];
    v = map(w, forge(x) { yield x / w[0]; });
    round++;
}
say floor(sqrt(norm) * 1000000000);

// Maps with keys that are made at run time.
local scale = num(argv()[1]);

local seed = 1;
forge draw(n) {
    seed = seed * 16807 % 2147483647;
    yield seed % n;
}

local stems = ["ash", "coal", "ember", "flint", "kiln", "peat", "soot", "spark"];
local counts = {};
local i = 0;
during i < 1200000 * scale {
    local word = stems[draw(8)] + str(draw(2500));
    given has(counts, word) { counts[word] += 1; } otherwise { counts[word] = 1; }
    i++;
}

local most = 0;
each word in counts {
    given counts[word] > most { most = counts[word]; }
}
say len(counts) * 100000 + most;

// Few steps show every rounding. After many, each element has stopped by itself.
local starts = map(range(num(argv()[1])), forge(i) { yield 1000 * random_normal(); });
local early = chaos_iterate(starts, 3);
local settled = chaos_iterate(starts, 1000);

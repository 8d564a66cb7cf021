local nan = 0 / 0;
local one = 1;
say [nan < one, nan <= 1, 1 > nan, one >= nan, not (nan < 1), nan == nan, nan != nan, nan ? 1 : 2];
say [nan ** 0, one ** nan, nan % 2, -nan, abs(nan), floor(nan), sqrt(-one)];
// No text gives it a payload, which could turn it into another type.
say map([num("nan(0x7ffffffffffff)", 1), num("-nan")], forge(x) { yield [type(x), type(-x), x + 1]; });
local i = nan;
during i < 3 { i++; }
local flag = yes;
during flag < 3 { flag += 1; }
say [i, flag];

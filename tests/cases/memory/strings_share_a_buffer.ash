// Appending in place must never show through another string.
local base = repeat("a", 300) + "b";
local first = base + "1";
local second = base + "2";
local doubled = first + first;
each text in [base, first, second, first + "3", doubled] { say [len(text), substring(text, len(text) - 3, 1000)]; }
local table = {};
table[first] = 1;
table[second] = 2;
say [table[base + "1"], table[base + "2"], first == base + "1", first < second];

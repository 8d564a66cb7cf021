say [parallel_map([], sqrt), parallel_map(0, sqrt), simulate(0, 1, random), chaos_iterate([], 3, sqrt)];
say [chaos_iterate([4], 0, sqrt), chaos_iterate([[], []], 2, forge(s) { yield s; })];
say parallel_map(3, forge(i) { yield i == 1; });
say parallel_map(4, forge(i) { given i == 1 { yield none; } given i == 2 { yield "two"; } given i == 3 { yield no; } });
say parallel_map(3, forge(i) { yield {"at": i, "path": range(i), "ends": [i > 0, [i]]}; });

// The first samples are short, so later ones do not fit their rows.
say map(parallel_map(8, forge(i) { yield range(i < 6 ? 1 : 500 * i); }), len);

// Past the room that a kernel has.
say parallel_map([3, 5000, 4], forge(n) { yield sum(range(n)); });

// What is yielded is a copy.
local row = [1, 2];
local copies = parallel_map(2, forge(i) { yield row; });
copies[0][0] = 9;
say [row, copies];

local values = [1, none, 3];
say parallel_map(3, forge(i) { local box = zeros(20); box[i] = values[i]; yield box[i]; });

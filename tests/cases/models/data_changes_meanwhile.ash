// The elements are those that the array held when the call began.
local data = [1, 2, 3];
say parallel_map(data, forge(x) { during len(data) > 0 { pop(data); } yield x * 2; });
local states = [[1], [2]];
say chaos_iterate(states, 1, forge(s) { states[1][0] = "gone"; yield s; });

forge by_map(n) { yield n == 0 ? 0 : map([n - 1], by_map)[0] + 1; }
forge by_reduce(total, n) { yield n == 0 ? 0 : reduce([n - 1], by_reduce, 0) + 1; }
say [by_map(1000), by_reduce(0, 1000)];
local loop = [0];
forge forever(total, n) { yield reduce(loop, forever, 0); }
attempt { forever(0, 0); } handle (e) { say e; }
say by_map(10);

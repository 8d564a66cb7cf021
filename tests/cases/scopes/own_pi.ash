forge area(r) { yield pi * r * r; }
say pi;
local pi = 3;
pi += 1;
say [pi, area(1)];

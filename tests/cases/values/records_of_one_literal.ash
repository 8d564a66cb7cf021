// Maps from one literal share their keys until one of them changes.
forge point(x) { yield {"x": x, "y": 2}; }
forge y_of(p) { yield p.y; }
local a = point(1);
local b = point(3);
local c = point(5);
a.z = 9;
delete(b, "x");
b.x = 4;
local made = {};
made[lower("Y")] = 7;
say [a, b, c];
say map([a, b, c, made, {"y": 8}, made], y_of);
delete(c, "y");
attempt { y_of(c); } handle (e) { say e; }
say {"a": 1, "b": 2, "a": 3, "c": 4};

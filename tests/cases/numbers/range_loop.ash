// Neither the loop variable nor the variables that gave the arguments steer the loop.
local seen = [];
local start = 1;
local end = 7;
local step = 2;
each i in range(start, end, step) { push(seen, i); i = 100; start = 50; end = 0; step = "x"; }
each i in range(2) { push(seen, i); i += 10; }
each i in range(2) { push(seen, i); local i = none; }
say seen;

seen = [];
each i in range(1e15) {
    given i == 1 { next; }
    given i == 4 { stop; }
    push(seen, forge() { local i = i + 10; yield i; });
}
say map(seen, forge(f) { yield f(); });

forge noted(x) { say x; yield x; }
each i in range(noted(5), noted(6), noted(7)) { say i; }

forge own() {
    local range = forge(n) { yield ["mine", n]; };
    each x in range(2) { say x; }
}
own();

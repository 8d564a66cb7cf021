// Long arrays shrink and grow at both ends, while loops walk them and the collector runs.
local waiting = map(range(40), forge(i) { yield "job " + str(i); });
local served = 0;
each i in range(40, 3000) {
    assert_equal(waiting[0], "job " + str(served));
    delete(waiting, 0);
    served++;
    push(waiting, "job " + str(i));
}
say [len(waiting), waiting[0], waiting[39]];

local ring = range(30);
each i in range(1000) { insert(ring, 0, pop(ring)); }
say slice(ring, 8, 12);

local line = range(50);
local seen = [];
each x in line { push(seen, x); delete(line, 0); }
say [len(seen), seen[24], len(line), line[0], sum(line)];
delete(line, 3);
insert(line, 2, "early");
say slice(line, 0, 6);
attempt { say line[25]; } handle (e) { say e; }

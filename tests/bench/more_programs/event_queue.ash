// A discrete-event simulation: a binary heap of records, and customers who wait at counters.
local scale = num(argv()[1]);

local seed = 5;
forge uniform() {
    seed = seed * 16807 % 2147483647;
    yield seed / 2147483647;
}

forge schedule(heap, event) {
    local i = len(heap);
    push(heap, event);
    during i > 0 {
        local parent = floor((i - 1) / 2);
        given heap[parent].time <= event.time { stop; }
        heap[i] = heap[parent];
        i = parent;
    }
    heap[i] = event;
}

forge earliest(heap) {
    local first = heap[0];
    local last = pop(heap);
    local n = len(heap);
    given n == 0 { yield first; }
    local i = 0;
    during 2 * i + 1 < n {
        local child = 2 * i + 1;
        given child + 1 < n and heap[child + 1].time < heap[child].time { child++; }
        given last.time <= heap[child].time { stop; }
        heap[i] = heap[child];
        i = child;
    }
    heap[i] = last;
    yield first;
}

local heap = [];
local counters = [];
each id in range(500) {
    push(counters, {"waiting": 0, "served": 0});
    schedule(heap, {"time": uniform(), "kind": "arrival", "counter": counters[id]});
}
local longest = 0;
each step in range(400000 * scale) {
    local event = earliest(heap);
    local counter = event.counter;
    local starts = no;
    given event.kind == "arrival" {
        counter.waiting++;
        longest = max(longest, counter.waiting);
        starts = counter.waiting == 1;
        schedule(heap, {"time": event.time + 2 * uniform(), "kind": "arrival", "counter": counter});
    } otherwise {
        counter.waiting--;
        counter.served++;
        starts = counter.waiting > 0;
    }
    given starts { schedule(heap, {"time": event.time + 1.8 * uniform(), "kind": "leave", "counter": counter}); }
}
say counters[7].served * 1000 + longest;

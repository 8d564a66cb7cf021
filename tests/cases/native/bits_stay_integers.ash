// Machine code keeps the results of bit operations as integers, but each is still rounded as a double.
forge scramble(state, rounds) {
    each round in range(rounds) {
        state = state ^ (state << 13);
        state = state ^ (state >> 7);
        state = round % 3 == 0 ? state | round : ~state;
    }
    yield state;
}
say exact(map([1, 2, 3, 4, 5, 40], forge(rounds) { yield scramble(88172645, rounds); }));

forge edges(low, places) {
    local seen = [];
    each place in places {
        local high = 1 << place;
        local joined = high | low;
        local greatest = ~(low - low) ^ (high << (63 - place));
        push(seen, [joined, joined & 7, joined == high, joined == 1, joined % 10, joined >> 60, joined ? 1 : 0]);
        push(seen, [~high, ~(high >> 1) & 3, greatest, (high | 1023) >> 1]);
    }
    yield seen;
}
each row in edges(1, [0, 52, 53, 54, 62, 63]) { say exact(row); }

// The greatest integers round up to 2^63, which is too large for an operand.
forge near_top(flags) {
    local top = 0;
    each flag in flags {
        top = 9223372036854774784 | (flag ? 1023 : flag);
        attempt { say exact([top, top >> 62, top & 1, top - 1, top | flag]); } handle (e) { say e; }
    }
    yield top;
}
say exact(near_top([yes, 0, 1, no, yes]));

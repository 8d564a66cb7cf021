forge walk(a, b, c) { each x in range(a, b, c) { say x; } }
forge walk_to(n) { each x in range(n) { say x; } }
each bad in [[0, 1, 0], [0, 0, 0], ["0", 1, 1], [0, yes, 1], [0, 1, none], [0, 1 / 0, 1], [0 / 0, 1, 1],
             [0, 1, -1 / 0], [0, 1, 1e-300]] {
    local message = "";
    attempt { range(bad[0], bad[1], bad[2]); } handle (e) { message = e; }
    attempt { walk(bad[0], bad[1], bad[2]); } handle (e) { say e == message ? e : [e, message]; }
}
attempt { walk_to([]); } handle (e) { say e; }
attempt { each x in range(0, 1, 0) { say x; } } handle (e) { say e; }
attempt { each x in range() { say x; } } handle (e) { say e; }
attempt { each x in range(1, 2, 3, 4) { say x; } } handle (e) { say e; }
attempt { range(1e15); } handle (e) { say e; }
walk_to("3");

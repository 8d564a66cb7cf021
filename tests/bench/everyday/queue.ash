// Taking from the front of an array, and the oldest key from a map.
local waiting = range(200000);
during len(waiting) > 0 { delete(waiting, 0); }
local recent = {};
each i in range(200000) {
    recent[str(i)] = i;
    given len(recent) > 20000 { each oldest in recent { delete(recent, oldest); stop; } }
}
say len(recent);

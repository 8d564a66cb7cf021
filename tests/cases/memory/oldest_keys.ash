// A loop over a large map sees the keys that it had at the start, though it fetches them a few at a time.
forge filled(n) {
    local m = {};
    each i in range(n) { m["k" + str(i)] = i; }
    yield m;
}

forge walked(m, change) {
    local seen = [];
    each key in m { push(seen, key); change(m, len(seen)); }
    yield seen;
}

each n in [32, 33, 34, 65, 200] {
    local all = keys(filled(n));
    assert_equal(walked(filled(n), forge(m, i) { delete(m, "k" + str(n - i)); }), all);
    assert_equal(walked(filled(n), forge(m, i) { m["new" + str(i)] = i; }), all);
    assert_equal(walked(filled(n), forge(m, i) { each key in m { delete(m, key); m[key] = i; } }), all);
}

forge oldest(m) { each key in m { yield key; } }
local recent = filled(100);
each i in range(100, 1000) {
    recent["k" + str(i)] = i;
    given i % 3 == 0 {
        delete(recent, oldest(recent));
    } otherwise given i % 3 == 1 {
        delete(recent, keys(recent)[0]);
    } otherwise {
        each key in recent { given len(recent) <= 100 { stop; } delete(recent, key); }
    }
    local hit = "k" + str(i - 50);
    given has(recent, hit) and i % 7 == 0 { delete(recent, hit); recent[hit] = 0; }
}
say [len(recent), oldest(recent), keys(recent)[0], keys(recent)[1]];

// Machine code has no reason to expect a map here.
forge count(items) {
    local n = 0;
    each item in items { n++; }
    yield n;
}
say map([[1, 2], "abc", recent], count);

each key in recent { delete(recent, key); }
attempt { say keys(recent)[0]; } handle (e) { say e; }
attempt { say keys([1])[0]; } handle (e) { say e; }
recent.last = 1;
say keys(recent)[0];

assert(1 < 2);
assert(1, "unused");
each condition in [no, 0, none, "text"] {
    attempt { assert(condition); } handle (e) { say e; }
}
attempt { assert(no, [1, 2]); } handle (e) { say e; }

assert_equal({"a": [1, 0 / 0], "b": len}, {"b": len, "a": [1, 0 / 0]});
assert_equal([0.1 + 0.2, 1 / 0], [0.3, 1 / 0], 1e-9);
local one = [1];
local other = [1];
assert_equal(push(one, one), push(other, other));
each pair in [[0.1 + 0.2, 0.3], [1, "1"], [[1], [1, 2]], [{"a": [1, 2]}, {"a": [1, 3]}], [{"a": 1}, {"b": 1}]] {
    attempt { assert_equal(pair[0], pair[1]); } handle (e) { say e; }
}
assert(len("abc") == 4, "the last one");

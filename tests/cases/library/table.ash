forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

say table([
    {"name": "Zürich", "size": 1200, "rate": 0.25, "share": "3.1%"},
    {"name": "two\nlines", "size": -7, "rate": 1, "share": "12.5%", "note": yes},
    {"name": "Oslo", "size": none, "rate": inf},
]);
say table([[1, "a"], [22.5, "bcd", [1]]]);
say table({"x": range(2), "square": range(2) ** 2});
say [table([])];
show(forge() { yield table([{"a": 1}, [1]]); });
show(forge() { yield table({"a": 1}); });
show(forge() { yield table({"a": [1], "b": []}); });
say table([["Zürich", 1], ["東京", 2], ["Oslo", 3]]);

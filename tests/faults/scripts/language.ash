@import <./helper.ash>;

forge depth(n) {
    given n == 0 { yield 0; }
    yield 1 + depth(n - 1);
}

forge work() {
    local counts = {};
    local text = "";
    each i in range(3000) {
        local key = "k" + str(i % 700);
        given has(counts, key) { counts[key] += i; } otherwise { counts[key] = helper.twice(i); }
        text = text + key + " ";
    }
    local words = sort(filter(split(text, " "), forge(word) { yield len(word) > 3; }));
    local adders = map(range(50), forge(i) { yield forge(x) { yield x + i; }; });
    local line = format("{} of {}", len(words), upper(replace(words[7], "k", "word ")));
    yield [line, sum(values(counts)), adders[49](1), depth(5000), len(join(keys(counts), ",")), len(str(counts))];
}

// Each callback removes the last other reference to what the builtin still needs, and then allocates.
local source = [["a" + "1"], ["b" + "2"], ["c" + "3"]];
say filter(source, forge(x) { x = 0; source[0] = 0; source[1] = 0; local junk = [[1], [2]]; yield yes; });
local words = [str(30) + "x", str(10) + "x", str(20) + "x"];
say sort(words, forge(x, y) {
    local order = num(replace(x, "x", "")) - num(replace(y, "x", ""));
    x = 0;
    y = 0;
    during len(words) > 0 { pop(words); }
    local junk = [str(order) + "y", {"k": []}];
    yield order;
});
say reduce([1, 2, 3], forge(total, x) { yield [total, str(x) + "!"]; }, []);
say map([[1], [2]], str);
say reduce(["p", "q"], push, []);

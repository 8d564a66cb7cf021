// A function's kernel is used again for as long as it fits the data.
local rate = 2;
local rows = [[1, 2], [3, 4]];
local spread = {"a": 1, "b": 2};
local loans = [{"grade": "a", "size": 1}, {"grade": "b", "size": 5}];
forge scaler(k) { yield forge(x) { yield k * x; }; }
local curves = [scaler(1), scaler(2)];
forge model(i) {
    local loan = loans[i % len(loans)];
    local row = i < 2 ? rows[i] : rows[0];
    yield [curves[i % 2](rate * sum(row)) + loan.size * spread[loan.grade], loan.grade, row == rows[1]];
}
forge report() { attempt { say parallel_map(3, model); } handle (e) { say e; } }

report();
rate = 3; rows[1][0] = 7; push(rows[0], 5); report();
push(loans, {"size": 4, "grade": "c"}); spread.c = 10; report();
curves[1] = scaler(-1); rows[1] = rows[0]; report();
curves[0] = abs; report();
rate = yes; loans[0].size = no; report();
delete(spread, "b"); report();
rate = 1; spread.b = 0; loans[0].size = 1; curves[0] = scaler(4); report();

forge shifted(x) { x[0] += 1; yield x; }
say parallel_map([[1, 2], [3, 4]], shifted);
say parallel_map([[1, 2, 3], [4, 5, 6]], shifted);
forge marked(x) { x.n += 1; yield x; }
say parallel_map([{"n": 1}], marked);
say parallel_map([{"m": 0, "n": 1}], marked);

forge rate(r) { given r == "A" { yield 0.01; } }
local loans = map(["A", "B"], forge(r) { yield {"rate": rate(r)}; });
each loan in loans { say loan.rate + 1; }

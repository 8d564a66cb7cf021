say pyre_last();
local start = clock();
matrix_mul([[1, 2]], [3, 4]);
local last = pyre_last();
say [keys(last), last.op, last.target, last.kernel, last.kernel_reason, last.seconds >= 0, clock() >= start];
each plan in [pyre_plan("matmul", 2, 3, 4), pyre_plan("chaos", 10, 5), pyre_plan("mc", 100)] {
    say [keys(plan), plan.target, has(plan.seconds, "cpu:1")];
}

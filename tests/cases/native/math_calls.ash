// A draw is made once, even if the code around it falls back to the interpreter.
forge walk(steps) {
  local total = 0;
  each step in steps {
    local noise = random_normal();
    total += noise * step + random();
  }
  yield total;
}
local steps = range(3000);
steps[2500] = yes;
random_seed(5);
say exact([walk(steps), random()]);

// An argument that stops being a number, in a small function and inside an attempt.
forge soft(x, cap) { yield min(log(1 + exp(x)), cap); }
local inputs = map(range(3000), forge (i) { yield i / 100 - 15; });
inputs[2900] = "late";
local total = 0;
each x in inputs {
  attempt { total += soft(x, 10) + round(x) + hypot(1, x); } handle (e) { say e; }
}
say exact(total);
attempt { each x in inputs { total += soft(1, x); } } handle (e) { say e; }
say exact(total);

// Whole numbers, which machine code holds as integers, and a NaN, which is a number too.
local sums = 0;
each i in range(-1000, 1000) { sums += max(i, 0) + atan2(i, 7) + (1 - is_nan(log(i))); }
say exact(sums);

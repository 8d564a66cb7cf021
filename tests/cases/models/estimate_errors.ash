// Only the part of a message that is the same wherever the script lies.
forge show(samples, model, options) {
    attempt { estimate(samples, 1, model, options); } handle (error) { say pop(split(error, ") yielded ")); }
}
forge pair() { yield {"total": 1, "lines": [1, 2]}; }

// An outcome of another shape, or with a NaN.
show(900, forge(i) { yield {"total": 1, "lines": [1, i < 800 ? 2 : 0 / 0]}; }, none);
show(900, forge(i) { yield {"the lines": zeros(i < 801 ? 2 : 3)}; }, none);
show(900, forge(i) { yield i < 802 ? {"a": 1} : {"b": 1}; }, none);
show(900, forge(i) { yield i < 803 ? {"a": 1} : {"a": 1, "b": 1}; }, none);
show(900, forge(i) { yield [i < 804 ? 1 : "one"]; }, none);
show(900, forge(i) { given i < 805 { yield [1]; } yield 1; }, none);
show(900, forge(i) { yield 0 / 0; }, none);
show(900, forge() { yield {"name": "motor"}; }, none);
show(900, forge() {}, none);
show(900, forge() { yield []; }, none);
show(900, forge() { local loop = []; push(loop, loop); yield loop; }, none);
show(900, forge() { yield zeros(65537); }, none);
show(900, forge(i) { given i > 805 { raise "sample " + str(i); } yield 1; }, {"quantiles": [0.5]});

show(0, pair, none);
show(9, 3, none);
show(9, forge() { yield estimate(1, 1, pair).samples; }, none);
each options in [
    [0.5], {"quantile": [0.5]}, {"quantiles": [99.5]}, {"quantiles": ["0.5"]}, {"tail_of": "total"},
    {"quantiles": [0.5], "tail_of": "totl"}, {"quantiles": [0.5], "tail_of": "lines"},
    {"quantiles": [0.5], "tail_of": ["lines", 2]}, {"quantiles": [0.5], "tail_of": ["total", 0]},
    {"quantiles": [0.5], "tail_of": yes}, {"quantiles": linspace(0, 1, 6000)},
    {"histogram": 10}, {"histogram": [2, 1]}, {"histogram": [0, 0 / 0]}, {"sampling": "halton"}, {"error": 0}
] { show(9, pair, options); }
show(9, forge() { yield zeros(5000); }, {"histogram": range(1000)});
show(100, forge(i) { yield {"still": 1, "moving": i}; }, {"error": 1});

forge zeros_by(count, f) { yield map(split(repeat("x", count), ""), f); }
local row = zeros_by(300, forge(x) { yield 0; });
forge square() { yield zeros_by(300, forge(x) { yield slice(row, 0, 300); }); }
forge row_of_zeros() { yield slice(row, 0, 300); }
forge attempt_product(a, b) {
    attempt { say len(matrix_mul(a, b)); } handle (e) { say e; }
}
local clean = square();
local odd = square();
each intruder in [yes, none, "text", [], {}, len, 0 / 0] {
    odd[299][123] = intruder;
    attempt_product(odd, clean);
    attempt_product(clean, odd);
}
odd[299][123] = "text";
attempt_product(odd, row_of_zeros());
attempt_product(row_of_zeros(), odd);
attempt_product(clean, odd[299]);

// Records of several shapes, told apart by a string, and errors: formulas are parsed, and evaluated as trees.
local scale = num(argv()[1]);

forge parse(tokens) {
    local token = pop(tokens);
    given token == "neg" { yield {"kind": "negate", "operand": parse(tokens)}; }
    given contains("+-*/", token) {
        local right = parse(tokens);
        yield {"kind": "binary", "operator": token, "left": parse(tokens), "right": right};
    }
    given ord(token) >= 97 { yield {"kind": "variable", "name": token}; }
    yield {"kind": "constant", "value": num(token)};
}

forge evaluate(node, variables) {
    local kind = node.kind;
    given kind == "constant" { yield node.value; }
    given kind == "variable" { yield variables[node.name]; }
    given kind == "negate" { yield -evaluate(node.operand, variables); }
    local left = evaluate(node.left, variables);
    local right = evaluate(node.right, variables);
    given node.operator == "+" { yield left + right; }
    given node.operator == "-" { yield left - right; }
    given node.operator == "*" { yield left * right; }
    given right == 0 { raise "division by zero"; }
    yield left / right;
}

local sources = [
    "price count * 1 tax + * fee -",
    "price fee - count 3 - / neg 100 +",
    "count count * price price * + 2 tax * 1 + /",
    "fee 12 * price count * 0.5 * tax 1 + / + count fee - /",
];
local total = 0;
local failures = 0;
each round in range(2000 * scale) {
    local formula = parse(split(sources[round % 4], " "));
    each count in range(100) {
        local variables = {"price": 10 + round % 7, "count": count, "tax": 0.25, "fee": round % 5};
        attempt { total += evaluate(formula, variables); } handle (error) { failures++; }
    }
}
say floor(total) + failures;

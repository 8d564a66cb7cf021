local scale = tonumber(arg[1])

local function parse(tokens)
  local token = table.remove(tokens)
  if token == "neg" then return { kind = "negate", operand = parse(tokens) } end
  if ("+-*/"):find(token, 1, true) then
    local right = parse(tokens)
    return { kind = "binary", operator = token, left = parse(tokens), right = right }
  end
  if token:byte() >= 97 then return { kind = "variable", name = token } end
  return { kind = "constant", value = tonumber(token) }
end

local function evaluate(node, variables)
  local kind = node.kind
  if kind == "constant" then return node.value end
  if kind == "variable" then return variables[node.name] end
  if kind == "negate" then return -evaluate(node.operand, variables) end
  local left, right = evaluate(node.left, variables), evaluate(node.right, variables)
  if node.operator == "+" then return left + right end
  if node.operator == "-" then return left - right end
  if node.operator == "*" then return left * right end
  if right == 0 then error("division by zero", 0) end
  return left / right
end

local sources = {
  "price count * 1 tax + * fee -",
  "price fee - count 3 - / neg 100 +",
  "count count * price price * + 2 tax * 1 + /",
  "fee 12 * price count * 0.5 * tax 1 + / + count fee - /",
}
local total, failures = 0, 0
for round = 0, 2000 * scale - 1 do
  local tokens = {}
  for token in sources[round % 4 + 1]:gmatch("%S+") do tokens[#tokens + 1] = token end
  local formula = parse(tokens)
  for count = 0, 99 do
    local variables = { price = 10 + round % 7, count = count, tax = 0.25, fee = round % 5 }
    local worked, value = pcall(evaluate, formula, variables)
    if worked then total = total + value else failures = failures + 1 end
  end
end
print(math.floor(total) + failures)

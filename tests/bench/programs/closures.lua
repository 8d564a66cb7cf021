local scale = tonumber(arg[1])

local function map(list, f)
  local result = {}
  for i = 1, #list do result[i] = f(list[i]) end
  return result
end

local function filter(list, f)
  local result = {}
  for i = 1, #list do
    if f(list[i]) then result[#result + 1] = list[i] end
  end
  return result
end

local function reduce(list, f, total)
  for i = 1, #list do total = f(total, list[i]) end
  return total
end

local function compose(f, g) return function(x) return g(f(x)) end end
local function adder(k) return function(x) return x + k end end
local function scaler(k) return function(x) return x * k end end

local numbers = {}
for i = 1, 50 do numbers[i] = i - 1 end

local total = 0
for round = 0, 50000 * scale - 1 do
  local limit = round % 200
  local moved = map(numbers, compose(adder(round % 7), scaler(3)))
  local small = filter(moved, function(x) return x < limit end)
  total = total + reduce(small, function(sum, x) return sum + x end, 0)
end
print(total)

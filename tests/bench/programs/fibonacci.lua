local scale = tonumber(arg[1])

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

local total = 0
for round = 0, 4 * scale - 1 do
  total = total + fib(29 + round % 2)
end
print(total)

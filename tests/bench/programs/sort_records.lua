local scale = tonumber(arg[1])

local seed = 7
local checksum = 0
for _ = 1, 10 * scale do
  local orders = {}
  for i = 1, 20000 do
    seed = seed * 16807 % 2147483647
    orders[i] = { id = i - 1, price = seed }
  end
  table.sort(orders, function(a, b) return a.price < b.price end)
  checksum = checksum + orders[1].id + orders[10000].id
end
print(checksum)

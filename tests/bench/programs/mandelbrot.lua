local scale = tonumber(arg[1])

local width, height = 800, 300 * scale
local steps = 0
for row = 0, height - 1 do
  for column = 0, width - 1 do
    local re = 3 * column / width - 2
    local im = 2 * row / height - 1
    local x, y, n = 0.0, 0.0, 0
    while n < 200 and x * x + y * y <= 4 do
      x, y = x * x - y * y + re, 2 * x * y + im
      n = n + 1
    end
    steps = steps + n
  end
end
print(steps)

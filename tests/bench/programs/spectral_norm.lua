local scale = tonumber(arg[1])

local function entry(i, j) return 1 / ((i + j) * (i + j + 1) / 2 + i + 1) end

local function times(v, transposed)
  local result = {}
  local n = #v
  for i = 0, n - 1 do
    local total = 0
    for j = 0, n - 1 do
      total = total + (transposed and entry(j, i) or entry(i, j)) * v[j + 1]
    end
    result[i + 1] = total
  end
  return result
end

local v = {}
for i = 1, 500 do v[i] = 1 end
local norm = 0
for _ = 1, 12 * scale do
  local w = times(times(v, false), true)
  norm = w[1] / v[1]
  for i = 1, #w do v[i] = w[i] / w[1] end
end
print(math.floor(math.sqrt(norm) * 1000000000))

local scale = tonumber(arg[1])

local size = 200

local function plate()
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = i == 1 and 100.0 or 0.5 end
    rows[i] = row
  end
  return rows
end

local now, later = plate(), plate()
for _ = 1, 250 * scale do
  for i = 2, size - 1 do
    for j = 2, size - 1 do
      later[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1])
    end
  end
  now, later = later, now
end
print(math.floor(now[11][101] * 1000000))

local scale = tonumber(arg[1])

local n = 10

local function filled(count)
  local flags = {}
  for i = 1, count do flags[i] = false end
  return flags
end

local columns, rising, falling = filled(n), filled(2 * n), filled(2 * n)

local function place(row)
  if row > n then return 1 end
  local found = 0
  for column = 1, n do
    if not columns[column] and not rising[row + column] and not falling[row - column + n] then
      columns[column] = true
      rising[row + column] = true
      falling[row - column + n] = true
      found = found + place(row + 1)
      columns[column] = false
      rising[row + column] = false
      falling[row - column + n] = false
    end
  end
  return found
end

local total = 0
for _ = 1, 30 * scale do total = total + place(1) end
print(total)

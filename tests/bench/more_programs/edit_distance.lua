local scale = tonumber(arg[1])
local min, byte = math.min, string.byte

local seed = 9
local function strand(length)
  local letters = {}
  for i = 1, length do
    seed = seed * 16807 % 2147483647
    letters[i] = ("ACGT"):sub(seed % 4 + 1, seed % 4 + 1)
  end
  return table.concat(letters)
end

local function distance(a, b)
  local above, row = {}, {}
  for j = 0, #b do above[j + 1], row[j + 1] = j, 0 end
  for i = 1, #a do
    row[1] = i
    local letter = byte(a, i)
    for j = 1, #b do
      row[j + 1] = min(above[j + 1] + 1, row[j] + 1, above[j] + (letter == byte(b, j) and 0 or 1))
    end
    above, row = row, above
  end
  return above[#b + 1]
end

local total = 0
for _ = 1, 50 * scale do total = total + distance(strand(300), strand(280)) end
print(total)

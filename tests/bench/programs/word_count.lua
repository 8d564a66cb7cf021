local scale = tonumber(arg[1])

local seed = 1
local function draw(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local stems = { "ash", "coal", "ember", "flint", "kiln", "peat", "soot", "spark" }
local counts = {}
for _ = 1, 1200000 * scale do
  local word = stems[draw(8) + 1] .. draw(2500)
  counts[word] = (counts[word] or 0) + 1
end

local words, most = 0, 0
for _, count in pairs(counts) do
  words = words + 1
  if count > most then most = count end
end
print(words * 100000 + most)

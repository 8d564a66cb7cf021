local scale = tonumber(arg[1])

local function grow(depth)
  if depth == 0 then return {} end
  return { left = grow(depth - 1), right = grow(depth - 1) }
end

local function count(tree)
  if tree.left == nil then return 1 end
  return 1 + count(tree.left) + count(tree.right)
end

local old = grow(16)
local total = 0
for round = 0, 100 * scale - 1 do total = total + count(grow(10 + round % 5)) end
print(total + count(old))

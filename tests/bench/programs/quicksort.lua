local scale = tonumber(arg[1])

local floor = math.floor

local function quicksort(a, low, high)
  if low >= high then return end
  local pivot = a[floor((low + high) / 2)]
  local i, j = low, high
  while i <= j do
    while a[i] < pivot do i = i + 1 end
    while a[j] > pivot do j = j - 1 end
    if i <= j then
      a[i], a[j] = a[j], a[i]
      i = i + 1
      j = j - 1
    end
  end
  quicksort(a, low, j)
  quicksort(a, i, high)
end

local seed = 11
local checksum = 0
for _ = 1, 6 * scale do
  local a = {}
  for i = 1, 100000 do
    seed = seed * 16807 % 2147483647
    a[i] = seed
  end
  quicksort(a, 1, #a)
  checksum = checksum + a[50001]
end
print(checksum)

local scale = tonumber(arg[1])

local function count_primes(limit)
  local prime = {}
  for i = 1, limit do prime[i] = true end
  local count = 0
  for i = 2, limit do
    if prime[i] then
      count = count + 1
      for multiple = i * i, limit, i do prime[multiple] = false end
    end
  end
  return count
end

local total = 0
for round = 0, 40 * scale - 1 do total = total + count_primes(300000 + round) end
print(total)

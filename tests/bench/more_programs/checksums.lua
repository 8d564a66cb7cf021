-- Lua 5.4 has operators for bits and LuaJIT a library, and neither can parse or load the other's.
local with_library = [[
local band, bxor, lshift, rshift = bit.band, bit.bxor, bit.lshift, bit.rshift
local table = {}
for i = 0, 255 do
  local entry = i
  for _ = 1, 8 do entry = band(entry, 1) == 1 and bxor(rshift(entry, 1), 0xEDB88320) or rshift(entry, 1) end
  table[i] = entry
end

local function noise(state, count)
  local bytes = {}
  for i = 1, count do
    state = bxor(state, lshift(state, 13))
    state = bxor(state, rshift(state, 17))
    state = bxor(state, lshift(state, 5))
    bytes[i] = band(state, 255)
  end
  return bytes
end

local function crc32(bytes)
  local crc = -1
  for i = 1, #bytes do crc = bxor(table[band(bxor(crc, bytes[i]), 255)], rshift(crc, 8)) end
  return bxor(crc, -1)
end

return function(seed) return band(crc32(noise(seed, 4096)), 0xFFFF) end
]]

local with_operators = [[
local table = {}
for i = 0, 255 do
  local entry = i
  for _ = 1, 8 do entry = entry & 1 == 1 and (entry >> 1) ~ 0xEDB88320 or entry >> 1 end
  table[i] = entry
end

local function noise(state, count)
  local bytes = {}
  for i = 1, count do
    state = state ~ ((state << 13) & 0xFFFFFFFF)
    state = state ~ (state >> 17)
    state = state ~ ((state << 5) & 0xFFFFFFFF)
    bytes[i] = state & 255
  end
  return bytes
end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for i = 1, #bytes do crc = table[(crc ~ bytes[i]) & 255] ~ (crc >> 8) end
  return crc ~ 0xFFFFFFFF
end

return function(seed) return crc32(noise(seed, 4096)) & 0xFFFF end
]]

local checksum = load(jit and with_library or with_operators)()
local total = 0
for round = 1, 1000 * tonumber(arg[1]) do total = total + checksum(round) end
print(total)

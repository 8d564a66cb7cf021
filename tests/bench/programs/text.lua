local scale = tonumber(arg[1])

local function report(lines, salt)
  local parts = {}
  for i = 0, lines - 1 do
    parts[#parts + 1] = "item " .. i * salt % 1000 .. ",shelf " .. string.char(97 + i % 26) .. ",in stock\n"
  end
  return table.concat(parts)
end

local byte = string.byte
local checksum = 0
for round = 1, 100 * scale do
  for line in report(2000, round):gmatch("[^\n]+") do
    if line:find("shelf e", 1, true) then checksum = checksum + #line:upper():gsub("ITEM", "article") end
    for i = 1, #line do checksum = (checksum * 31 + byte(line, i)) % 1000003 end
  end
end
print(checksum)

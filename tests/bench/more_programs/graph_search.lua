local scale = tonumber(arg[1])

local function random_graph(nodes)
  local neighbours = {}
  for node = 1, nodes do neighbours[node] = {} end
  local seed = 3
  for edge = 0, 3 * nodes - 1 do
    seed = seed * 16807 % 2147483647
    local from, to = edge % nodes + 1, seed % nodes + 1
    table.insert(neighbours[from], to)
    table.insert(neighbours[to], from)
  end
  return neighbours
end

local function total_distance(neighbours, start)
  local distance = {}
  for node = 1, #neighbours do distance[node] = -1 end
  distance[start] = 0
  local queue, head, tail = { start }, 1, 1
  local total = 0
  while head <= tail do
    local node = queue[head]
    head = head + 1
    total = total + distance[node]
    local others = neighbours[node]
    for i = 1, #others do
      local other = others[i]
      if distance[other] < 0 then
        distance[other] = distance[node] + 1
        tail = tail + 1
        queue[tail] = other
      end
    end
  end
  return total
end

local graph = random_graph(10000)
local total = 0
for start = 0, 150 * scale - 1 do total = total + total_distance(graph, start % 10000 + 1) end
print(total)

local scale = tonumber(arg[1])
local floor, max = math.floor, math.max

local seed = 5
local function uniform()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end

local function schedule(heap, event)
  local i = #heap + 1
  while i > 1 do
    local parent = floor(i / 2)
    if heap[parent].time <= event.time then break end
    heap[i] = heap[parent]
    i = parent
  end
  heap[i] = event
end

local function earliest(heap)
  local first, n = heap[1], #heap - 1
  local last = heap[n + 1]
  heap[n + 1] = nil
  if n == 0 then return first end
  local i = 1
  while 2 * i <= n do
    local child = 2 * i
    if child < n and heap[child + 1].time < heap[child].time then child = child + 1 end
    if last.time <= heap[child].time then break end
    heap[i] = heap[child]
    i = child
  end
  heap[i] = last
  return first
end

local heap, counters = {}, {}
for id = 1, 500 do
  counters[id] = { waiting = 0, served = 0 }
  schedule(heap, { time = uniform(), kind = "arrival", counter = counters[id] })
end
local longest = 0
for _ = 1, 400000 * scale do
  local event = earliest(heap)
  local counter = event.counter
  local starts
  if event.kind == "arrival" then
    counter.waiting = counter.waiting + 1
    longest = max(longest, counter.waiting)
    starts = counter.waiting == 1
    schedule(heap, { time = event.time + 2 * uniform(), kind = "arrival", counter = counter })
  else
    counter.waiting = counter.waiting - 1
    counter.served = counter.served + 1
    starts = counter.waiting > 0
  end
  if starts then schedule(heap, { time = event.time + 1.8 * uniform(), kind = "leave", counter = counter }) end
end
print(counters[8].served * 1000 + longest)

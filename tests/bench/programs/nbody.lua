local scale = tonumber(arg[1])

local sqrt = math.sqrt

local function body(x, y, z, vx, vy, vz, mass)
  return { x = x, y = y, z = z, vx = vx, vy = vy, vz = vz, mass = mass }
end

local function advance(bodies, dt)
  local n = #bodies
  for i = 1, n do
    local a = bodies[i]
    for j = i + 1, n do
      local b = bodies[j]
      local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
      local squared = dx * dx + dy * dy + dz * dz
      local pull = dt / (squared * sqrt(squared))
      a.vx = a.vx - dx * b.mass * pull
      a.vy = a.vy - dy * b.mass * pull
      a.vz = a.vz - dz * b.mass * pull
      b.vx = b.vx + dx * a.mass * pull
      b.vy = b.vy + dy * a.mass * pull
      b.vz = b.vz + dz * a.mass * pull
    end
  end
  for i = 1, n do
    local b = bodies[i]
    b.x = b.x + dt * b.vx
    b.y = b.y + dt * b.vy
    b.z = b.z + dt * b.vz
  end
end

local bodies = {
  body(0, 0, 0, 0, 0, 0, 40),
  body(5, 0, 0.1, 0, 2.8, 0, 0.04),
  body(0, 9.5, -0.4, -2, 0, 0, 0.01),
  body(-19, 0, 0.2, 0, -1.4, 0, 0.002),
  body(0, -30, 0.3, 1.1, 0, 0, 0.002),
}
for _ = 1, 100000 * scale do advance(bodies, 0.01) end
print(math.floor(bodies[2].x * 1000000))

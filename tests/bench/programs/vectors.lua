local scale = tonumber(arg[1])

local function vector(x, y) return { x = x, y = y } end
local function plus(a, b) return vector(a.x + b.x, a.y + b.y) end
local function times(a, k) return vector(a.x * k, a.y * k) end

local balls = {}
for i = 0, 99 do balls[i + 1] = { at = vector(0, 1 + i), speed = vector(i / 10, 0) } end

local gravity = vector(0, -9.81)
local bounces = 0
for _ = 1, 7000 * scale do
  for _, ball in ipairs(balls) do
    ball.speed = plus(ball.speed, times(gravity, 0.01))
    ball.at = plus(ball.at, times(ball.speed, 0.01))
    if ball.at.y < 0 and ball.speed.y < 0 then
      ball.speed = vector(ball.speed.x, -ball.speed.y)
      bounces = bounces + 1
    end
  end
end
print(bounces)

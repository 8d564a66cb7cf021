local scale = tonumber(arg[1])
local exp, log, sin, sqrt = math.exp, math.log, math.sin, math.sqrt

local function cumulative(x) return 1 / (1 + exp(-1.702 * x)) end

local function price(strike, years, volatility)
  local spread = volatility * sqrt(years)
  local d = (log(100 / strike) + 0.03 * years) / spread + spread / 2
  return 100 * cumulative(d) - strike * exp(-0.03 * years) * cumulative(d - spread)
end

local function implied(quote, strike, years)
  local low, high = 0.01, 2
  while high - low > 0.000001 do
    local middle = (low + high) / 2
    if price(strike, years, middle) < quote then low = middle else high = middle end
  end
  return low
end

local total = 0
for i = 0, 40000 * scale - 1 do
  local strike = 90 + i % 21
  local years = 0.5 + (i % 8) / 4
  local volatility = 0.3 + 0.1 * sin(i / 100) + 0.05 * (strike / 100) ^ 1.5
  total = total + implied(price(strike, years, volatility), strike, years)
end
print(math.floor(total))
